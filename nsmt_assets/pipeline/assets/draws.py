"""Keeping a held-out set's draw from build to build, while its pairs follow the corpus."""

from collections.abc import Callable

import polars as pl

from nsmt_assets.pipeline.store.job import Built, Job

VERSION = 2
"""Of a held-out set's step. Version 1 kept its pairs whatever became of the corpus."""
EXCUSED = ("version",)
"""An upgrade that fixes a set must retrain nothing."""

_PAIR = ["language", "slot", "foreign", "english", "doc"]


def as_drawn(built: Built) -> pl.DataFrame:
    """A set's pairs as they were when it was drawn."""
    remembered = built.memo("as_drawn")
    return built.table("pairs") if remembered is None else remembered


def _in_slots(job: Job, pairs: pl.DataFrame) -> pl.DataFrame:
    if job.ref.language:
        pairs = pairs.with_columns(language=pl.lit(job.language))
    return pairs.with_columns(slot=pl.int_range(pl.len()).over("language"))


def _history(job: Job) -> list[pl.DataFrame]:
    """Each draw so far, with every pair that its slots have held. A new seed or size ends them."""
    previous, settings = job.previous, job.manifest.fingerprint["settings"]
    if previous is None or previous.manifest.fingerprint["settings"] != settings:
        return []
    if (draws := previous.memo("draws")) is None:
        draws = _in_slots(job, previous.table("pairs")).select(*_PAIR, "line", draw=0)
    return draws.partition_by("draw", include_key=False)


def held_out_pairs(
    job: Job, follow: Callable[[pl.DataFrame], pl.DataFrame], draw: Callable[[], pl.DataFrame]
) -> pl.DataFrame:
    """The set's pairs of today, each with its `language` and its `line` as drawn.

    `follow` finds the slots of a draw in the corpus, and `draw` is called only if none is left.
    Earlier draws are remembered, so that a corpus that is put back gets its set back.
    """
    history = _history(job)
    followed = [follow(own) for own in history]
    best = max(reversed(range(len(history))), key=lambda at: followed[at].height, default=None)
    if best is None or followed[best].is_empty():
        if history:
            job.warn("The corpus no longer holds any pair of this set, so it was drawn again.")
        best, pairs = len(history), _in_slots(job, draw())
        history.append(pairs.select(*_PAIR, "line"))
    else:
        pairs = followed[best]
        held = pl.concat([history[best], pairs.select(*_PAIR, "line")])
        history[best] = held.unique(_PAIR, keep="first", maintain_order=True)
    first = history[best].unique(["language", "slot"], keep="first", maintain_order=True)
    if 2 * pairs.height < first.height:
        job.warn("The corpus no longer holds most of this set. Change splits.seed to redraw it.")
    job.remember("as_drawn", first)
    job.remember("draws", pl.concat(own.with_columns(draw=at) for at, own in enumerate(history)))
    # A test set must not change when a line is put in above its pairs.
    lines = first.select("language", "slot", "line")
    return pairs.update(lines, on=["language", "slot"], maintain_order="left").drop("slot")
