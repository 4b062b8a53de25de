"""A model's tokens as text, spaced as its training corpus is.

Tokens do not say whether a corpus writes "5 %" or "5%", "B&B" or "B & B", "it’s" or "it's". So a
checkpoint keeps the places where its corpus departs from the rules of `spacing`.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from nsmt_assets.files import read_stamped, write_json
from nsmt_assets.parsing.tokens import tokenise
from nsmt_assets.text import moses, spacing

_FILE, _FORMAT = "spacing.json", 1
_MOST_LINES = 10_000
_LEAST_LEAD = 3
"""By how many cases a corpus must go against the rules, for a mark beside any word."""
_SINGLE_QUOTED = re.compile(r"(‘(?:[^‘’']|'(?=[a-z]))*+)'")
_CURLED = re.compile(r"(?<=\w)'")


def _kind(token: str) -> str:
    return (
        "0" if token[0].isdigit() else "a" if token[0].isalpha() and token[-1].isalnum() else token
    )


def _places(tokens: Sequence[str], spaces: Sequence[bool]) -> Iterator[tuple[int, str, str]]:
    """Each gap beside a mark, named by the kinds of its two tokens and by the tokens."""
    for at, space in enumerate(spaces):
        left, right = tokens[at : at + 2]
        if not (left[-1].isalnum() and right[0].isalnum()):
            exact = re.sub(r"\d", "0", f"{left} {right}".lower())
            yield at, f"{_kind(left)} {_kind(right)} {space:d}", f"{exact} {space:d} exactly"


def learn(lines: pl.Series, language: str, checkpoint: Path) -> None:
    """Write how these lines, the target side of a training set, are spaced."""
    marked = lines.filter(lines.str.contains(r"[^\w ,.?!¿¡]| [,.?!]"))
    lead, kinds = Counter[str](), dict[str, str]()
    for line in marked.gather_every(len(marked) // _MOST_LINES + 1):
        tokens = tokenise(line, language)
        if written := spacing.gaps_in(moses.unescape(line), tokens):
            ruled = spacing.gaps(tokens, language)
            for at, kind, exact in _places(tokens, ruled):
                kinds[exact] = kind
                for place in (kind, exact):
                    lead[place] += 1 if written[at] != ruled[at] else -1
    departures = {kind: True for kind in kinds.values() if lead[kind] >= _LEAST_LEAD}
    for exact, kind in kinds.items():
        if lead[exact] and (lead[exact] > 0) != (kind in departures):
            departures[exact] = lead[exact] > 0
    curly, straight = (marked.str.count_matches(rf"\w{mark}").sum() for mark in "’'")
    stored = {"curls_apostrophes": curly > 4 * straight, "departures": departures}
    write_json(checkpoint / _FILE, {"format": _FORMAT, **stored})


class Detokeniser:
    def __init__(self, checkpoint: Path, language: str) -> None:
        path, self.language = checkpoint / _FILE, language
        self._learnt = read_stamped(path, _FORMAT) if path.exists() else None

    def __call__(self, tokens: Sequence[str]) -> str:
        if self._learnt is None:
            # A checkpoint without this file has learnt no spacing of its own.
            return moses.detokenise(tokens, self.language)
        words, departures = spacing.without_hyphen_marks(tokens), self._learnt["departures"]
        spaces = spacing.gaps(words, self.language)
        for at, kind, exact in list(_places(words, spaces)):
            spaces[at] ^= departures.get(exact, departures.get(kind, False))
        text = _SINGLE_QUOTED.sub(r"\1’", spacing.with_gaps(words, spaces))
        return _CURLED.sub("’", text) if self._learnt["curls_apostrophes"] else text
