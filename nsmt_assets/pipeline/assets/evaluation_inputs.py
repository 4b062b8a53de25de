"""The test sentences as one experiment's checkpoints read them."""

import polars as pl

from nsmt_assets.pipeline.assets import annotation
from nsmt_assets.pipeline.assets.analysers import require_current
from nsmt_assets.pipeline.store.graph import Asset, Recipe
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan

_LINE = ["test_set", "line"]


def test_inputs(plan: StudyPlan, name: str) -> Asset:
    """Stands between, since Dagster cannot map a grid over some languages to all of them."""
    experiment = plan.study.experiments[name]

    def for_the_model(job: Job, pairs: pl.DataFrame) -> list[pl.Series]:
        documents = pairs.select(pl.when(~pl.col("is_scattered")).then("doc"))["doc"]
        columns = [documents] if experiment.context or experiment.reread else []
        if experiment.reads_labels:
            columns.append(annotation.test_labels(plan, name, job, pairs))
        return columns

    def build(job: Job) -> None:
        require_current(plan, job, "sites")
        sources, analyses = (job.inputs["sites"].table(table) for table in ("sources", "analyses"))
        if experiment.from_english or experiment.oracle:
            # These read the English side, which a test set may lack.
            has_english = analyses["reference"] != ""
            sources, analyses = sources.filter(has_english), analyses.filter(has_english)
        turns = job.inputs["sites"].table("test_sentences").select(*_LINE, "context", "speaker")
        pairs = analyses.select(
            *_LINE,
            "doc",
            foreign="source",
            english="reference",
            is_scattered=pl.col("test_set").is_in(plan.scattered_test_sets(job.language)),
        ).join(turns, on=_LINE, how="left", maintain_order="left")
        sources = sources.with_columns(for_the_model(job, pairs))
        if experiment.from_english:
            analyses = analyses.with_columns(source="reference", reference="source")
            nothing = pl.lit(None, pl.String)
            sources = sources.with_columns(
                foreign=analyses["source"], with_she=nothing, with_he=nothing
            )
        job.write("sources", sources)
        job.write("analyses", analyses, shown=False)
        if experiment.tunes_reranking:
            valid = job.inputs["valid"].table("pairs").select("foreign", "english", "doc")
            is_whole = plan.study.splits.documents or plan.own_validation_set(job.language)
            turns = valid.with_columns(is_scattered=not is_whole, context=pl.lit(None, pl.String))
            job.write(
                "sources_for_tuning", valid.with_columns(for_the_model(job, turns)), shown=False
            )

    def recipe(ref: Ref) -> Recipe:
        inputs, settings = (
            annotation.test_needs(plan, name, ref) if experiment.reads_labels else ({}, {})
        )
        inputs |= {"valid": ref._replace(asset="valid_split")} if experiment.tunes_reranking else {}
        keys = ("context", "from_english", "reread")
        settings |= {key: True for key in keys if getattr(experiment, key)}
        # It passes the sites' analyses on, and so must say whose they are.
        settings["detector"] = plan.parsers(str(ref.language)).analyser
        return Recipe(build, {"sites": ref._replace(asset="sites"), **inputs}, settings)

    return Asset(
        f"{name}/test_inputs",
        "One row per test sentence that the experiment's checkpoints translate.",
        name,
        "polars",
        recipe,
        plan.languages_of(name),
        experiment=name,
        evaluates=True,
    )
