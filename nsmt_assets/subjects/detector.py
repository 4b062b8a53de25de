"""Lines of a source language into clauses."""

from collections.abc import Sequence

from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.parsers import Parser
from nsmt_assets.subjects.rules.registry import rules_for
from nsmt_assets.subjects.sentence import Sentence


def parse_source(lines: Sequence[str], parser: Parser) -> list[Sentence]:
    return parser.parse(lines, rules_for(parser.language).is_common_word)


def find_clauses(lines: Sequence[str], parser: Parser) -> list[list[Clause]]:
    return [rules_for(parser.language).clauses(s) for s in parse_source(lines, parser)]
