"""A job for each stage of the study, so that a run is named for what it builds."""

import re
from collections.abc import Collection, Iterator
from typing import Any

import dagster as dg

from nsmt_assets.defs.keys import asset_key
from nsmt_assets.pipeline.store.graph import Asset, Graph
from nsmt_assets.pipeline.store.selection import Stage, stage_of

_NAMES = {
    "census": "count_dropped_subjects",
    "outside systems": "evaluate_outside_systems",
    "gate": "check_gate",
}


def _of_stage(stage: Stage, assets: list[Asset]) -> Iterator[tuple[str, list[Asset]]]:
    """A run that only evaluates has a job of its own, so that it is not taken for a training."""
    evaluations = [asset for asset in assets if asset.evaluates]
    if stage.work == "models":
        yield f"score_{stage.experiment}", evaluations
        yield f"train_{stage.experiment}", assets if assets != evaluations else []
    elif stage.work == "data":
        yield "prepare_test_sets", evaluations
        yield "prepare_data", assets if assets != evaluations else []
    elif stage.work == "summaries":
        yield "compare_systems" if stage.languages else "write_database_and_report", assets
    else:
        yield _NAMES[stage.work], assets


def job_contents(graph: Graph) -> dict[str, list[str]]:
    """List each job's assets. Where two jobs overlap, the smaller comes first."""
    by_stage: dict[Stage, list[Asset]] = {}
    for asset in graph.assets.values():
        by_stage.setdefault(stage_of(asset), []).append(asset)
    jobs: dict[str, list[str]] = {}
    for stage, assets in by_stage.items():
        for name, own in _of_stage(stage, assets):
            name = re.sub(r"\W", "_", name)
            while name in jobs:
                # The same work, for only some of the languages or for all of them at once.
                name = "_".join([name, *(stage.languages or ["all"])])
            if own:
                jobs[name] = [asset.key for asset in own]
    return jobs


def job_for(graph: Graph, assets: Collection[str]) -> str:
    """Name the smallest job that has all these assets, which are of one stage."""
    return next(name for name, own in job_contents(graph).items() if set(assets) <= set(own))


def asset_jobs(graph: Graph) -> list[Any]:
    return [
        dg.define_asset_job(
            name,
            list(map(asset_key, assets)),
            description=f"Builds {', '.join(assets)}. What is fresh takes no work.",
        )
        for name, assets in job_contents(graph).items()
    ]
