"""A text as the encoder's subwords, each with its place in the text."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

_SPACE, _UNKNOWN = "▁", "<unk>"
_UNKNOWN_LETTER = "\0"
_LETTER_WITH_ACCENTS = re.compile(".[\u0300-\u036f\u3099\u309a\ufe0f]*", re.DOTALL)


class Subwords(NamedTuple):
    ids: list[int]
    offsets: list[tuple[int, int]]
    """Where each subword starts and ends in its text, in code points."""


class Tokeniser:
    """Cuts text as a tokenizer.json says, with neither padding nor a limit on its length.

    The tokenizers library gives no offsets from release 1.0 on, so they are worked out here.
    """

    def __init__(self, path: Path) -> None:
        from tokenizers import Tokenizer

        library: Any = Tokenizer.from_file(str(path))
        # pip takes tokenizers 1 by itself, and tokenizers 0 beside transformers.
        if hasattr(library, "compile"):
            library.padding = library.truncation = None
            library = library.compile()
        else:
            library.no_padding()
            library.no_truncation()
        self._library = library
        self._spelling = lru_cache(maxsize=50_000)(self._spelt)
        self.opening: int = library.token_to_id("<s>")
        self.closing: int = library.token_to_id("</s>")

    def _pieces(self, text: str) -> tuple[list[int], list[str]]:
        ids = self._library.encode(text, add_special_tokens=False).ids
        return ids, list(map(self._library.id_to_token, ids))

    def _spelt(self, letter: str) -> str:
        """A letter as subwords spell it: "…" is "...", and a space is nothing."""
        pieces = "".join(self._pieces(letter)[1])
        return pieces.replace(_SPACE, "").replace(_UNKNOWN, _UNKNOWN_LETTER)

    def cut(self, text: str) -> Subwords:
        """The subwords of a text, without the marks that open and close it."""
        spelling, spans = "", list[tuple[int, int]]()
        for letter in _LETTER_WITH_ACCENTS.finditer(text):
            own = self._spelling(letter[0])
            spelling += own
            spans += [letter.span()] * len(own)
        spans = spans or [(0, len(text))]
        ids, pieces = self._pieces(text)
        offsets, at = [], 0
        for piece in pieces:
            if piece == _UNKNOWN and not spelling.startswith(_UNKNOWN, at):
                length = _unknown_run(spelling, spans, at)
            else:
                length = len(piece.replace(_SPACE, ""))
            # The mark of a space, standing alone, belongs to the letter after it.
            first, last = (min(place, len(spans) - 1) for place in (at, at + max(length - 1, 0)))
            offsets.append((spans[first][0], spans[last][1]))
            at += length
        return Subwords(ids, offsets)


def _unknown_run(spelling: str, spans: list[tuple[int, int]], start: int) -> int:
    """One unknown subword stands for all the unknown letters that touch each other."""
    end = start + 1
    while spelling[end : end + 1] == _UNKNOWN_LETTER and spans[end][0] <= spans[end - 1][1]:
        end += 1
    return end - start
