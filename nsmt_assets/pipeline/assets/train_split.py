"""The training split, which avoids every test and validation sentence, and the check of that."""

import polars as pl

from nsmt_assets.corpus import split
from nsmt_assets.corpus.clean import SIDES
from nsmt_assets.errors import NsmtError
from nsmt_assets.pipeline.assets.corpus import from_clean
from nsmt_assets.pipeline.assets.evaluation_sets import with_all_columns
from nsmt_assets.pipeline.assets.splits import drawn_sets, held_out_inputs, held_out_keys
from nsmt_assets.pipeline.assets.writing import write_rows
from nsmt_assets.pipeline.store.graph import Asset, Recipe
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.results.tables.corpora import SplitSize

NO_LEAK = {
    "no_leak": "No source or English sentence of a test or validation set is in the training data."
}
TESTS = "test_sets"
"""The input that holds the user's own sets, and all sets as they are after any review."""


def kept_out_inputs(plan: StudyPlan, ref: Ref) -> dict[str, Ref]:
    """The inputs of `kept_out`."""
    return held_out_inputs(plan, ref) | {TESTS: Ref(TESTS, ref.language)}


def kept_out(plan: StudyPlan, job: Job) -> list[pl.DataFrame]:
    """All the sentences that training must not see."""
    # The user's own validation set is among the test sets too, but there a review may change it.
    given = (with_all_columns(job.inputs[name].table("pairs")) for name in (TESTS, "valid_split"))
    return [*drawn_sets(plan, job), *map(split.sentences_of, given)]


def check_no_leak(job: Job, training: pl.DataFrame, held: list[pl.DataFrame]) -> None:
    """Searches from the held-out side and by a join, so it does not repeat the filter it checks."""
    held_keys = pl.concat(split.each_keys(pl.concat(frame.select(SIDES) for frame in held)))
    wanted = {side: held_keys.select(side).drop_nulls().unique() for side in SIDES}
    leaks = {
        (side, found)
        for keys in split.each_keys(training)
        for side in SIDES
        for found in wanted[side].join(keys, on=side, how="semi")[side]
    }
    count = sum(map(len, wanted.values()))
    finding = f"{len(leaks):,} of {count:,} held-out sentences are in training."
    job.check("no_leak", not leaks, finding)


def training_pairs(job: Job) -> pl.DataFrame:
    """The pairs of the input `train`, for a step that learns from them."""
    if (pairs := job.inputs["train"].table("pairs")).is_empty():
        raise NsmtError(
            "Every pair of the corpus matches a test or validation sentence, so none is left to "
            "train on. Is one of `test_sets` the corpus itself?"
        )
    return pairs


def train_split(plan: StudyPlan) -> Asset:
    def build(job: Job) -> None:
        held = kept_out(plan, job)
        # It may be empty. A failure here would keep existing checkpoints from being scored.
        pairs = split.without(job.inputs["clean"].table("pairs"), held)
        check_no_leak(job, pairs, held)
        job.write("pairs", pairs)
        splits = {key: job.inputs[key].table("pairs") for key in held_out_keys(plan)}
        sizes = (
            SplitSize(language=job.language, split=key, pairs=own.height)
            for key, own in (splits | {"train_split": pairs}).items()
        )
        write_rows(job, SplitSize, sizes)

    return Asset(
        "train_split",
        "One row per clean pair that shares no sentence with a test or validation set.",
        "splits",
        "polars",
        lambda ref: Recipe(build, from_clean(ref) | kept_out_inputs(plan, ref), excused=[TESTS]),
        plan.corpus_languages,
        checks=NO_LEAK,
        prepares=True,
    )
