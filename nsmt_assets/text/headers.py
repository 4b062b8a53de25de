"""What a table's header cell says of its column."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from langcodes import Language

from nsmt_assets.text.cells import column_name, tidy
from nsmt_assets.text.languages import FAMILIAR, by_code, by_name, language_of

_DOCUMENT = {"doc", "document", "doc_id", "docid", "document_id"}
_SIDES = {
    **dict.fromkeys(["source", "src", "foreign", "original", "input"], "foreign"),
    **dict.fromkeys(["target", "tgt", "trg", "reference", "ref", "translation"], "english"),
    **dict.fromkeys(["translated", "output"], "english"),
}
_TEXT = re.compile(
    r"(text|txt|sentence|sent|segment|seg|string|line|utterance|phrase|content|side|column|col"
    r"|version|subtitle|texto|frase|oración|testo|lause|teksti|κείμενο|πρόταση|原文|译文|訳文)s?"
    r"|\d+|[ab]"
)
"""Words that a column of sentences may have in its name, besides its language or side."""
_NOT_TEXT = re.compile(
    r"(id|idx|key|no|number|code|len|length|count|word|token|score|note|comment|url|file|date"
    r"|author|translator|speaker|gender|lang|language|locale|title|name|status|type)s?"
)
_MOST_WORDS = 5


class Heading(NamedTuple):
    side: str | None = None
    """foreign, english, doc, or the name of an optional column."""
    language: Language | None = None
    is_label: bool = False
    """Whether it is made only of words that headers use, or is a name from a program."""


def heading(cell: str, optional: Sequence[str] = ()) -> Heading:
    """For "es", "spa_Latn", "Spanish sentence", "translation.es", "Source (es)", "target_text"."""
    cell, name = tidy(cell), column_name(cell)
    if name in _DOCUMENT or name in optional:
        return Heading("doc" if name in _DOCUMENT else name, is_label=True)
    parted = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|(?<=[a-z])(?=\d)", " ", cell)
    words = re.findall(r"[^\W_]+", parted.lower())
    if not 0 < len(words) <= _MOST_WORDS or re.search(r"[.!?…。！？]$", cell):
        return Heading()
    side = next((_SIDES[word] for word in words if word in _SIDES), None)
    rest = [word for word in words if word not in _SIDES and not _TEXT.fullmatch(word)]
    # "source_language" holds a code, but "source language text" holds sentences.
    if side and (not rest or (rest == ["language"] and len(words) > 2)):
        return Heading(side, is_label=True)
    # The whole cell first, since "es-419" holds a number. "en_id" is no Indonesian English.
    whole = by_code(cell) if not side and rest[-1:] != ["id"] else None
    if not whole and any(map(_NOT_TEXT.fullmatch, rest)):
        return Heading(is_label=all(map(_NOT_TEXT.fullmatch, rest)))
    coded = by_code("-".join(rest)) if len(rest) < len(words) or " " not in cell else None
    if language := whole or coded or _named_in(rest):
        is_bare = bool(whole or coded) or len(rest) == 1
        return Heading(side, language, is_label=is_bare and language.language in FAMILIAR)
    is_identifier = "_" in cell and cell.isidentifier()
    return Heading(is_label=(not rest and any(map(str.isalpha, cell))) or is_identifier)


def _named_in(words: list[str]) -> Language | None:
    """Among other words only a familiar language counts: most short words name some language."""
    named = [by_name(" ".join(words[start:])) for start in range(len(words))]
    found = [n for n in named if n and (n.language in FAMILIAR or len(words) == 1)]
    return found[0] if len({language.language for language in found}) == 1 else None


def is_language(found: Language | None, code: str) -> bool:
    own = language_of(code)
    return bool(found and own and found.language == own.language)
