"""What a phrase-based checkpoint stores beside Thot's tables."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from nsmt_assets.files import read_stamped, write_json

LONGEST_JUMP = 6
"""Moses's default. On Japanese validation pairs, 1 loses 3 BLEU to it, and 10 gains 0.2."""

_FILE, _FORMAT = "tuned.json", 2


@dataclass(frozen=True, kw_only=True)
class Tuned:
    weights: list[float]
    longest_jump: int
    """How many source words the search may pass over. The weights were tuned with this limit."""
    forms: dict[str, str]
    """The usual case of each target word."""

    def save(self, folder: Path) -> None:
        write_json(folder / _FILE, {"format": _FORMAT, **asdict(self)})

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = read_stamped(folder / _FILE, _FORMAT)
        longest_jump = 1 if stored["format"] == 1 else stored["longest_jump"]
        return cls(weights=stored["weights"], longest_jump=longest_jump, forms=stored["forms"])
