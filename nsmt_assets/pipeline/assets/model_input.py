"""An experiment's pairs as the lines that its models read, write and rebuild."""

import numpy as np
import polars as pl

from nsmt_assets.backends.trainable import SEPARATOR, Prepared, Trainable, TrainingText
from nsmt_assets.corpus import clean, split
from nsmt_assets.pipeline.assets import annotation
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.study.plan import StudyPlan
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


def preparers(plan: StudyPlan, name: str, language: str) -> dict[str, Trainable]:
    """By folder of the training set, a backend that writes it."""
    backends = (plan.backend(name, language, a) for a in plan.architectures_of(name))
    return {backend.data_folder: backend for backend in backends}


def write_input(
    plan: StudyPlan, name: str, job: Job, pairs: pl.DataFrame, valid: pl.DataFrame
) -> Prepared:
    """Each backend's input. Gives the first one's sizes."""
    sample, segmentation = (
        pairs.gather_every(pairs.height // SAMPLE + 1),
        job.inputs.get("segmentation"),
    )
    text = TrainingText(
        pairs,
        valid,
        {"valid": _streams(plan, name, job, valid), "train": _streams(plan, name, job, pairs)},
        {side: is_lowercased(sample[side].to_list()) for side in clean.SIDES},
        np.unique([split.key_hashes(pairs, side) for side in clean.SIDES]),
        segmentation.folder / "model" if segmentation else None,
    )
    sizes = [
        backend.prepare(text, job.folder / folder)
        for folder, backend in preparers(plan, name, job.language).items()
    ]
    return sizes[0]
