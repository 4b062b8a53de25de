"""Assets over all systems. Each uses the inputs that exist, so one failure does not stop it."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations

import polars as pl

from nsmt_assets.metrics import aggregate, resampling
from nsmt_assets.pipeline.assets.scores import counts_of, sites_version, statistics_by_test_set
from nsmt_assets.pipeline.assets.seen import seen_by_any
from nsmt_assets.pipeline.assets.writing import write_rows
from nsmt_assets.pipeline.store.graph import Asset, Recipe
from nsmt_assets.pipeline.store.job import Built, Job
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.results.tables.scores import Comparison

REPORT = "report.html"

SystemKey = tuple[str, str | None]
"""An experiment and an architecture, or an outside system and None."""


def named(refs: Iterable[Ref]) -> dict[str, Ref]:
    return {str(ref): ref for ref in refs}


def scores_by_system(assets: list[Asset], language: str | None) -> dict[SystemKey, list[Ref]]:
    systems: dict[SystemKey, list[Ref]] = {}
    for asset in assets:
        if not asset.key.endswith("/sentence_scores"):
            continue
        for ref in asset.refs:
            if ref.language == language:
                systems.setdefault((str(asset.experiment), ref.architecture), []).append(ref)
    return systems


def _are_compared(a: SystemKey, b: SystemKey) -> bool:
    """Models that differ in one thing only, and an outside system against all."""
    return a[0] == b[0] or a[1] == b[1] or None in (a[1], b[1])


def paired_tests(
    statistics: dict[SystemKey, list[pl.DataFrame]],
    seen: dict[SystemKey, pl.Series],
    wanted: Iterable[tuple[SystemKey, SystemKey]],
) -> list[tuple[aggregate.Comparison[SystemKey], int]]:
    """Of one test set: each test, on the sentences that neither side saw, and how many they saw."""
    alike: dict[tuple[bool, ...], list[tuple[SystemKey, SystemKey]]] = {}
    for a, b in wanted:
        if not (either := seen[a] | seen[b]).all():
            alike.setdefault(tuple(either), []).append((a, b))
    found = []
    for flags, pairs in alike.items():
        unseen = {
            system: [run.filter(~pl.Series(flags)) for run in statistics[system]]
            for system in {system for pair in pairs for system in pair}
        }
        units = resampling.units_of(unseen[pairs[0][0]][0]["doc"].to_list())
        counts = {system: list(map(counts_of, runs)) for system, runs in unseen.items()}
        found += [(test, sum(flags)) for test in aggregate.compare(counts, pairs, units)]
    # The correction runs over all the pairs of a metric, whichever sentences each was tested on.
    corrected = []
    for metric in dict.fromkeys(test.metric for test, _ in found):
        family = [(test, count) for test, count in found if test.metric == metric]
        holm = resampling.holm([test.p for test, _ in family])
        corrected += [
            (replace(test, p_holm=p), count) for (test, count), p in zip(family, holm, strict=True)
        ]
    return corrected


def _compared(
    runs: dict[SystemKey, list[Built]], language: str, direction: str
) -> list[Comparison]:
    newest = max(
        (run for own in runs.values() for run in own),
        key=lambda run: run.manifest.built_at,
        default=None,
    )
    # A system that was scored on an earlier test set has nothing to be paired with.
    statistics = {
        system: [statistics_by_test_set(run) for run in own]
        for system, own in runs.items()
        if newest and all(sites_version(run) == sites_version(newest) for run in own)
    }
    seen = {system: seen_by_any(runs[system]) for system in statistics}
    rows = []
    for test_set in dict.fromkeys(name for own in statistics.values() for name in own[0]):
        present = [system for system, own in statistics.items() if test_set in own[0]]
        for found, left_out in paired_tests(
            {system: [run[test_set] for run in statistics[system]] for system in present},
            {system: seen[system][test_set] for system in present},
            [(b, a) for a, b in combinations(present, 2) if _are_compared(a, b)],
        ):
            rows.append(
                Comparison(
                    language=language,
                    direction=direction,
                    test_set=test_set,
                    metric=found.metric,
                    experiment=found.first[0],
                    architecture=found.first[1],
                    other_experiment=found.second[0],
                    other_architecture=found.second[1],
                    difference=found.difference,
                    ci_low=found.ci_low,
                    ci_high=found.ci_high,
                    p=found.p,
                    p_holm=found.p_holm,
                    in_training=left_out,
                )
            )
    return rows


def comparisons(plan: StudyPlan, assets: list[Asset]) -> Asset:
    def build(job: Job) -> None:
        runs: dict[str, dict[SystemKey, list[Built]]] = {}
        for system, refs in scores_by_system(assets, job.language).items():
            if all(str(ref) in job.inputs for ref in refs):
                own = runs.setdefault(plan.direction(system[0], job.language), {})
                own[system] = [job.inputs[str(ref)] for ref in refs]
        rows = [
            row
            for direction, own in runs.items()
            for row in _compared(own, job.language, direction)
        ]
        write_rows(job, Comparison, rows)

    def recipe(ref: Ref) -> Recipe:
        refs = (r for own in scores_by_system(assets, ref.language).values() for r in own)
        settings = {"trials": resampling.TRIALS, "test": resampling.TEST_VERSION}
        return Recipe(build, named(refs), settings)

    description = "One row per test set, metric and pair of systems: a paired test, Holm-corrected."
    return Asset(
        "comparisons",
        description,
        "results",
        "polars",
        recipe,
        plan.languages,
        version=2,
        summarises=True,
    )
