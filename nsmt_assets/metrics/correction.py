"""`restored`, corrected by a person's verdicts on a sample of the lines.

This is prediction-powered inference with a tuned weight (Angelopoulos, Duchi and Zrnic 2023), for
a ratio and a stratified sample. The person's share on the sample is moved by as much as the
scorer shows that sample to be untypical.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple, TypeVar

import numpy as np

from nsmt_assets.metrics import resampling
from nsmt_assets.metrics.ranks import rank_ranges
from nsmt_assets.metrics.resampling import Units

CORRECTED = "restored_corrected"
FEWEST_LINES = 10
"""Judged lines with a site. Fewer say too little about the scorer's mistakes."""
_UNSEEN_MISTAKES = 0.5
"""A sample that happens to hold no mistake of the scorer's would claim that there are none. So
the variance allows for this many more in each stratum."""

_System = TypeVar("_System")


class Share(NamedTuple):
    value: float
    low: float
    high: float


class Stratum(NamedTuple):
    """Lines that were drawn with one chance."""

    size: float
    """How many of the test set's lines it stands for."""
    rows: np.ndarray
    """The places of those that were judged."""


@dataclass(frozen=True, kw_only=True)
class Estimate:
    share: Share
    deviations: np.ndarray
    """[2, lines]: each line's part in the error, from the choice of the sample and from that of
    the test set. Two systems' can be subtracted, which pairs them."""
    allowance: float
    """Further variance in a test: for the mistakes that the sample missed, and one site's worth,
    since a system that is always right or always wrong shows none."""


def _with_interval(share: float, variance: float, most_trials: float) -> Share:
    """Wilson's interval, for as many independent trials as would have that variance."""
    share = min(max(share, 0.0), 1.0)
    # Near 0 and 1, the variance is that of a share which lies a standard error further in.
    margin = min(math.sqrt(variance), 0.5)
    inner = min(max(share, margin), 1 - margin)
    trials = min(inner * (1 - inner) / variance, most_trials) if variance else most_trials
    return Share(share, *resampling.wilson_interval(share, trials))


def weighted_share(parts: np.ndarray, wholes: np.ndarray, weights: np.ndarray) -> Share | None:
    """The share over a sample of lines, each of which stands for as many as its weight."""
    if not (total := weights @ wholes):
        return None
    share = float(weights @ parts / total)
    variance = float(np.square(weights * (parts - share * wholes) / total).sum())
    trials = wholes.sum() if variance else np.count_nonzero(wholes)
    return _with_interval(share, variance, float(trials))


def _residuals(counts: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The share of sites that are faults, and how much each line moves it."""
    faults, sites = weights @ counts
    return faults / sites, (counts[:, 0] - faults / sites * counts[:, 1]) / sites


def _design_effect(scored: np.ndarray, units: Units) -> float:
    """By how much the lines of a document go together, as far as the scorer can tell."""
    by_line = _residuals(scored, np.ones(len(scored)))[1]
    alone, together = np.square(by_line).sum(), np.square(units.sums(by_line[:, None])).sum()
    return max(float(together / alone), 1.0) if alone else 1.0


def _spread(residuals: np.ndarray, strata: list[Stratum]) -> np.ndarray:
    """Their squares sum to the variance of a total that is estimated from these strata."""
    found = np.zeros(len(residuals))
    for size, rows in strata:
        weight = max(size / len(rows), 1.0)
        scale = math.sqrt(weight * (weight - 1) * len(rows) / max(len(rows) - 1, 1))
        found[rows] = scale * (residuals[rows] - residuals[rows].mean())
    return found


def corrected(
    scored: np.ndarray,
    judged: np.ndarray,
    strata: list[Stratum],
    units: Units,
    uses_scorer: bool = True,
) -> Estimate | None:
    """`scored` and `judged` are [lines, 2]: faults and sites, by the scorer and by the person.

    The interval covers the choice of the test set, as every interval does, and that of the sample.
    """
    weights = np.zeros(len(scored))
    for size, rows in strata:
        weights[rows] = size / len(rows)
    if np.count_nonzero(weights * judged[:, 1]) < FEWEST_LINES or not weights @ scored[:, 1]:
        return None
    faults, of_person = _residuals(judged, weights)
    predicted, of_scorer = _residuals(scored, weights)
    person, scorer = _spread(of_person, strata), _spread(of_scorer, strata)
    trust = 0.0
    if uses_scorer and scorer.any():
        trust = float(np.clip(person @ scorer / (scorer @ scorer), 0, 1))
    faults += trust * (scored[:, 0].sum() / scored[:, 1].sum() - predicted)
    of_text = np.sqrt(weights * _design_effect(scored, units)) * of_person
    deviations, sites = np.stack([person - trust * scorer, of_text]), float(weights @ judged[:, 1])
    unjudged = (max(size / len(rows) - 1, 0) / sites for size, rows in strata)
    allowance = _UNSEEN_MISTAKES * sum(one_line**2 for one_line in unjudged)
    variance = float(np.square(deviations).sum()) + allowance
    return Estimate(
        share=_with_interval(1 - float(faults), variance, sites),
        deviations=deviations,
        allowance=allowance + 1 / sites**2,
    )


def _p(first: Estimate, second: Estimate) -> float:
    variance = np.square(first.deviations - second.deviations).sum()
    error = math.sqrt(variance + first.allowance + second.allowance)
    gap = abs(first.share.value - second.share.value)
    return math.erfc(gap / error / math.sqrt(2))


def ranks(estimates: Mapping[_System, Estimate]) -> dict[_System, tuple[int, int]]:
    """The places that paired tests of the corrected scores allow, with Holm's correction."""
    pairs = list(combinations(estimates, 2))
    p_values = resampling.holm([_p(estimates[a], estimates[b]) for a, b in pairs])
    tests = [
        (a, b, estimates[a].share.value - estimates[b].share.value, p)
        for (a, b), p in zip(pairs, p_values, strict=True)
    ]
    return rank_ranges(list(estimates), tests)
