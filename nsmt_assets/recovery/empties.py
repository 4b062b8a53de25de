"""An empty category in a sentence, and putting it into the sentence's tokens."""

import json
from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.text import scripts

DROPPED, CONTROLLED = "*pro*", "*PRO*"
PRONOUNS, ALL = "pronouns", "all"


class Empty(NamedTuple):
    offset: int
    """It stands before this code point of the sentence."""
    category: str
    role: str = "subject"
    pronoun: str | None = None
    """The English label: I, we, you, he, she, it or they."""
    form: str | None = None
    """The source language's words for it."""


def to_json(empties: Iterable[Empty]) -> str:
    return json.dumps(list(empties), ensure_ascii=False)


def from_json(stored: str | None) -> list[Empty]:
    return [Empty(*fields) for fields in json.loads(stored or "[]")]


def gap_of(sentence: Sentence, offset: int) -> int:
    """The index of the word that an offset stands before or in; after the last, their number."""
    return next((word.index for word in sentence.words if word.end > offset), len(sentence.words))


def offset_of(sentence: Sentence, gap: int) -> int:
    return sentence.words[gap].start if gap < len(sentence.words) else len(sentence.text)


def token_at(text: str, tokens: Sequence[str], offset: int) -> int:
    """As `gap_of`, among tokens that hold the text's characters and no spaces."""
    return bisect_right(list(accumulate(map(len, tokens))), len("".join(text[:offset].split())))


def shown(empty: Empty, wanted: Collection[str]) -> str | None:
    """What stands for it, if anything, when these categories, or pronouns, or all are wanted."""
    if PRONOUNS in wanted and empty.category == DROPPED:
        return empty.form or (DROPPED if DROPPED in wanted else None)
    return empty.category if ALL in wanted or empty.category in wanted else None


def inserted_at(
    text: str, tokens: Sequence[str], empties: Sequence[Empty], wanted: Collection[str]
) -> list[tuple[str, int | None]]:
    """The tokens of `text`, each with its index, and the wanted empties among them."""
    words: list[tuple[str, int | None]] = [(token, at) for at, token in enumerate(tokens)]
    for empty in reversed(empties):
        place = token_at(text, tokens, empty.offset)
        words[place:place] = [(word, None) for word in (shown(empty, wanted) or "").split()]
    return words


def inserted(text: str, tokens: str, empties: Sequence[Empty], wanted: Collection[str]) -> str:
    return " ".join(word for word, _ in inserted_at(text, tokens.split(), empties, wanted))


def moved(empties: Iterable[Empty], text: str, into: str) -> list[Empty]:
    """The same empties, in a text that differs only in its spaces."""
    places = [*(at for at, character in enumerate(into) if not character.isspace()), len(into)]
    return [e._replace(offset=places[len("".join(text[: e.offset].split()))]) for e in empties]


def in_brackets(text: str, empties: Sequence[Empty], wanted: Collection[str], language: str) -> str:
    """The text as it was given, with the wanted empties in it."""
    space = "" if language in scripts.UNSPACED else " "
    for empty in reversed(empties):
        if words := shown(empty, wanted):
            text = (
                f"{text[: empty.offset]}[{words.replace(' ', space)}]{space}{text[empty.offset :]}"
            )
    return text
