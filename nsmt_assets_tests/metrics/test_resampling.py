import numpy as np
import polars as pl
import pytest
from sacrebleu.metrics import BLEU, CHRF
from scipy import stats

from nsmt_assets.metrics import aggregate, resampling, surface
from nsmt_assets.review.reviews import cohens_kappa


def system(correct):
    return pl.DataFrame({"correct": np.array(correct, dtype=float), "sites": np.ones(len(correct))})


def estimate(*runs, documents=None):
    units = resampling.units_of(documents or [None] * len(runs[0]))
    return next(
        e for e in aggregate.estimates(list(map(system, runs)), units) if e.metric == "correct"
    )


def test_a_share_s_interval_is_the_binomial_one():
    found = estimate([1] * 300 + [0] * 700)
    assert (found.value, found.n) == (0.3, 1000)
    assert [found.ci_low, found.ci_high] == pytest.approx(
        stats.binom.ppf([0.025, 0.975], 1000, 0.3) / 1000, abs=0.003
    )


def test_no_errors_in_few_sites_is_not_certainty():
    assert estimate([1] * 10).ci_low == pytest.approx(
        stats.binomtest(10, 10).proportion_ci(method="wilson").low
    )


def test_documents_widen_the_interval_when_their_sentences_go_together():
    outcomes, documents = [n // 10 % 2 for n in range(400)], [str(n // 10) for n in range(400)]
    widths = [
        e.ci_high - e.ci_low for e in (estimate(outcomes), estimate(outcomes, documents=documents))
    ]
    assert widths[1] / widths[0] == pytest.approx(10**0.5, rel=0.15)


def test_seeds_give_a_mean_and_a_spread():
    found = estimate([1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0])
    assert (found.value, found.spread, found.n) == (0.5, 0.25, 4)


@pytest.mark.parametrize(("metric", "whole"), [("correct", "sites"), ("it", "gender_sites")])
@pytest.mark.parametrize(("wins", "losses"), [(15, 5), (1, 0), (0, 0), (6, 0)])
def test_the_paired_test_agrees_with_the_exact_sign_test(wins, losses, metric, whole):
    names = {"correct": metric, "sites": whole}
    systems = {
        "a": [system([1] * wins + [0] * losses + [1] * 30).rename(names)],
        "b": [system([0] * wins + [1] * losses + [1] * 30).rename(names)],
    }
    units = resampling.units_of([None] * (wins + losses + 30))
    found = next(c for c in aggregate.compare(systems, [("a", "b")], units) if c.metric == metric)
    assert found.difference == pytest.approx((wins - losses) / (wins + losses + 30))
    assert found.p == pytest.approx(
        stats.binomtest(wins, wins + losses).pvalue if wins else 1, abs=0.006
    )


@pytest.mark.parametrize("she", [1, 2, 20])
def test_fewer_gendered_outputs_are_not_taken_for_another_share_of_she(she):
    def guesses(she, gendered):
        rows = np.arange(200)
        return pl.DataFrame({"ambiguous_she": rows < she, "gendered": rows < gendered}).cast(float)

    systems = {"a": [guesses(she, 130)], "b": [guesses(0, 160)]}
    found = aggregate.compare(systems, [("a", "b")], resampling.units_of([None] * 200))
    p = next(c.p for c in found if c.metric == "she_of_gendered")
    assert (p < 0.05) == (stats.fisher_exact([[she, 130 - she], [0, 160]]).pvalue < 0.05)


def test_holm_and_kappa_on_worked_examples():
    assert resampling.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert cohens_kappa(
        "y" * 25 + "n" * 25, "y" * 20 + "n" * 5 + "y" * 10 + "n" * 15
    ) == pytest.approx(0.4)
    assert cohens_kappa("yy", "yy") is None


@pytest.mark.parametrize(
    "output",
    ["", "x", "the cat", "cat the mat on sat", "a b c d e", "the cat sat on the mat today"],
)
def test_the_formulas_equal_sacrebleu_s_at_the_edges(output):
    columns, _ = surface.surface_statistics([output], [["the cat sat on the mat"]], lowercase=False)
    for name, formula, theirs in (("bleu", surface.bleu, BLEU()), ("chrf", surface.chrf, CHRF())):
        sums = np.array(
            [column[0] for key, column in columns.items() if key.startswith(f"{name}.")]
        )
        assert formula(sums) == pytest.approx(
            theirs.corpus_score([output], [["the cat sat on the mat"]]).score
        )


@pytest.mark.parametrize(("lines", "sites", "share"), [(2, 2, 0.5), (3, 4, 0.7), (10, 1, 0.9)])
def test_an_interval_of_few_lines_covers_the_true_share(lines, sites, share):
    random, units, covered = np.random.default_rng(0), resampling.units_of([None] * lines), 0
    for _ in range(300):
        right = random.binomial(sites, share, (lines, 1))
        ((_, low, high),) = resampling.share_intervals(right, np.full((lines, 1), sites), units)
        covered += low <= share <= high
    assert covered / 300 >= 0.9


def test_a_gap_that_each_line_agrees_on_is_not_certain():
    systems = {"a": [system([1, 1, 1])], "b": [system([0, 0, 0])]}
    found = aggregate.compare(systems, [("a", "b")], resampling.units_of([None] * 3))
    gap = next(c for c in found if c.metric == "correct")
    assert gap.ci_low < 0 < gap.ci_high == 1
