"""A system's scores, summed over its sentences, with intervals."""

from collections.abc import Iterator
from typing import TypedDict

import polars as pl

from nsmt_assets.errors import NsmtError
from nsmt_assets.files import digest, read_json
from nsmt_assets.metrics import aggregate, resampling
from nsmt_assets.metrics.verdicts import VERDICTS
from nsmt_assets.pipeline.assets.checkpoints import prefix
from nsmt_assets.pipeline.assets.history import line_history
from nsmt_assets.pipeline.assets.scores import (
    counts_of,
    seeds_of,
    sites_version,
    statistics_by_test_set,
    system_asset,
)
from nsmt_assets.pipeline.assets.seen import seen_by_any, warn_of_seen
from nsmt_assets.pipeline.assets.writing import write_rows
from nsmt_assets.pipeline.store.graph import Asset, Recipe
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.store.manifest import table_digest
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.results import figures
from nsmt_assets.results.tables.scores import Evaluation, ScoreDetail
from nsmt_assets.results.tables.sentences import LineHistory
from nsmt_assets.text.rows import Timestamp, frame_of


class _Place(TypedDict):
    language: str
    direction: str
    experiment: str
    architecture: str | None
    test_set: str


def _evaluations(
    plan: StudyPlan,
    job: Job,
    place: _Place,
    found: list[aggregate.Estimate],
    resampled: str,
    seen: pl.Series,
) -> Iterator[Evaluation]:
    """Each estimate, with what it was worked out from."""
    runs, test_set = list(job.inputs.values()), place["test_set"]
    origins = [read_json(run.folder / "origin.json") for run in runs]
    sentences = [run.table("sentences").filter(test_set=test_set).filter(~seen) for run in runs]
    sites = runs[0].table("verdicts").filter(test_set=test_set)
    test_data = [
        table_digest(sentences[0].select("source", "reference", "doc")),
        table_digest(sites.select("line", "verb_start", "admits")),
    ]
    outputs = [table_digest(rows.select("output")) for rows in sentences]
    for estimate in found:
        yield Evaluation(
            **place,
            metric=estimate.metric,
            value=estimate.value,
            ci_low=estimate.ci_low,
            ci_high=estimate.ci_high,
            n=estimate.n,
            spread=estimate.spread,
            seeds=len(runs),
            resampled=resampled,
            signature=origins[0]["signatures"][test_set].get(estimate.metric),
            synthetic=plan.is_synthetic(job.language, test_set),
            in_training=int(seen.sum()) if place["architecture"] else None,
            evaluated_at=Timestamp(job.manifest.built_at),
            run_id=job.manifest.run_id,
            checkpoint=" ".join(o["checkpoint"] for o in origins if "checkpoint" in o) or None,
            training_data=origins[0].get("training_data"),
            test_data=digest(test_data),
            outputs=digest(outputs),
            scorer=origins[0]["scorer"],
            system_version=origins[0].get("version"),
            system_prompt=origins[0].get("prompt"),
        )


def _detail(place: _Place, found: aggregate.Estimate, seed: int | None = None) -> ScoreDetail:
    return ScoreDetail(
        **place,
        metric=found.metric,
        slice=found.slice,
        seed=seed,
        value=found.value,
        ci_low=found.ci_low,
        ci_high=found.ci_high,
        n=found.n,
        spread=found.spread,
    )


def _show(plan: StudyPlan, job: Job, table: pl.DataFrame) -> None:
    main = table.filter(pl.col("metric").is_in(["restored", "bleu", "correct"]))
    job.note(**{f"{s} {m}": round(v, 4) for s, m, v in main["test_set", "metric", "value"].rows()})
    shares = table.filter(pl.col("metric").is_in(VERDICTS)).with_columns(
        panel=pl.lit(str(job.ref)), bar="test_set"
    )
    if shares.height:
        synthetic = plan.is_synthetic(job.language)
        drawn = figures.stacked_shares(shares, VERDICTS, "Verdicts", synthetic)
        figures.save(drawn, job.figure_path("verdicts"))


def metrics(plan: StudyPlan, name: str) -> Asset:
    seeds = seeds_of(plan, name)

    def build(job: Job) -> None:
        if len(set(map(sites_version, job.inputs.values()))) > 1:
            raise NsmtError(
                "The seeds were scored on different test sets. Materialise their sentence scores "
                "first."
            )
        by_run = [statistics_by_test_set(run) for run in job.inputs.values()]
        scores, details = list[Evaluation](), list[ScoreDetail]()
        for test_set, seen in seen_by_any(job.inputs.values()).items():
            if len(seeds) > 1:
                warn_of_seen(job, test_set, seen, "some seed's")
            if seen.all():
                continue
            unseen = [run[test_set].filter(~seen) for run in by_run]
            counts = [counts_of(rows, by_domain=True) for rows in unseen]
            statistics, units = counts[0], resampling.units_of(unseen[0]["doc"].to_list())
            place = _Place(
                language=job.language,
                direction=plan.direction(name, job.language),
                experiment=name,
                architecture=job.ref.architecture,
                test_set=test_set,
            )
            found = aggregate.estimates(counts, units)
            if "sites" in statistics.columns:
                count = float(statistics["sites"].sum())
                found.append(
                    aggregate.Estimate("sites", None, count, count, count, statistics.height, None)
                )
            whole = [estimate for estimate in found if not estimate.slice]
            scores += _evaluations(plan, job, place, whole, units.name, seen)
            details += (_detail(place, estimate) for estimate in found if estimate.slice)
            if len(seeds) > 1:
                for seed, run in zip(seeds, counts, strict=True):
                    own = aggregate.estimates([run], units)
                    details += (_detail(place, estimate, seed) for estimate in own)
        table = frame_of(Evaluation, scores)
        job.write("scores", table)
        write_rows(job, ScoreDetail, details)
        runs = zip(seeds, job.inputs.values(), strict=True) if name in plan.into_english else ()
        write_rows(job, LineHistory, (row for run in runs for row in line_history(job, name, *run)))
        _show(plan, job, table)

    def recipe(ref: Ref) -> Recipe:
        inputs = {
            f"seed {seed}": ref._replace(asset=f"{prefix(name, seed)}/sentence_scores")
            for seed in seeds
        }
        return Recipe(
            build, inputs, {"resamples": resampling.RESAMPLES, "test": resampling.TEST_VERSION}
        )

    description = "One row per test set and metric: the mean over seeds, with its 95% interval."
    return system_asset(
        plan, name, f"{name}/metrics", description, "polars", recipe, keeps_history=True, version=3
    )
