"""The held-out sets that are drawn from a corpus: once, after which they follow its edits."""

from collections.abc import Callable, Iterator
from functools import partial

import polars as pl

from nsmt_assets.corpus import split
from nsmt_assets.corpus.follow import follow_documents, follow_pairs
from nsmt_assets.corpus.surveys import with_genders
from nsmt_assets.errors import NsmtError
from nsmt_assets.pipeline.assets import draws
from nsmt_assets.pipeline.assets.corpus import from_clean, text_settings
from nsmt_assets.pipeline.assets.own_texts import write_validation_set
from nsmt_assets.pipeline.store.graph import Asset, Recipe
from nsmt_assets.pipeline.store.job import Built, Job
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.subjects.findings import Analysis
from nsmt_assets.subjects.judge.vectors import forget_vectors

UNSHARED = "unshared"
"""The table of the shared set's pairs that the languages no longer share.

They stay held out, so that an edit to one corpus retrains no other language.
"""
LARGEST_SHARE = 1 / 20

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


def _drawn_inputs(plan: StudyPlan, job: Job) -> list[Built]:
    keys = held_out_keys(plan)[: -1 if plan.own_validation_set(job.language) else None]
    return [job.inputs[key] for key in keys if key in job.inputs]


def drawn_sets(plan: StudyPlan, job: Job) -> list[pl.DataFrame]:
    """The pairs of the sets drawn from the corpus, as far as the job reads them."""
    return [
        built.table(name)
        for built in _drawn_inputs(plan, job)
        for name in ("pairs", UNSHARED)
        if name in built.manifest.tables
    ]


def _follow(plan: StudyPlan, job: Job, corpus: pl.DataFrame, drawn: pl.DataFrame) -> pl.DataFrame:
    if plan.study.splits.documents:
        pairs = follow_documents(drawn, corpus)
    else:
        # An earlier set that was drawn again may have taken a pair. The draws are compared, and
        # not today's references, so that a correction costs no set a source.
        taken = map(draws.as_drawn, _drawn_inputs(plan, job))
        free = split.without(drawn.unique("slot", keep="first"), taken)
        pairs = follow_pairs(drawn.join(free, on="slot", how="semi", maintain_order="left"), corpus)
    return pairs.with_columns(language=pl.lit(job.language))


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

    def anew(job: Job, corpus: pl.DataFrame) -> pl.DataFrame:
        taken = drawn_sets(plan, job)
        if whole:
            return documents(job, corpus, taken).sort("line")
        distinct = split.count_distinct(corpus, round(wanted / LARGEST_SHARE) + _FEWEST_PAIRS)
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
        return draw(job, candidates, min(wanted, int(distinct * LARGEST_SHARE))).sort("line")

    def build(job: Job) -> None:
        corpus = job.inputs["clean"].table("pairs")
        pairs = draws.held_out_pairs(
            job, partial(_follow, plan, job, corpus), partial(anew, job, corpus)
        ).drop("language")
        if key == "valid_split":
            # Labels are joined to validation and training pairs alike by their line.
            pairs = split.at_their_lines(pairs, corpus)
        if pairs.height < wanted:
            job.warn(
                f"The corpus yields only {pairs.height:,} of the {wanted:,} pairs wanted here, "
                "so intervals will be wider."
            )
        job.write("pairs", pairs)

    def recipe(ref: Ref) -> Recipe:
        if key == "valid_split" and (text := plan.own_validation_set(str(ref.language))):
            own = partial(write_validation_set, str(plan.study.splits.validate_on), text)
            return Recipe(own, {}, text_settings(text), text.files, excused=draws.EXCUSED)
        # The parser is left out on purpose: a better one must not redraw the set, and so retrain.
        return Recipe(
            build,
            from_clean(ref) | held_out_inputs(plan, ref, key),
            {"seed": seed, "size": size} | ({"documents": True} if whole else {}),
            excused=draws.EXCUSED,
        )

    return Asset(
        key,
        description,
        "splits",
        "polars",
        recipe,
        plan.corpus_languages,
        version=draws.VERSION,
        prepares=True,
    )


def _analysed(plan: StudyPlan, language: str, pairs: pl.DataFrame) -> list[Analysis]:
    found = plan.parsers(language).analyse(pairs["foreign"].to_list(), pairs["english"].to_list())
    # The whole corpus is in memory meanwhile.
    forget_vectors()
    return found


def has_sites(plan: StudyPlan, language: str, pairs: pl.DataFrame) -> list[bool]:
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
        return split.draw_at_most_a_third(found, count, qualifies)

    she = draw("she", size // 2)
    he = draw("he", she.height)
    return pl.concat([he, she.head(he.height)])


def split_assets(plan: StudyPlan) -> Iterator[Asset]:
    splits = plan.study.splits

    def any_pairs(job: Job, candidates: pl.DataFrame, size: int) -> pl.DataFrame:
        return split.draw(candidates, size)

    def with_sites(job: Job, candidates: pl.DataFrame, size: int) -> pl.DataFrame:
        return split.draw(candidates, size, lambda pairs: has_sites(plan, job.language, pairs))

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
