"""Numbered sentences on disk, and their batches."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from nsmt_assets.backends.native.config import PAD


def write_sentences(folder: Path, name: str, parts: Iterable[tuple[np.ndarray, np.ndarray]]) -> int:
    """Store sentences as one flat array and their offsets. Returns the number of symbols.

    Each part is some sentences' symbols, end to end, and their lengths.
    """
    offsets = array("q", [0])
    with (folder / f"{name}.symbols.npy").open("wb") as file:
        # numpy leaves room in a header for the length to grow.
        header = npy.header_data_from_array_1_0(np.zeros(0, np.int32))
        npy.write_array_header_1_0(file, header)
        for symbols, lengths in parts:
            offsets.frombytes((offsets[-1] + lengths.cumsum(dtype=np.int64)).tobytes())
            file.write(symbols.astype(np.int32, copy=False).tobytes())
        file.seek(0)
        npy.write_array_header_1_0(file, header | {"shape": (offsets[-1],)})
    np.save(folder / f"{name}.offsets.npy", np.asarray(offsets))
    return offsets[-1]


def as_part(sentences: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
    return np.fromiter(chain.from_iterable(sentences), np.int32), np.array([*map(len, sentences)])


class Sentences:
    """One side of a split, memory-mapped."""

    def __init__(self, folder: Path, name: str) -> None:
        self._flat = np.load(folder / f"{name}.symbols.npy", mmap_mode="r")
        self._offsets = np.load(folder / f"{name}.offsets.npy")
        self.lengths = np.diff(self._offsets)

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, row: int) -> np.ndarray:
        return self._flat[self._offsets[row] : self._offsets[row + 1]]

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
        has_labelled = (folder / f"{split}.labelled.symbols.npy").exists()
        self._labelled = [Sentences(folder, f"{split}.labelled")] if has_labelled else []

    def padded(self, rows: np.ndarray) -> list[np.ndarray]:
        return [side.padded(rows) for side in (self.source, self.target, *self._labelled)]

    def batches(self, size: int, unit: str, seed: Sequence[int]) -> list[np.ndarray]:
        """Every pair once, in shuffled batches of like lengths on both sides.

        A batch by tokens holds at most `size` on either side, padding included; a longer pair
        is a batch of its own.
        """
        random = np.random.default_rng(seed)
        longer = np.maximum(self.source.lengths, self.target.lengths)
        difference = self.source.lengths - self.target.lengths
        # Every other length runs backwards, so that a batch across two has little padding too.
        order = np.lexsort((random.random(len(longer)), difference * (longer % 2 * 2 - 1), longer))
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
