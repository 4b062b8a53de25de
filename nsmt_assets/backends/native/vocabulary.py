"""Symbols and their numbers."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from nsmt_assets.backends.native.config import UNK
from nsmt_assets.files import read_json, write_json

_SPECIALS = ["<pad>", "</s>", "<unk>"]


class Vocabulary:
    """One numbering for both sides, with the target side's symbols first."""

    def __init__(self, symbols: list[str], target_size: int) -> None:
        self.symbols = symbols
        self.target_size = target_size
        # The specials have no entry, so a literal "</s>" in the text stays an ordinary symbol.
        self._numbers = {s: n for n, s in enumerate(symbols) if n >= len(_SPECIALS)}

    @classmethod
    def from_counts(cls, source: Mapping[str, int], target: Mapping[str, int]) -> "Vocabulary":
        first = _SPECIALS + sorted(target, key=lambda s: (-target[s], s))
        rest = sorted(source.keys() - target.keys(), key=lambda s: (-source[s], s))
        return cls(first + rest, len(first))

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        stored = read_json(folder / "vocabulary.json")
        return cls(stored["symbols"], stored["target_size"])

    def save(self, folder: Path) -> None:
        stored = {"target_size": self.target_size, "symbols": self.symbols}
        write_json(folder / "vocabulary.json", stored)

    def number(self, symbol: str, in_target: bool) -> int:
        """The unknown symbol's number, for one that this side cannot have."""
        found = self._numbers.get(symbol, UNK)
        return UNK if in_target and found >= self.target_size else found

    def decode(self, numbers: Iterable[int]) -> list[str]:
        return [self.symbols[number] for number in numbers]
