"""Checking what `detect` and `score` are given."""

from collections.abc import Callable, Sequence
from typing import Any

from nsmt_assets.errors import NsmtError, unknown
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.parsing.treebank import fit_to_lines, read_conllu
from nsmt_assets.subjects.detection.sources import parse_source
from nsmt_assets.subjects.languages.registry import VALIDATED
from nsmt_assets.text.languages import STUDY_LANGUAGES, language_code
from nsmt_assets.text.textfile import same_length

Progress = Callable[[str, int, int], None]
"""Takes what is being done, the sentences done so far in all stages, and their total."""

_SPACY_LANGUAGES = "ca da de en fr hr ja ko lt mk nb nl pl pt ro ru sl sv uk zh"


def source_parser(
    language: str, pipeline: str | None, command: str | None, has_trees: bool
) -> Parser:
    code = language_code(language) or language.lower()
    if sum(map(bool, (pipeline, command, has_trees))) > 1:
        raise NsmtError("Give only one of a parser, a parser command and CoNLL-U trees.")
    is_known = code in (*VALIDATED, *_SPACY_LANGUAGES.split())
    if not (is_known or pipeline or command or has_trees):
        raise NsmtError(
            f"{unknown('language', language, STUDY_LANGUAGES)} For another language, name a spaCy "
            "pipeline (--parser) or a command that prints CoNLL-U (--parser-command)."
        )
    return Parser(code, pipeline, command)


def lines_of(name: str, given: Sequence[str]) -> list[str]:
    if isinstance(given, str) or not all(isinstance(line, str) for line in given):
        raise NsmtError(f"`{name}` must be a list of sentences, each a string.")
    return list(given)


def aligned(name: str, given: Any, sources: list[str]) -> list[str]:
    return same_length(("`sources`", sources), (f"`{name}`", lines_of(name, given)))


def labels_of(what: str, names: Sequence[str | None] | None, count: int) -> list[str | None]:
    if names is not None and len(names) != count:
        raise NsmtError(f"There are {count:,} sentences but {len(names):,} {what} names.")
    return [None] * count if names is None else list(names)


def references_of(given: Any, sources: list[str]) -> list[list[str]]:
    """Where a reference has a blank line, the next one's line takes its place."""
    if given is None or not len(given):
        return []
    several = [given] if isinstance(given[0], str) else given
    rows = zip(*(aligned("references", own, sources) for own in several), strict=True)
    filled = (sorted(row, key=lambda line: not line.strip()) for row in rows)
    return [list(own) for own in zip(*filled, strict=True) if "".join(own).strip()]


def parsed(lines: list[str], parser: Parser, conllu: str | None) -> list[Sentence]:
    if conllu is None:
        return parse_source(lines, parser)
    return fit_to_lines(read_conllu(conllu, "The CoNLL-U"), lines, "The CoNLL-U")
