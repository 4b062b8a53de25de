"""A text as the encoder's subwords, each with its place in the text."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

_UNKNOWN = 3
_SPACE = "\u2581"


class Subwords(NamedTuple):
    ids: list[int]
    offsets: list[tuple[int, int]]
    """Where each subword starts and ends in its text, in code points."""


class Tokeniser:
    """XLM-R's SentencePiece model, with the numbers that the encoder gives its pieces."""

    opening, closing, mask = 0, 2, 250_001

    def __init__(self, path: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        self._pieces = SentencePieceProcessor(model_file=str(path))
        self._is_blank = cache(lambda letter: not self._pieces.normalize(letter))

    def _past_spaces(self, text: str, start: int, end: int) -> int:
        """It takes some invisible characters for spaces too."""
        while start < end and self._is_blank(text[start]):
            start += 1
        return start

    def numbers_of(self, word: str) -> list[int]:
        """Give the subwords that spell the whole of a word, with a space before it or without."""
        return [own + 1 for own in self._pieces.piece_to_id([word, _SPACE + word]) if own]

    def continuation(self, text: str) -> list[int]:
        """Give the subwords of a text that goes on from another, with or without a space."""
        if text[:1].isspace():
            return self.cut(text).ids
        first, *rest = self._pieces.encode(text, return_type=str) or [_SPACE]
        pieces = [*filter(None, [first.removeprefix(_SPACE)]), *rest]
        return [own + 1 if own else _UNKNOWN for own in self._pieces.piece_to_id(pieces)]

    def cut(self, text: str) -> Subwords:
        """The subwords of a text, without the marks that open and close it."""
        found = self._pieces.encode(text, return_type="offset_mapping")
        # A subword does not own the space before it. A space alone belongs to the next letter.
        starts = [self._past_spaces(text, *own) for own in found["offsets"]]
        ends = [end for _, end in found["offsets"]]
        return Subwords(
            [piece + 1 if piece else _UNKNOWN for piece in found["ids"]],
            [(start, max(end, start + 1)) for start, end in zip(starts, ends, strict=True)],
        )
