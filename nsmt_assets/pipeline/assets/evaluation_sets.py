"""All of a language's test sentences in one table."""

import polars as pl

from nsmt_assets.pipeline.assets import turns
from nsmt_assets.pipeline.assets.corpus import from_clean, text_settings
from nsmt_assets.pipeline.assets.own_texts import own_test_set
from nsmt_assets.pipeline.store.graph import Asset, Recipe
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.review import reviews
from nsmt_assets.text.moses import is_lowercased

_SENTENCES_OF_CONTEXT = 3
_OPTIONAL = {
    "gold_sites": pl.String(),
    # Of a row whose texts a reviewer corrected, the sites that they left as exported.
    "unedited_sites": pl.String(),
    "domain": pl.String(),
    "speaker": pl.String(),
    "row_id": pl.String(),
    "context": pl.String(),
    "more_references": pl.List(pl.String),
}


def with_all_columns(pairs: pl.DataFrame) -> pl.DataFrame:
    """Null where a kind of test set, or one built by an earlier release, has none."""
    absent = (
        pl.lit(None, kind).alias(c) for c, kind in _OPTIONAL.items() if c not in pairs.columns
    )
    return pairs.with_columns(absent)


def _context() -> pl.Expr:
    earlier = (
        pl.when(pl.col("doc").shift(back) == pl.col("doc")).then(pl.col("foreign").shift(back))
        for back in range(_SENTENCES_OF_CONTEXT, 0, -1)
    )
    return pl.concat_str(earlier, separator="\n", ignore_nulls=True).replace("", None)


def _drawn_test_set(job: Job, name: str) -> pl.DataFrame:
    """Its sentences are scattered over the corpus, so their context is looked up there."""
    pairs, keys = job.inputs[name].table("pairs"), ["doc", "foreign", "english"]
    if pairs["doc"].is_null().all():
        return pairs
    documents = (
        pl.scan_parquet(job.inputs["clean"].path("pairs"), glob=False)
        .filter(pl.col("doc").is_in(pairs["doc"].implode()))
        .select(*keys, context=_context())
        .unique(keys, keep="first")
    )
    return pairs.join(documents.collect(), on=keys, how="left", maintain_order="left")


def test_set_rows(plan: StudyPlan, job: Job, name: str) -> pl.DataFrame:
    """One set's rows, after any review."""
    if text := plan.own_test_sets(job.language).get(name):
        pairs = own_test_set(job, name, text).with_columns(context=_context())
    else:
        pairs = _drawn_test_set(job, name)
    corpus = job.inputs.get("clean")
    lowercase = bool(corpus and corpus.manifest.facts["forms"]["english"]["lowercased"])
    ids = reviews.pair_ids(pairs.select("foreign", "english").rows())
    pairs = with_all_columns(pairs).select(
        pl.lit(name).alias("test_set"),
        pl.int_range(1, pl.len() + 1).alias("line"),
        "doc",
        "foreign",
        "english",
        *_OPTIONAL,
        id=pl.Series(ids, dtype=pl.String),
        # A blank line keeps its place, so that outputs stay in step, and is not scored.
        kept=pl.col("foreign") != "",
        lowercase=pl.lit(lowercase or is_lowercased(pairs["english"].to_list())),
    )
    pairs = pairs.with_columns(pl.col("domain", "speaker", "row_id").replace("", None))
    sheet = reviews.find_sheet(plan.reviews, job.language, name)
    return reviews.apply_review(pairs, sheet, job.warn) if sheet else pairs


def test_sets(plan: StudyPlan) -> Asset:
    def build(job: Job) -> None:
        table = pl.concat(test_set_rows(plan, job, name) for name in plan.test_sets(job.language))
        job.write("pairs", table)
        job.write("sources", table.select("test_set", "line", "foreign"))
        job.write(turns.TURNS, table.select(turns.COLUMNS), shown=False)

    def recipe(ref: Ref) -> Recipe:
        language = str(ref.language)
        own = plan.own_test_sets(language)
        files = {
            f"{name}.{key}": path for name, text in own.items() for key, path in text.files.items()
        }
        for name in plan.test_sets(language):
            if sheet := reviews.find_sheet(plan.reviews, language, name):
                files[f"the review of {name}"] = sheet
        inputs = from_clean(ref) if language in plan.study.corpora else {}
        inputs |= {name: Ref(f"{name}_test", language) for name in plan.drawn_test_sets(language)}
        return Recipe(build, inputs, {name: text_settings(t) for name, t in own.items()}, files)

    return Asset(
        "test_sets",
        "One row per sentence of each test set, drawn or the user's own, after any review.",
        "test_sets",
        "polars",
        recipe,
        plan.languages,
        version=4,
        evaluates=True,
    )
