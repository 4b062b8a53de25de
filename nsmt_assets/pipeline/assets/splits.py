"""Held-out sets, which are drawn once and then kept, and the training split that avoids them."""

from collections.abc import Callable, Iterator
from functools import partial, reduce

import polars as pl

from nsmt_assets.corpus import split
from nsmt_assets.corpus.surveys import with_genders
from nsmt_assets.errors import NsmtError
from nsmt_assets.pipeline.assets.corpus import from_clean, text_settings
from nsmt_assets.pipeline.assets.own_texts import write_validation_set
from nsmt_assets.pipeline.assets.writing import write_rows
from nsmt_assets.pipeline.store.graph import Asset, Recipe, Ref
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.results.tables.corpora import SplitSize
from nsmt_assets.subjects.analysis import Analysis

NO_LEAK = {"no_leak": "No source or English sentence of a held-out split is in the training data."}

_LARGEST_SHARE = 1 / 20
_MOST_CANDIDATES = 150_000
_FEWEST_PAIRS, _FEWEST_DOCUMENTS = 20, 10

_Draw = Callable[[Job, pl.DataFrame, int], pl.DataFrame]


def held_out_keys(plan: StudyPlan) -> list[str]:
    """In the order of drawing. The shared set goes first, since it has the fewest candidates."""
    names = sorted(plan.drawn_test_sets(), key=lambda name: name != "shared_null_subject")
    return [*(f"{name}_test" for name in names), "valid_split"]


def held_out_inputs(plan: StudyPlan, ref: Ref, before: str | None = None) -> dict[str, Ref]:
    keys = held_out_keys(plan)
    return {key: Ref(key, ref.language) for key in keys[: keys.index(before) if before else None]}


def held_out(plan: StudyPlan, job: Job) -> list[pl.DataFrame]:
    """The sets drawn from the corpus. The user's own take nothing out of it."""
    keys = held_out_keys(plan)[: -1 if plan.own_validation_set(job.language) else None]
    return [job.inputs[key].table("pairs") for key in keys if key in job.inputs]


def check_no_leak(job: Job, training: pl.DataFrame, held: list[pl.DataFrame]) -> None:
    """Searches from the held-out side and by a join, so it does not repeat the filter it checks."""
    sentences = pl.concat(frame.select("foreign", "english") for frame in [training.clear(), *held])
    wanted = pl.concat(split.each_keys(sentences)).with_row_index()
    leaks = len(
        {
            (side, row)
            for keys in split.each_keys(training)
            for side in keys.columns
            for row in wanted.join(keys, on=side, how="semi")["index"]
        }
    )
    job.check(
        "no_leak",
        not leaks,
        f"{leaks} of {2 * sentences.height:,} held-out sentences are in training.",
    )


def _as_drawn(job: Job, table: str) -> pl.DataFrame | None:
    """The previous draw, unless the user has asked for another by changing its seed or size."""
    previous = job.previous
    if (
        previous is None
        or previous.manifest.fingerprint["settings"] != job.manifest.fingerprint["settings"]
    ):
        return None
    drawn = previous.table(table)
    return None if drawn.is_empty() else drawn


