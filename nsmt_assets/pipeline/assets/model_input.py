"""An experiment's pairs as the numbers that its models read, write and rebuild."""

from typing import Any

import numpy as np
import polars as pl

from nsmt_assets.backends.native.codec import SEPARATOR, Codec
from nsmt_assets.backends.native.training.dataset import write_sentences
from nsmt_assets.corpus import clean, split
from nsmt_assets.pipeline.assets import annotation
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.subjects import pronouns
from nsmt_assets.text.moses import SAMPLE, is_lowercased


def _with_context(pairs: pl.DataFrame, count: int) -> pl.Series:
    """The source tokens, after those of the document's previous training sentences."""
    earlier = [
        pl.when(pl.col("doc").shift(back) == pl.col("doc")).then(
            pl.col("tokens").shift(back) + f" {SEPARATOR}"
        )
        for back in range(count, 0, -1)
    ]
    return pairs.select(
        pl.concat_str(*earlier, "tokens", separator=" ", ignore_nulls=True)
    ).to_series()


def _streams(plan: StudyPlan, name: str, job: Job, pairs: pl.DataFrame) -> dict[str, pl.Series]:
    """The lines of tokens that the model reads, writes and rebuilds."""
    experiment = plan.study.experiments[name]
    source, target = (
        pairs[f"{side}_tokens"] for side in clean.SIDES[:: -1 if experiment.from_english else 1]
    )
    labelled = annotation.labelled_tokens(plan, name, job, pairs) if experiment.labels else source
    source = labelled if experiment.labels_go == "in_source" else source
    if experiment.context:
        source = _with_context(pairs.select("doc", tokens=source), experiment.context)
    if experiment.second_encoder:
        # An empty word is read as the end symbol, which is where the model parts the two.
        source = source + "  " + labelled
    return {"source": source, "target": target} | (
        {"labelled": labelled} if experiment.reconstruct else {}
    )


def write_input(
    plan: StudyPlan, name: str, job: Job, pairs: pl.DataFrame, valid: pl.DataFrame
) -> tuple[Codec, dict[str, int]]:
    """The codec and the numbered splits. Also gives how many symbols each side has in training."""
    experiment, folder = plan.study.experiments[name], job.folder / "input"
    streams = {"valid": _streams(plan, name, job, valid), "train": _streams(plan, name, job, pairs)}
    sample = pairs.gather_every(pairs.height // SAMPLE + 1)
    read = [lines for role, lines in streams["train"].items() if role != "target"]
    codec = Codec.create(
        folder / "codec",
        job.inputs["segmentation"].folder / "model",
        pairs,
        job.language,
        {side: is_lowercased(sample[side].to_list()) for side in clean.SIDES},
        pronouns.PLACEHOLDERS if experiment.placeholder else (),
        pl.concat(read) if experiment.labels or experiment.context else None,
        **reading(plan, name),
    )
    symbols = {
        f"{role}_symbols": write_sentences(
            folder,
            f"{part}.{role}",
            codec.encode_lines(lines, codec.target if role == "target" else codec.source),
        )
        for part, own in streams.items()
        for role, lines in own.items()
    }
    np.save(
        folder / "codec" / "seen.npy",
        np.unique([split.key_hashes(pairs, side) for side in clean.SIDES]),
    )
    return codec, {key: symbols[key] for key in ("source_symbols", "target_symbols")}


def reading(plan: StudyPlan, name: str) -> dict[str, Any]:
    """How the experiment's input differs from a plain source. Empty if it does not."""
    experiment = plan.study.experiments[name]
    keys = ("from_english", "context", "labels", "labels_go")
    return {key: getattr(experiment, key) for key in keys if getattr(experiment, key)}
