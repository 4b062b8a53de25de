"""The test set that has the same English sentences in every language."""

from collections.abc import Iterator
from functools import partial, reduce

import polars as pl

from nsmt_assets.corpus import split
from nsmt_assets.corpus.follow import follow_pairs
from nsmt_assets.pipeline.assets import draws
from nsmt_assets.pipeline.assets.splits import LARGEST_SHARE, UNSHARED, has_sites
from nsmt_assets.pipeline.store.graph import Asset, Recipe
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan


def _draw(plan: StudyPlan, job: Job) -> pl.DataFrame:
    wanted, seed = plan.study.splits.shared_null_subject, f"shared {plan.study.splits.seed}"
    corpora = {
        code: split.distinct_candidates(job.inputs[code].table("pairs"), seed, []).with_columns(
            key=split.key("english")
        )
        for code in plan.corpus_languages
    }
    common = reduce(
        lambda a, b: a.join(b, on="key", how="semi", maintain_order="left"), corpora.values()
    )

    def in_language(code: str, chosen: pl.DataFrame) -> pl.DataFrame:
        return chosen.select("key").join(corpora[code], on="key", maintain_order="left")

    def drops_in_all(batch: pl.DataFrame) -> list[bool]:
        left = batch
        for code in plan.corpus_languages:
            left = left.filter(
                pl.Series(has_sites(plan, code, in_language(code, left)), dtype=pl.Boolean)
            )
        return batch["key"].is_in(left["key"].implode()).to_list()

    size = min(wanted, int(min(c.height for c in corpora.values()) * LARGEST_SHARE))
    chosen = split.draw(common, size, drops_in_all).sort("line")
    return pl.concat(
        in_language(code, chosen).drop("key").with_columns(language=pl.lit(code), is_shared=True)
        for code in plan.corpus_languages
    )


def _follow(job: Job, drawn: pl.DataFrame) -> pl.DataFrame:
    """A slot `is_shared` while all languages have it, with the same English."""
    pairs = pl.concat(
        follow_pairs(own, job.inputs[code].table("pairs")).with_columns(language=pl.lit(code))
        for (code,), own in drawn.partition_by("language", as_dict=True).items()
    )
    is_shared = (pl.len() == len(job.inputs)) & (split.key("english").n_unique() == 1)
    pairs = pairs.with_columns(is_shared=is_shared.over("slot"))
    return pairs if pairs["is_shared"].any() else pairs.clear()


def _shared_sentences(plan: StudyPlan) -> Asset:
    splits = plan.study.splits

    def build(job: Job) -> None:
        pairs = draws.held_out_pairs(job, partial(_follow, job), partial(_draw, plan, job))
        shared, unshared = (pairs.filter(is_shared=own).drop("is_shared") for own in (True, False))
        if (count := shared.height // len(job.inputs)) < splits.shared_null_subject:
            job.warn(
                f"The corpora share only {count:,} of the {splits.shared_null_subject:,} "
                "sentences wanted."
            )
        job.write("pairs", shared)
        if unshared.height:
            job.write(UNSHARED, unshared)

    inputs = {code: Ref("clean_corpus", code) for code in plan.corpus_languages}
    settings = {
        "seed": splits.seed,
        "size": splits.shared_null_subject,
        "languages": sorted(inputs),
    }
    return Asset(
        "shared_sentences",
        "One row per language and English sentence whose subject every language drops.",
        "splits",
        "spacy",
        lambda ref: Recipe(build, inputs, settings, excused=draws.EXCUSED),
        version=draws.VERSION,
        prepares=True,
    )


def _shared_test(plan: StudyPlan) -> Asset:
    def build(job: Job) -> None:
        shared = job.inputs["shared"]
        for name in ("pairs", UNSHARED):
            if name in shared.manifest.tables:
                job.write(name, shared.table(name).filter(language=job.language).drop("language"))
        job.remember("as_drawn", draws.as_drawn(shared).filter(language=job.language))

    inputs = {"shared": Ref("shared_sentences")}
    return Asset(
        "shared_null_subject_test",
        "One row per test pair whose English sentence is the same in every language.",
        "splits",
        "polars",
        lambda ref: Recipe(build, inputs),
        plan.corpus_languages,
        prepares=True,
    )


def shared_assets(plan: StudyPlan) -> Iterator[Asset]:
    if plan.study.splits.shared_null_subject:
        yield _shared_sentences(plan)
        yield _shared_test(plan)
