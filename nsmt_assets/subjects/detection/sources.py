"""Lines of a source language into clauses."""

from collections.abc import Sequence

from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.detection.detector import detector_for
from nsmt_assets.subjects.languages.registry import rules_for


def parse_source(lines: Sequence[str], parser: Parser) -> list[Sentence]:
    return parser.parse(lines, rules_for(parser.language).is_common_word)


def find_clauses(lines: Sequence[str], parser: Parser) -> list[list[Clause]]:
    return detector_for(parser.language).clauses(parse_source(lines, parser))
