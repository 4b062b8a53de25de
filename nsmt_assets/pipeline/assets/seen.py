"""The test sentences that a checkpoint was trained on, which no score may count.

A checkpoint is not retrained for a test set that came after it, so it may have seen some.
"""

from collections.abc import Iterable

import numpy as np
import polars as pl

from nsmt_assets.pipeline.store.job import Built, Job


def seen_by_any(scores: Iterable[Built]) -> dict[str, pl.Series]:
    """By test set, for each sentence, whether any of these runs was trained on it.

    The runs are sentence scores on the same sites. An outside system counts as having seen none.
    """
    found: dict[str, pl.Series] = {}
    for run in scores:
        flags = pl.read_parquet(
            run.path("sentences"), columns=["test_set", "in_training"], glob=False
        )
        for (name,), rows in flags.partition_by("test_set", as_dict=True).items():
            seen = rows["in_training"].fill_null(False)
            found[name] = found[name] | seen if name in found else seen
    return found


def warn_of_seen(job: Job, test_set: str, seen: pl.Series, whose: str) -> None:
    if count := int(np.count_nonzero(seen)):
        effect = (
            "That is all of them, so it gets no score there."
            if count == len(seen)
            else f"Its scores there leave them out, and count the other {len(seen) - count:,}."
        )
        job.warn(f"{count:,} sentences of {test_set} are in {whose} training data. {effect}")
