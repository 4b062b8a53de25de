"""What a segmentation method does, and the registry of methods.

A symbol that ends a word ends in a space. No word holds one, so joining is lossless and no
marker such as "@@" can be mistaken for text.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from nsmt_assets.files import read_stamped, write_json
from nsmt_assets.progress import Report

METHODS = {
    "bpe": "nsmt_assets.corpus.segmentation.bpe:JointBpe",
    "morfessor": "nsmt_assets.corpus.segmentation.morphs:Morfessor",
    "characters": "nsmt_assets.corpus.segmentation.characters:Characters",
}
_FORMAT = 1


@dataclass(frozen=True)
class SegmentationTask:
    """What a method learns from."""

    counts: Mapping[str, Mapping[str, int]]
    """By side, how often each word occurs in training."""
    size: int
    seed: int
    report: Report


class Segmenter(ABC):
    def __init__(self, folder: Path) -> None:
        self._symbols: dict[tuple[str, str], list[str]] = {}

    @classmethod
    @abstractmethod
    def learn(cls, task: SegmentationTask, folder: Path) -> dict[str, float]:
        """Write the model as plain text, and give figures that describe it."""

    @abstractmethod
    def pieces(self, word: str, side: str) -> list[str]:
        """Parts that concatenate to the word."""

    def symbols(self, word: str, side: str) -> list[str]:
        if (word, side) not in self._symbols:
            *inner, last = self.pieces(word, side)
            self._symbols[word, side] = [*inner, f"{last} "]
        return self._symbols[word, side]


def join(symbols: Iterable[str]) -> list[str]:
    return [word for word in "".join(symbols).split(" ") if word]


def learn_segmenter(method: str, task: SegmentationTask, folder: Path) -> dict[str, float]:
    write_json(folder / "segmentation.json", {"format": _FORMAT, "method": method})
    return resolve_name(METHODS[method]).learn(task, folder)


def load_segmenter(folder: Path) -> Segmenter:
    method = read_stamped(folder / "segmentation.json", _FORMAT)["method"]
    return resolve_name(METHODS[method])(folder)
