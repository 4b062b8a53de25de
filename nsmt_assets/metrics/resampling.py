"""Intervals and paired tests, over statistics that add up from sentence to sentence."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

TEST_VERSION = 3
"""Raise it when a change here or in `aggregate.compare` changes a p or an interval."""
RESAMPLES = 2_000
TRIALS = 10_000
FEWEST_DOCUMENTS = 20

_SEED = 12345
_CELLS_AT_ONCE = 4_000_000
_Z = 1.959964

Formula = Callable[[np.ndarray], np.ndarray]
"""From summed statistics (..., k) to the score (...); NaN where it is undefined."""
Interval = tuple[float | None, float | None]
Scale = tuple[float, float]
"""The least and the most that a score can be."""


@dataclass(frozen=True)
class Units:
    """What is resampled: each sentence's unit, numbered from zero."""

    name: str
    of_sentence: np.ndarray

    def sums(self, statistics: np.ndarray) -> np.ndarray:
        """(sentences, k) -> (units, k)."""
        summed = np.zeros((self.of_sentence.max(initial=-1) + 1, statistics.shape[1]))
        np.add.at(summed, self.of_sentence, statistics)
        return summed


def units_of(documents: Sequence[str | None]) -> Units:
    """Documents where they are known and many enough to resample, else sentences."""
    if len(set(documents) - {None}) < FEWEST_DOCUMENTS:
        return Units("sentence", np.arange(len(documents)))
    numbers: dict[object, int] = {}
    keys = (row if document is None else document for row, document in enumerate(documents))
    return Units("document", np.array([numbers.setdefault(key, len(numbers)) for key in keys]))


def _chunks(total: int, units: int) -> Iterator[int]:
    size = max(_CELLS_AT_ONCE // max(units, 1), 1)
    return (min(size, total - start) for start in range(0, total, size))


def bootstrap(by_unit: np.ndarray) -> np.ndarray:
    """(units, k) -> the sums of each resample (RESAMPLES, k). The draws depend only on `units`."""
    random, units = np.random.default_rng(_SEED), len(by_unit)
    sums = []
    for rows in _chunks(RESAMPLES, units):
        drawn = random.integers(units, size=(rows, units)) + np.arange(rows)[:, None] * units
        weights = np.bincount(drawn.ravel(), minlength=rows * units).reshape(rows, units)
        sums.append(weights.astype(float) @ by_unit)
    return np.concatenate(sums)


def percentile_interval(resampled: np.ndarray, units: int, scale: Scale | None) -> Interval:
    """The middle 95% of the resamples, of a score that lies on this scale.

    Resamples that all agree would claim certainty. The interval then allows for the units that a
    sample of this size may have missed, at either end of the scale. With no scale there is none.
    """
    defined = resampled[~np.isnan(resampled)]
    if units < 2 or not len(defined):
        return None, None
    low, high = map(float, np.percentile(defined, [2.5, 97.5]))
    if not math.isclose(low, high, abs_tol=1e-9):
        return low, high
    if scale is None:
        return None, None
    missed = wilson_interval(0, units)[1]
    return low + missed * min(scale[0] - low, 0), high + missed * max(scale[1] - high, 0)


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    """Wilson's (1927) 95% interval of a share of so many independent trials."""
    weight = _Z**2 / count
    middle = (share + weight / 2) / (1 + weight)
    half = math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return 0.0 if share == 0 else middle - half, 1.0 if share == 1 else middle + half


def share_interval(share: float, resampled: np.ndarray, units: int, count: float) -> Interval:
    """Of a share of `count` things in so many units: the bootstrap's, but at least Wilson's.

    Few units, or units that happen to be alike, vary too little between resamples. At 0 or 1
    nothing shows how far a unit's things go together, so each unit counts as one trial.
    """
    low, high = wilson_interval(share, units if share in (0, 1) else count)
    resampled_low, resampled_high = percentile_interval(resampled, units, None)
    if resampled_low is None or resampled_high is None:
        return low, high
    return min(low, resampled_low), max(high, resampled_high)


def ratio(sums: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore", divide="ignore"):
        return sums[..., 0] / sums[..., 1]


def share_intervals(
    parts: ArrayLike, wholes: ArrayLike, units: Units
) -> list[tuple[float | None, ...]]:
    """For each column of (sentences, shares): the share, and its interval."""
    by_unit = units.sums(np.concatenate([parts, wholes], axis=1, dtype=float))
    resampled, count = bootstrap(by_unit), by_unit.shape[1] // 2
    found: list[tuple[float | None, ...]] = []
    for columns in ([column, column + count] for column in range(count)):
        sums, informative = by_unit[:, columns].sum(0), np.count_nonzero(by_unit[:, columns[1]])
        if not informative:
            found.append((None, None, None))
            continue
        share, shares = float(ratio(sums)), ratio(resampled[:, columns])
        found.append((share, *share_interval(share, shares, int(informative), float(sums[1]))))
    return found


def trials_for(pairs: int) -> int:
    """No p is below 1 / trials, and Holm multiplies it by `pairs`; that must stay under 0.05."""
    return max(TRIALS, 40 * pairs)


def swapped_sums(by_unit: np.ndarray, trials: int = TRIALS) -> np.ndarray:
    """(units, k) -> for each trial the sums over a random half of the units (trials, k)."""
    random, units = np.random.default_rng(_SEED), len(by_unit)
    return np.concatenate(
        [
            (random.random((rows, units)) < 0.5).astype(float) @ by_unit
            for rows in _chunks(trials, units)
        ]
    )


def randomisation_p(
    formula: Formula, first: tuple[np.ndarray, np.ndarray], second: tuple[np.ndarray, np.ndarray]
) -> float:
    """Two-sided approximate randomisation (Riezler and Maxwell 2005).

    Each system comes as its total sums and its `swapped_sums`; a trial exchanges those halves.
    """
    (total_a, half_a), (total_b, half_b) = first, second
    seen = abs(formula(total_a) - formula(total_b))
    by_chance = np.abs(formula(total_a - half_a + half_b) - formula(total_b - half_b + half_a))
    # An undefined trial counts against significance.
    return float((np.count_nonzero(~(by_chance < seen - 1e-9)) + 1) / (len(by_chance) + 1))


def bootstrap_p(gap: float, resampled: np.ndarray) -> float:
    """Two-sided, from the gap in standard errors."""
    defined = resampled[~np.isnan(resampled)]
    if not len(defined) or not gap:
        return 1.0
    error = float(defined.std())
    return math.erfc(abs(gap) / error / math.sqrt(2)) if error else 0.0


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) step-down correction."""
    order = np.argsort(p_values)
    scaled = np.array(p_values, dtype=float)[order] * np.arange(len(order), 0, -1)
    corrected = np.empty(len(order))
    corrected[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return corrected.tolist()
