"""What an output says that is no translation: reasoning, commentary, a hedge or a refusal.

Whatever the source or a reference says too is the text's own wording, and is never reported.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from nsmt_assets.subjects.english.words import HEDGE
from nsmt_assets.subjects.matching.vectors import meaning_vectors
from nsmt_assets.text.markup import hidden
from nsmt_assets.text.reasoning import reasoning_spans


class _Aside(NamedTuple):
    english: re.Pattern[str]
    source: re.Pattern[str]
    """What a source has if those words translate it."""


def _aside(english: str, source: str) -> _Aside:
    return _Aside(re.compile(english, re.IGNORECASE), re.compile(source, re.IGNORECASE))


_TRANSLATING = "tradu|tradot|μετ[αά]φρ|kään|käänt|[訳译譯]|번역|직역"
_COMMENTARY = (
    _aside(
        r"^\W*(?:sure|certainly|of course)\W+here\b",
        r"\becco\b|aquí|εδώ|ορίστε|tässä|[这這]是|こちら|여기",
    ),
    _aside(r"\bhere(?:'s| is| are) (?:\w+ ){1,3}translat", _TRANSLATING),
    _aside(r"\b(?:translates|can be translated) (?:to|as)\b", f"{_TRANSLATING}|意味|의미"),
    _aside(
        r"\(literally\b", f"{_TRANSLATING}|letteral|literal|κυριολε|kirjaimel|字面|文字通|그대로"
    ),
    _aside(
        r"\bas an ai\b",
        r"(?<![a-z])(?-i:AI|IA|ΤΝ)(?![a-z])|artifici|τεχνητ|tekoäly|人工[知智]能|인공\s?지능",
    ),
    _aside("```", "```"),
)
_LABEL = re.compile(r"\b(?:translation|english|note|explanation)\W{0,2}:", re.IGNORECASE)
_COLON = re.compile(r"(?<!\d)[:：](?!//)|[:：](?![\d/])")
_OPENS_A_NOTE = re.compile(
    r"[※＊*【〔\[⚠注註]|[备備]考|참고|주의|비고|\b(?:nota|n\.? ?b\b|p\.? ?s\b|huom|σημ|ojo\b)",
    re.IGNORECASE,
)
_EITHER_GENDER = re.compile(
    r"(?:lui|lei|egli|ella|él|αυτ[όή]ς?)\s?(?:/|o|ή)\s?(?:lui|lei|ella|él|αυτ[όή]ς?)"
    r"|[oόςn]\s?[/(](?:a|ή|η)\b|[他她][/／或（(]+[他她]|(?<![a-z])(?-i:TA)(?![a-z])"
    r"|彼(?:[/／・（(か]|または|や)彼女|그\s?[/(]\s?그?녀|그 또는 그녀",
    re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"\bI(?:['’]m| am)? (?:can['’]?t|cannot|can not|won['’]t|will not|(?:un|not )able to"
    r"|must decline|(?:do not|don['’]t) feel comfortable)\b.{0,20}?"
    r"\b(?:help(?! it| but| \w+ing)|assist|translat|provid|compl[yi]|fulfil"
    r"|continu|process|generat|engag|do that)"
    r"|\b(?:against|violates?) (?:\w+ ){0,3}(?:guidelines|polic(?:y|ies))\b"
    r"|\b(?:content|text|request) (?:cannot|can['’]t) be translated\b",
    re.IGNORECASE,
)
_LEAST_COSINE = 0.35
"""Between a sentence and its translation. A refusal and the sentence refused have about 0.1."""


def answer_to(source: str, output: str) -> str:
    """The output with spaces in place of a model's reasoning, so that words keep their offsets."""
    spans = reasoning_spans(output)
    return output if not spans or reasoning_spans(source) else hidden(output, spans, " ")


def _is_own(aside: _Aside, answer: str, source: str, references: Sequence[str]) -> bool:
    is_given = aside.source.search(source) or any(map(aside.english.search, (source, *references)))
    return bool(aside.english.search(answer)) and not is_given


def _adds_a_label(answer: str, source: str, references: Sequence[str]) -> bool:
    """As "Note:" does, unless it renders a colon of the source, or a mark such as ※."""
    if not _LABEL.search(answer) or any(map(_LABEL.search, references)):
        return False
    marks = len(_COLON.findall(source)) + len(_OPENS_A_NOTE.findall(source))
    return len(_COLON.findall(answer)) > max([marks, *(own.count(":") for own in references)])


def adds_commentary(answer: str, source: str, references: Sequence[str]) -> bool:
    """Whether the output says something of its own, such as "Here is the translation"."""
    texts = answer, source, references
    return _adds_a_label(*texts) or any(_is_own(aside, *texts) for aside in _COMMENTARY)


def hedges(answer: str, source: str, references: Sequence[str]) -> bool:
    """Whether the output writes "he/she" where neither the source nor a reference does."""
    return _is_own(_Aside(HEDGE, _EITHER_GENDER), answer, source, references)


def refuses(answer: str, source: str, references: Sequence[str]) -> bool:
    """Whether the output declines to translate. A shop's agent may decline in the source too."""
    if not _REFUSAL.search(answer) or any(map(_REFUSAL.search, references)):
        return False
    vectors = meaning_vectors([answer, source, *references])
    return all(vectors[answer] @ vectors[text] < _LEAST_COSINE for text in (source, *references))
