"""How many requests a run would send to endpoints, worked out without building anything."""

import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import polars as pl

from nsmt_assets.phrases import counted
from nsmt_assets.pipeline.assets.evaluation_sets import test_set_rows
from nsmt_assets.pipeline.assets.turns import sources_of
from nsmt_assets.pipeline.store.job import Job, State, Watcher
from nsmt_assets.pipeline.store.manifest import Manifest
from nsmt_assets.pipeline.store.planner import Planner
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan


def _test_sets(plan: StudyPlan, planner: Planner, language: str) -> dict[str, pl.DataFrame | int]:
    """Each set's rows. Of one that has yet to be drawn, the most that it can have."""
    ref = Ref("test_sets", language)
    if planner.status(ref).state == State.FRESH and (built := planner.built(ref)):
        pairs = built.table("pairs")
        return {name: pairs.filter(test_set=name) for name in plan.test_sets(language)}
    with tempfile.TemporaryDirectory(prefix="nsmt-") as folder:
        manifest, place = Manifest("", planner.fingerprint(ref), "", ""), Path(folder)
        job = Job(ref, {}, {}, None, manifest, place, place, lambda _: None, Watcher())
        own = {name: test_set_rows(plan, job, name) for name in plan.own_test_sets(language)}
    sizes = plan.study.splits.model_dump() | {"gender": 2 * plan.study.splits.gender}
    return {name: own.get(name, sizes.get(name, 0)) for name in plan.test_sets(language)}


def expected_requests(plan: StudyPlan, planner: Planner, pending: Sequence[Ref]) -> Iterator[str]:
    """A sentence for each system that would be asked, and one for the judge."""
    test_sets = cache(lambda language: _test_sets(plan, planner, language))
    of_judge = 0
    for ref in (ref for ref in pending if planner.graph.asset(ref).sends_requests):
        language, name = str(ref.language), str(planner.graph.asset(ref).experiment)
        if not ref.asset.endswith("/translations"):
            of_judge += sum(
                n if isinstance(n, int) else len(n) for n in test_sets(language).values()
            )
            continue
        system, backend = plan.study.systems[name], plan.outside_backend(name, language)
        drawn, count, is_exact = plan.drawn_test_sets(language), 0, True
        sources = []
        for test_set, rows in test_sets(language).items():
            if isinstance(rows, int):
                count, is_exact = count + rows, False
            elif system.annotate:
                count, is_exact = count + rows.height, False
            else:
                sources += sources_of(rows, system.lines_before, test_set in drawn)
        count += backend.requests(sources)
        amount = f"{'' if is_exact else 'at most '}{counted(count, 'request')}"
        yield f"{ref}: {amount} to {system.origin}."
    if of_judge and (judge := plan.study.judge):
        yield f"The judge: at most {counted(of_judge, 'request')} to {judge.model} at {judge.api}."
