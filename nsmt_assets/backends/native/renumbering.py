"""A training set in the numbers of an earlier checkpoint, so that a model can start from that.

A checkpoint outlives the training set that it was made from, once a test set takes pairs out of
it. The new training set has learned its own symbols, which the old weights do not know.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from nsmt_assets.backends.native.codec import Codec
from nsmt_assets.backends.native.config import EOS, UNK
from nsmt_assets.backends.native.training.dataset import write_sentences
from nsmt_assets.corpus.clean import ROWS_AT_ONCE
from nsmt_assets.files import read_json

_SYMBOLS = ".symbols.npy"


def _can_renumber(ours: Codec, theirs: Codec) -> bool:
    """Whether other pairs, and not other settings, are why the two have other symbols."""
    methods = {read_json(c.folder / "segmentation.json")["method"] for c in (ours, theirs)}
    lacking = set(ours.vocabulary.symbols) - set(theirs.vocabulary.symbols)
    return (
        ours.vocabulary.symbols != theirs.vocabulary.symbols
        and not np.array_equal(*(np.load(c.folder / "seen.npy") for c in (ours, theirs)))
        and (len(methods), ours.target) == (1, theirs.target)
        and not any(ours.is_whole(symbol.rstrip(" ")) for symbol in lacking)
    )


def _lines(data: Path, name: str, codec: Codec) -> Iterator[pl.Series]:
    """The lines of tokens that were numbered, slice by slice."""
    symbols = pl.Series(codec.vocabulary.symbols).scatter([EOS, UNK], ["\n", "\ufffd"])
    flat = np.load(data / f"{name}{_SYMBOLS}", mmap_mode="r")
    offsets = np.load(data / f"{name}.offsets.npy")
    for at in range(0, len(offsets) - 1, ROWS_AT_ONCE):
        ends = offsets[at : at + ROWS_AT_ONCE + 1]
        rows = np.repeat(np.arange(len(ends) - 1), np.diff(ends))
        table = pl.DataFrame({"row": rows, "text": symbols.gather(flat[ends[0] : ends[-1]])})
        text = table.group_by("row", maintain_order=True).agg(pl.col("text").str.join())["text"]
        # An end symbol within a line was an empty word, which parts a second encoder's input.
        yield text.str.replace(r" ?\n$", "").str.replace_all(r" ?\n", "  ")


def in_numbers_of(start: Path, data: Path, folder: Path) -> Path:
    """The data to train on: `data` itself, or a copy in `folder` with the symbols of `start`."""
    ours = Codec(data / "codec")
    if not _can_renumber(ours, Codec(start / "codec")):
        return data
    shutil.copytree(start / "codec", folder / "codec", dirs_exist_ok=True)
    for name in ("text.json", "seen.npy"):
        shutil.copyfile(ours.folder / name, folder / "codec" / name)
    theirs = Codec(folder / "codec")
    for path in data.glob(f"*{_SYMBOLS}"):
        name = path.name.removesuffix(_SYMBOLS)
        side = ours.target if name.endswith(".target") else ours.source
        parts = (
            part for lines in _lines(data, name, ours) for part in theirs.encode_lines(lines, side)
        )
        write_sentences(folder, name, parts)
    return folder
