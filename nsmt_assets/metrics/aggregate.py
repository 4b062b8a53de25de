"""From per-sentence statistics to scores with intervals, and to paired tests between systems."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np
import polars as pl

from nsmt_assets.errors import NsmtError
from nsmt_assets.metrics import plugins, resampling, slices
from nsmt_assets.metrics.registry import METRICS, Metric
from nsmt_assets.metrics.resampling import Units

MOST_DOMAINS = 100

_System = TypeVar("_System")


@dataclass(frozen=True)
class Estimate:
    metric: str
    slice: str | None
    value: float
    ci_low: float | None
    ci_high: float | None
    n: int
    spread: float | None
    """The sample standard deviation over seeds."""


@dataclass(frozen=True)
class Comparison(Generic[_System]):
    metric: str
    first: _System
    second: _System
    difference: float
    ci_low: float | None
    ci_high: float | None
    p: float
    p_holm: float


class _Sums:
    """One system's statistics by unit, for each of its seeds, with their resamples."""

    def __init__(self, runs: Sequence[pl.DataFrame], units: Units, sliced: bool) -> None:
        self.names = sorted(
            {name for run in runs for name in run.columns if sliced or slices.is_whole(name)}
        )
        # The last column is zero, for a statistic that no sentence has.
        filled = [
            [
                run[name].fill_null(0) if name in run.columns else np.zeros(run.height)
                for name in [*self.names, ""]
            ]
            for run in runs
        ]
        self.by_unit = np.stack([units.sums(np.column_stack(columns)) for columns in filled])
        self.totals = self.by_unit.sum(axis=1)
        self.resampled = np.stack([resampling.bootstrap(by_unit) for by_unit in self.by_unit])

    def places(self, statistics: Iterable[str], part: str | None = None) -> list[int]:
        wanted = (slices.column(statistic, part) for statistic in statistics)
        return [self.names.index(name) if name in self.names else -1 for name in wanted]

    def informative(self, metric: Metric, part: str | None = None) -> int:
        """How many units hold anything that the metric judges, in the seed that has fewest."""
        if metric.needs and slices.column(metric.needs, part) not in self.names:
            return 0
        return int(
            np.count_nonzero(self.by_unit[:, :, self.places([metric.count], part)[0]], axis=1).min()
        )

    def values(self, metric: Metric, part: str | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Each seed's score, and the mean over seeds in each resample."""
        places = self.places(metric.columns, part)
        return metric.formula(self.totals[:, places]), metric.formula(
            self.resampled[:, :, places]
        ).mean(axis=0)


def domain_names(domains: Sequence[str | None]) -> list[str]:
    names = sorted({name for name in domains if name})
    if len(names) > MOST_DOMAINS:
        raise NsmtError(
            f"There are {len(names):,} domains, and the most is {MOST_DOMAINS}. Name kinds of "
            "text, such as news, and not documents."
        )
    return names


def with_domains(statistics: pl.DataFrame, domains: Sequence[str | None]) -> pl.DataFrame:
    """With the columns from which `estimates` gives the slices "domain=news" and the like."""
    of_sentence = pl.Series(domains, dtype=pl.String)
    return statistics.with_columns(
        (statistics[column] * of_sentence.eq_missing(name)).alias(
            slices.column(column, slices.Facet.DOMAIN.at(name))
        )
        for name in domain_names(domains)
        for column in statistics.columns
        if slices.is_whole(column)
    )


def estimates(runs: Sequence[pl.DataFrame], units: Units) -> list[Estimate]:
    """Every metric that has something to judge, whole and by slice, as the mean over seeds."""
    sums, found = _Sums(runs, units, sliced=True), []
    for name, metric in (METRICS | plugins.metrics_in(sums.names)).items():
        for column, part in map(slices.statistic_and_slice, sums.names):
            if column != metric.count or not (informative := sums.informative(metric, part)):
                continue
            by_seed, resampled = sums.values(metric, part)
            if np.isnan(value := float(by_seed.mean())):
                continue
            counts = sums.totals[:, sums.places([column], part)[0]]
            if metric.is_share:
                trials = float(counts.sum())
                interval = resampling.share_interval(value, resampled, informative, trials)
            else:
                interval = resampling.percentile_interval(resampled, informative, metric.scale)
            count = round(float(counts.mean()))
            spread = float(by_seed.std(ddof=1)) if len(runs) > 1 else None
            found.append(Estimate(name, part, value, *interval, count, spread))
    return found


def compare(
    systems: Mapping[_System, Sequence[pl.DataFrame]],
    pairs: Sequence[tuple[_System, _System]],
    units: Units,
) -> list[Comparison[_System]]:
    """First minus second. Holm's correction runs over the pairs, for each metric apart."""
    sums = {
        system: _Sums(systems[system], units, sliced=False)
        for system in {s for pair in pairs for s in pair}
    }
    trials = resampling.trials_for(len(pairs))
    pooled = {
        s: (own.totals.mean(axis=0), resampling.swapped_sums(own.by_unit.mean(axis=0), trials))
        for s, own in sums.items()
    }
    found: list[Comparison[_System]] = []
    columns = sorted({name for own in sums.values() for name in own.names})
    for name, metric in (METRICS | plugins.metrics_in(columns)).items():
        if not metric.compared:
            continue
        family = []
        for pair in pairs:
            if not (informative := min(sums[system].informative(metric) for system in pair)):
                continue
            (value_a, resampled_a), (value_b, resampled_b) = (
                sums[system].values(metric) for system in pair
            )
            first, second = (
                tuple(part[..., sums[s].places(metric.columns)] for part in pooled[s]) for s in pair
            )
            p = resampling.randomisation_p(
                metric.formula, (first[0], first[1]), (second[0], second[1])
            )
            gap, resampled = float(value_a.mean() - value_b.mean()), resampled_a - resampled_b
            if metric.own_whole:
                # Randomisation alone takes unequal denominators for unequal shares.
                p = max(p, resampling.bootstrap_p(gap, resampled))
            widest = metric.scale and (-metric.scale[1], metric.scale[1])
            interval = resampling.percentile_interval(resampled, informative, widest)
            family.append(Comparison(name, *pair, gap, *interval, p, p))
        corrected = resampling.holm([comparison.p for comparison in family])
        found += [
            replace(comparison, p_holm=p) for comparison, p in zip(family, corrected, strict=True)
        ]
    return found
