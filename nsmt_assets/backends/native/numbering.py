"""A training set as the numbers that its models read, write and rebuild."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl

from nsmt_assets.backends.backend import Form
from nsmt_assets.backends.native.codec import Codec
from nsmt_assets.backends.native.training.dataset import write_sentences
from nsmt_assets.backends.trainable import Prepared, TrainingText
from nsmt_assets.hardware import in_threads


def write_streams(
    codec: Codec, streams: Mapping[str, pl.Series], folder: Path, part: str
) -> dict[str, int]:
    """Number each role's lines of tokens, side by side. Gives how many symbols each has."""

    def write(role: str) -> int:
        side = codec.target if role == "target" else codec.source
        return write_sentences(folder, f"{part}.{role}", codec.encode_lines(streams[role], side))

    return dict(zip(streams, in_threads(write, list(streams)), strict=True))


def write_numbers(text: TrainingText, language: str, form: Form, folder: Path) -> Prepared:
    assert text.segmentation
    read = [lines for role, lines in text.streams["train"].items() if role != "target"]
    codec = Codec.create(
        folder / "codec",
        text.segmentation,
        text.pairs,
        language,
        text.lowercased,
        form.placeholders,
        pl.concat(read) if form.labels or form.context else None,
        **form.reading,
    )
    counts = {part: write_streams(codec, own, folder, part) for part, own in text.streams.items()}
    np.save(folder / "codec" / "seen.npy", text.seen)
    return Prepared(
        counts["train"]["source"], counts["train"]["target"], len(codec.vocabulary.symbols)
    )
