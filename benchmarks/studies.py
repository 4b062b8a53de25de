"""The scores of a study in this folder, read from its assets. A stale one is refused."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from nsmt_assets.metrics import aggregate
from nsmt_assets.metrics.resampling import Units, units_of
from nsmt_assets.pipeline.assets.checkpoints import checkpoint_key, prefix
from nsmt_assets.pipeline.assets.scores import counts_of, seeds_of, statistics_by_test_set
from nsmt_assets.pipeline.assets.seen import seen_by_any
from nsmt_assets.pipeline.opening import open_study, require
from nsmt_assets.pipeline.store.job import Built
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.results import database, wording
from nsmt_assets.results.formats import with_interval


class System(NamedTuple):
    language: str
    experiment: str
    architecture: str | None
    seed: int | None = None
    """None stands for all its seeds."""

    def __str__(self) -> str:
        return " ".join(map(str, filter(None, self)))


class Study:
    def __init__(self, name: str) -> None:
        self.plan, self.planner = open_study(str(Path(__file__).with_name(f"{name}.yaml")))

    def built(self, asset: str, language: str, architecture: str | None = None) -> Built:
        ref = Ref(asset, language, architecture)
        if (status := self.planner.status(ref)).state == "stale":
            raise SystemExit(f"{ref} is stale: {status.reason}. Run the study again.")
        return require(self.planner, ref, print)

    def rows(self, sql: str) -> list[tuple]:
        return database.query(self.plan.folder / database.FILE, sql)[1]

    def systems(self, language: str) -> list[System]:
        plan = self.plan
        models = [(e, a) for e in plan.study.experiments for a in plan.architectures_of(e)]
        outside = [(name, None) for name in plan.study.systems]
        return [System(language, *own) for own in [*models, *outside]]

    def checkpoint(self, system: System) -> dict[str, Any]:
        """Its row of the table `checkpoints`."""
        key = checkpoint_key(self.plan, system.experiment, system.seed or 1)
        return self.built(key, system.language, system.architecture).manifest.facts

    def runs(self, system: System, test_set: str) -> tuple[list[pl.DataFrame], Units]:
        """Each seed's statistics."""
        language, name, architecture, only = system
        runs = [
            self.built(f"{prefix(name, seed)}/sentence_scores", language, architecture)
            for seed in ([only] if only else seeds_of(self.plan, name))
        ]
        if seen_by_any(runs)[test_set].any():
            raise SystemExit(f"{name} was trained on sentences of {test_set}. Train it again.")
        found = [statistics_by_test_set(run)[test_set] for run in runs]
        return list(map(counts_of, found)), units_of(found[0]["doc"].to_list())

    def scores(self, system: System, test_set: str) -> dict[str, aggregate.Estimate]:
        found = aggregate.estimates(*self.runs(system, test_set))
        return {estimate.metric: estimate for estimate in found if not estimate.slice}

    def gaps(
        self, pairs: Sequence[tuple[System, System]], test_set: str
    ) -> dict[tuple[System, str], aggregate.Comparison[System]]:
        """By first system and metric. Holm's correction runs over these pairs."""
        runs = {system: self.runs(system, test_set) for pair in pairs for system in pair}
        statistics, units = {s: own for s, (own, _) in runs.items()}, runs[pairs[0][0]][1]
        return {(c.first, c.metric): c for c in aggregate.compare(statistics, pairs, units)}


def plain(found: aggregate.Estimate | None) -> str:
    return wording.figure(found.metric, found.value) if found else ""


def ranged(found: aggregate.Estimate | None) -> str:
    return with_interval(found.metric, found.value, found.ci_low, found.ci_high) if found else ""


def gap(found: aggregate.Comparison[System]) -> str:
    """In bold if it is significant."""
    middle, low, high = (
        "" if value is None else wording.number(found.metric, value, signed=True)
        for value in (found.difference, found.ci_low, found.ci_high)
    )
    return f"{f'**{middle}**' if found.p_holm < 0.05 else middle} [{low}, {high}]"
