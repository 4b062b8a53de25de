import numpy as np
import pytest

from nsmt_assets.metrics import correction, resampling
from nsmt_assets.metrics.correction import Stratum


def counts(faults, sites=1):
    return np.column_stack([faults, np.broadcast_to(sites, len(faults))]).astype(float)


def alone(lines):
    return resampling.units_of([None] * lines)


def test_with_one_site_a_line_it_is_the_regression_estimator():
    draw = np.random.default_rng(1)
    truth = draw.random(1000) < 0.3
    scorer = truth ^ (draw.random(1000) < 0.1)
    rows = np.arange(200)
    found = correction.corrected(counts(scorer), counts(truth), [Stratum(1000, rows)], alone(1000))
    slope, intercept = np.polyfit(scorer[rows], truth[rows], 1)
    assert found.share.value == pytest.approx(1 - intercept - slope * scorer.mean())
    # The variance of a regression estimator under two phases of sampling.
    residual = np.var(truth[rows] - slope * scorer[rows], ddof=1)
    variance = truth[rows].var() / 1000 + residual * (1 / 200 - 1 / 1000)
    assert np.square(found.deviations).sum() == pytest.approx(variance)


def test_a_sheet_of_every_line_gives_the_person_s_share_and_wilson_s_interval():
    truth, everything = np.arange(100) < 20, [Stratum(100, np.arange(100))]
    found = correction.corrected(counts(~truth), counts(truth), everything, alone(100))
    assert found.share == pytest.approx((0.8, 0.7112, 0.8666), abs=1e-4)


@pytest.mark.parametrize(("rate", "size"), [(0.25, 100), (0.03, 60)])
def test_it_covers_the_truth_where_the_scorer_alone_does_not(rate, size):
    """The scorer misses a third of the errors, invents some, and misses a tenth of the sites."""
    covered, scorer_covered, narrowing = [], [], []
    for trial in range(300):
        draw = np.random.default_rng(trial)
        is_site, is_fault = draw.random(1500) < 0.5, draw.random(1500) < rate
        is_found = is_site & (draw.random(1500) < 0.9)
        is_reported = np.where(is_fault, draw.random(1500) < 0.67, draw.random(1500) < 0.01)
        scored, judged = (
            counts(is_found & is_reported, is_found),
            counts(is_site & is_fault, is_site),
        )
        strata = [
            Stratum(own.sum(), np.flatnonzero(own)[:count])
            for own, count in ((is_found, size * 4 // 5), (~is_found, size // 5))
        ]
        ours, sheet = (
            correction.corrected(scored, judged, strata, alone(1500), uses).share
            for uses in (True, False)
        )
        low, high = resampling.wilson_interval(1 - scored[:, 0].sum() / is_found.sum(), 675)
        covered.append(ours.low <= 1 - rate <= ours.high)
        scorer_covered.append(low <= 1 - rate <= high)
        narrowing.append((ours.high - ours.low) / (sheet.high - sheet.low))
    assert np.mean(covered) >= 0.93 and np.mean(narrowing) < 1
    assert rate < 0.1 or np.mean(scorer_covered) < 0.1


def test_ranks_follow_paired_tests():
    draw, strata = np.random.default_rng(2), [Stratum(2000, np.arange(400))]
    hard = draw.random(2000)
    faults = {"a": hard < 0.3, "b": hard < 0.302, "c": hard < 0.36}
    found = {
        n: correction.corrected(counts(f), counts(f), strata, alone(2000))
        for n, f in faults.items()
    }
    assert correction.ranks(found) == {"a": (1, 2), "b": (1, 2), "c": (3, 3)}


def test_a_system_that_is_always_right_beats_one_that_never_is():
    found = {
        name: correction.corrected(own, own, [Stratum(30, np.arange(30))], alone(30))
        for name, own in (("right", counts([0] * 30)), ("wrong", counts([1] * 30)))
    }
    assert correction.ranks(found) == {"right": (1, 1), "wrong": (2, 2)}
