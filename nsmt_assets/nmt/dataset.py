"""Numbered sentences on disk, and their batches."""

from array import array
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from nsmt_assets.nmt.config import PAD


def write_sentences(folder: Path, name: str, sentences: Iterable[Sequence[int]]) -> int:
    """Store sentences as one flat array and their offsets. Returns the number of symbols."""
    flat, offsets = array("i"), array("q", [0])
    for sentence in sentences:
        flat.extend(sentence)
        offsets.append(len(flat))
    np.save(folder / f"{name}.symbols.npy", np.asarray(flat))
    np.save(folder / f"{name}.offsets.npy", np.asarray(offsets))
    return len(flat)


class Sentences:
    """One side of a split, memory-mapped."""

    def __init__(self, folder: Path, name: str) -> None:
        self._flat = np.load(folder / f"{name}.symbols.npy", mmap_mode="r")
        self._offsets = np.load(folder / f"{name}.offsets.npy")
        self.lengths = np.diff(self._offsets)

    def padded(self, rows: np.ndarray) -> np.ndarray:
        """The given sentences as (rows, longest), padded on the right."""
        columns = np.arange(self.lengths[rows].max())
        inside = columns < self.lengths[rows, None]
        places = np.where(inside, self._offsets[rows, None] + columns, 0)
        return np.where(inside, self._flat[places], PAD).astype(np.int64)


class Pairs:
    def __init__(self, folder: Path, split: str) -> None:
        self.source = Sentences(folder, f"{split}.source")
        self.target = Sentences(folder, f"{split}.target")

    def batches(self, size: int, unit: str, seed: Sequence[int]) -> list[np.ndarray]:
        """Every pair once, in shuffled batches of like lengths.

        A batch by tokens holds at most `size` on either side, padding included; a longer pair
        is a batch of its own.
        """
        random = np.random.default_rng(seed)
        longer = np.maximum(self.source.lengths, self.target.lengths)
        order = np.lexsort((random.random(len(longer)), longer))
        if unit == "sentences":
            batches = np.split(order, range(size, len(order), size))
        else:
            batches = np.split(order, cuts_by_tokens(longer[order].tolist(), size))
        return [batches[i] for i in random.permutation(len(batches))]


def cuts_by_tokens(ascending_lengths: Sequence[int], tokens: int) -> list[int]:
    """Where each batch but the first starts."""
    cuts, start = [], 0
    for index, length in enumerate(ascending_lengths):
        if index > start and (index - start + 1) * length > tokens:
            cuts.append(start := index)
    return cuts