def _held_out(
    plan: StudyPlan,
    key: str,
    size: int,
    description: str,
    draw: _Draw,
    wanted: int | None = None,
    counts: Callable[[Analysis], object] | None = None,
) -> Asset:
    """`counts` says which sentences of a whole document count towards the size."""
    seed, wanted, whole = plan.study.splits.seed, wanted or size, plan.study.splits.documents

    def documents(job: Job, corpus: pl.DataFrame, taken: list[pl.DataFrame]) -> pl.DataFrame:
        if (count := corpus["doc"].drop_nulls().n_unique()) < _FEWEST_DOCUMENTS:
            raise NsmtError(
                f"splits.documents needs at least {_FEWEST_DOCUMENTS} documents, and the corpus "
                f"names {count}. Give it as a table with a `doc` column."
            )

        def qualifies(pairs: pl.DataFrame) -> list[bool]:
            return [bool(counts and counts(a)) for a in _analysed(plan, job.language, pairs)]

        return split.draw_documents(
            corpus, f"{key} {seed}", taken, wanted, qualifies if counts else None
        )

    def build(job: Job) -> None:
        corpus, taken = job.inputs["clean"].table("pairs"), held_out(plan, job)
        if (kept := _as_drawn(job, "pairs")) is not None:
            pairs = kept if whole else split.without(kept, taken)
            near = corpus.filter(pl.col("english").is_in(pairs["english"].implode()))
            # Labels are joined to validation and training pairs alike by their line.
            pairs = split.at_their_lines(pairs, near) if key == "valid_split" else pairs
            if 2 * pairs.join(near, on=["foreign", "english"], how="semi").height < pairs.height:
                job.warn(
                    "The corpus no longer holds most of this set. Change splits.seed to redraw it."
                )
        elif whole:
            pairs = documents(job, corpus, taken).sort("line")
        else:
            distinct = split.count_distinct(corpus, round(wanted / _LARGEST_SHARE) + _FEWEST_PAIRS)
            if distinct < _FEWEST_PAIRS:
                raise NsmtError(
                    f"The corpus has {distinct} distinct pairs. Splitting needs at least "
                    f"{_FEWEST_PAIRS}."
                )
            most = max(_MOST_CANDIDATES, 20 * wanted)
            # He and she are rare, so of a large corpus only their sentences are looked at.
            is_rare = key == "gender_test" and corpus.height > most
            pool = with_genders(corpus).drop("genders") if is_rare else corpus
            candidates = split.distinct_candidates(pool, f"{key} {seed}", taken, most)
            pairs = draw(job, candidates, min(wanted, int(distinct * _LARGEST_SHARE))).sort("line")
        if pairs.height < wanted:
            job.warn(
                f"The corpus yields only {pairs.height:,} of the {wanted:,} pairs wanted here, "
                "so intervals will be wider."
            )
        job.write("pairs", pairs)

    def recipe(ref: Ref) -> Recipe:
        if key == "valid_split" and (text := plan.own_validation_set(str(ref.language))):
            own = partial(write_validation_set, str(plan.study.splits.validate_on), text)
            return Recipe(own, settings=text_settings(text), files=text.files)
        # The parser is left out on purpose: a better one must not redraw the set, and so retrain.
        return Recipe(
            build,
            from_clean(ref) | held_out_inputs(plan, ref, key),
            {"seed": seed, "size": size} | ({"documents": True} if whole else {}),
        )

    return Asset(key, description, "splits", "polars", recipe, plan.corpus_languages)


def _analysed(plan: StudyPlan, language: str, pairs: pl.DataFrame) -> list[Analysis]:
    return plan.parsers(language).analyse(pairs["foreign"].to_list(), pairs["english"].to_list())


def _has_sites(plan: StudyPlan, language: str, pairs: pl.DataFrame) -> list[bool]:
    return [bool(analysis.sites) for analysis in _analysed(plan, language, pairs)]


