"""Checking what the API's functions are given."""

import re
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any

from nsmt_assets.errors import NsmtError, unknown
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.parsing.treebank import fit_to_lines, read_conllu
from nsmt_assets.subjects.judge.scene import LEARNED
from nsmt_assets.subjects.languages.registry import has_rules
from nsmt_assets.text.languages import STUDY_LANGUAGES, as_code, language_code
from nsmt_assets.text.textfile import same_length

Progress = Callable[[str, int, int], None]
"""Takes what is being done, the sentences done so far in all stages, and their total."""

_SPACY_LANGUAGES = "ca da de en fr hr ja ko lt mk nb nl pl pt ro ru sl sv uk zh"


def source_parser(
    language: str, pipeline: str | None, command: str | None, has_trees: bool
) -> Parser:
    code = as_code(language)
    if sum(map(bool, (pipeline, command, has_trees))) > 1:
        raise NsmtError("Give only one of a parser, a parser command and CoNLL-U trees.")
    is_known = has_rules(code) or code in _SPACY_LANGUAGES.split()
    if not (is_known or pipeline or command or has_trees):
        raise NsmtError(
            f"{unknown('language', language, STUDY_LANGUAGES)} For another language, name a spaCy "
            "pipeline (--parser) or a command that prints CoNLL-U (--parser-command)."
        )
    return Parser(code, pipeline, command)


def judged_language(language: str) -> str:
    """Its code, for a remedy that needs the judge to know who is meant."""
    if (code := as_code(language)) not in LEARNED:
        raise NsmtError(
            f"This needs one of the judge's languages: {unknown('language', language, LEARNED)}"
        )
    return code


def any_language(language: str) -> str:
    """Its code, for a judge that needs no parser."""
    if not (code := language_code(language) or (re.fullmatch("[a-z]{2,3}", language) and language)):
        raise NsmtError(f"{unknown('language', language, STUDY_LANGUAGES)} Or give any ISO code.")
    return code


def listed(name: str, given: Any, what: str) -> list[Any]:
    """In its order, whatever the labels of a pandas column are. A table has no one order."""
    is_a_table = isinstance(given, Mapping) or hasattr(given, "columns")
    if isinstance(given, Set) or is_a_table or not isinstance(given, Iterable):
        raise NsmtError(f"`{name}` must be a list of {what}, or one column of a table.")
    return list(given)


def _is_a_gap(cell: object) -> bool:
    return not isinstance(cell, str) and str(cell) in ("None", "nan", "<NA>", "NaT")


def lines_of(name: str, given: Any) -> list[str]:
    if isinstance(given, str):
        raise NsmtError(f"`{name}` must be a list of sentences, and not one string.")
    lines = listed(name, given, "sentences")
    if hasattr(given, "dtype"):
        # A table's column has a null where its file has an empty cell.
        lines = ["" if _is_a_gap(line) else line for line in lines]
    for number, line in enumerate(lines, start=1):
        if not isinstance(line, str):
            raise NsmtError(
                f"`{name}` must be a list of sentences, each a string, but number {number:,} is "
                f'{repr(line)[:40]}. Give "" for one that is missing.'
            )
    return lines


def aligned(name: str, given: Any, sources: list[str]) -> list[str]:
    return same_length(("`sources`", sources), (f"`{name}`", lines_of(name, given)))


def labels_of(what: str, given: Any, count: int) -> list[str | None]:
    """A table's column may number its documents, and mark a gap with NaN."""
    names = [None] * count if given is None else listed(f"{what}s", given, "names")
    if len(names) != count:
        raise NsmtError(f"There are {count:,} sentences but {len(names):,} {what} names.")
    return [None if _is_a_gap(name) else str(name) for name in names]


def speakers_of(given: Any, documents: list[str | None]) -> list[str | None]:
    speakers = labels_of("speaker", given, len(documents))
    if any(speakers) and not any(documents):
        raise NsmtError(
            "Speakers count only within a document. Give each line's document too (--docs)."
        )
    return speakers


def systems_of(outputs: Any) -> dict[str, Any]:
    """By name. A table has one system in each column."""
    if hasattr(outputs, "columns"):
        return {str(name): outputs[name] for name in outputs.columns}
    return dict(outputs) if isinstance(outputs, Mapping) else {"output": outputs}


def references_of(given: Any, sources: list[str]) -> list[list[str]]:
    """Where a reference has a blank line, the next one's line takes its place."""
    if isinstance(given, str) and given:
        raise NsmtError("`references` must be a list of sentences, and not one string.")
    if hasattr(given, "columns"):
        given = [given[name] for name in given.columns]
    if given is None or not (items := listed("references", given, "sentences")):
        return []
    is_one = isinstance(items[0], str) or not isinstance(items[0], Iterable)
    several = [given if hasattr(given, "dtype") else items] if is_one else items
    rows = zip(*(aligned("references", own, sources) for own in several), strict=True)
    filled = (sorted(row, key=lambda line: not line.strip()) for row in rows)
    return [list(own) for own in zip(*filled, strict=True) if "".join(own).strip()]


def trees_of(lines: list[str], conllu: str | None) -> list[Sentence] | None:
    if conllu is None:
        return None
    return fit_to_lines(read_conllu(conllu, "The CoNLL-U"), lines, "The CoNLL-U")