def _draw_gender(plan: StudyPlan, job: Job, candidates: pl.DataFrame, size: int) -> pl.DataFrame:
    """Equally many of each gender, and never over a third of either."""

    def draw(gender: str, count: int) -> pl.DataFrame:
        def qualifies(pairs: pl.DataFrame) -> list[bool]:
            sites = (analysis.gender_site for analysis in _analysed(plan, job.language, pairs))
            return [site is not None and site.gender == gender for site in sites]

        found = (
            with_genders(candidates).filter(pl.col("genders").list.contains(gender)).drop("genders")
        )
        return split.draw(found, 3 * count, qualifies)

    she = draw("she", size // 2)
    he = draw("he", she.height // 3)
    return pl.concat(found.head(he.height // 3) for found in (he, she))


def _shared_sentences(plan: StudyPlan) -> Asset:
    splits = plan.study.splits

    def build(job: Job) -> None:
        if (kept := _as_drawn(job, "pairs")) is not None:
            return job.write("pairs", kept)
        seed = f"shared {splits.seed}"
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
                    pl.Series(_has_sites(plan, code, in_language(code, left)), dtype=pl.Boolean)
                )
            return batch["key"].is_in(left["key"].implode()).to_list()

        size = min(
            splits.shared_null_subject,
            int(min(c.height for c in corpora.values()) * _LARGEST_SHARE),
        )
        chosen = split.draw(common, size, drops_in_all).sort("line")
        if chosen.height < splits.shared_null_subject:
            job.warn(
                f"The corpora share only {chosen.height:,} of the {splits.shared_null_subject:,} "
                "sentences wanted."
            )
        return job.write(
            "pairs",
            pl.concat(
                in_language(code, chosen).drop("key").with_columns(language=pl.lit(code))
                for code in plan.corpus_languages
            ),
        )

    inputs = {code: Ref("clean_corpus", code) for code in plan.corpus_languages}
    return Asset(
        "shared_sentences",
        "One row per language and English sentence whose subject every language drops.",
        "splits",
        "spacy",
        lambda ref: Recipe(
            build,
            inputs,
            {"seed": splits.seed, "size": splits.shared_null_subject, "languages": sorted(inputs)},
        ),
    )


def _shared_test(plan: StudyPlan) -> Asset:
    def build(job: Job) -> None:
        job.write(
            "pairs",
            job.inputs["shared"].table("pairs").filter(language=job.language).drop("language"),
        )

    description = "One row per test pair whose English sentence is the same in every language."
    inputs = {"shared": Ref("shared_sentences")}
    return Asset(
        "shared_null_subject_test",
        description,
        "splits",
        "polars",
        lambda ref: Recipe(build, inputs),
        plan.corpus_languages,
    )


def _train_split(plan: StudyPlan) -> Asset:
    def build(job: Job) -> None:
        corpus, held = job.inputs["clean"].table("pairs"), held_out(plan, job)
        pairs = split.without(corpus, held)
        if pairs.is_empty():
            raise NsmtError(
                "Every pair of the corpus matches a held-out sentence, so none is left to train on."
            )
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
        "One row per clean pair that shares no sentence with a held-out set.",
        "splits",
        "polars",
        lambda ref: Recipe(build, from_clean(ref) | held_out_inputs(plan, ref)),
        plan.corpus_languages,
        checks=NO_LEAK,
    )


def split_assets(plan: StudyPlan) -> Iterator[Asset]:
    splits = plan.study.splits

    def any_pairs(job: Job, candidates: pl.DataFrame, size: int) -> pl.DataFrame:
        return split.draw(candidates, size)

    def with_sites(job: Job, candidates: pl.DataFrame, size: int) -> pl.DataFrame:
        return split.draw(candidates, size, lambda pairs: _has_sites(plan, job.language, pairs))

    if splits.shared_null_subject:
        yield _shared_sentences(plan)
        yield _shared_test(plan)
    if splits.general:
        description = "One row per test pair drawn at random."
        yield _held_out(plan, "general_test", splits.general, description, any_pairs)
    if splits.null_subject:
        yield _held_out(
            plan,
            "null_subject_test",
            splits.null_subject,
            "One row per test pair whose source drops a subject.",
            with_sites,
            counts=lambda analysis: analysis.sites,
        )
    if splits.gender:
        description = (
            "One row per test pair whose English says he or she, and whose source subject does not."
        )
        yield _held_out(
            plan,
            "gender_test",
            splits.gender,
            description,
            lambda *args: _draw_gender(plan, *args),
            2 * splits.gender,
            lambda analysis: analysis.gender_site,
        )
    yield _held_out(
        plan,
        "valid_split",
        splits.valid,
        "One row per pair that early stopping watches.",
        any_pairs,
    )
    yield _train_split(plan)
