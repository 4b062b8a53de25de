import polars as pl
import pytest

from nsmt_assets import NsmtError
from nsmt_assets.metrics import aggregate, plugins, resampling

TEXTS = ["a", "b\tc"], ["one", "two three"], ["x y z", "x y z w"]


@pytest.mark.parametrize(
    ("command", "scores"),
    [
        ("awk '{print NF}' {hyp}", [1, 2]),
        ("awk '{print NF}' {ref}", [3, 4]),
        ("awk -F '\t' '{print NF + length($2)}'", [6, 12]),
        (
            r"printf 'h\tSegment 0\tscore: 0.5\nh\tSegment 1\tscore: -1\nh\tscore: -0.25\n'",
            [0.5, -1],
        ),
    ],
)
def test_a_command_reads_files_or_standard_input(command, scores):
    assert plugins.line_scores(command, *TEXTS) == scores


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("echo 1", "1 scores for 2 lines"),
        (r"printf '1\nnan\n'", "printed 'nan' on line 2"),
        ("cat {hyp}", "printed 'one' on line 1"),
        ("cat {ref}", "there is no reference"),
    ],
)
def test_anything_but_a_number_a_line_is_refused(command, message):
    with pytest.raises(NsmtError, match=message):
        plugins.line_scores(command, *TEXTS[:2], None)


@pytest.mark.parametrize("name", ["bleu", "rank", "a@b", ""])
def test_a_name_cannot_hide_another_result(name):
    with pytest.raises(NsmtError):
        plugins.check_name(name)


def test_it_is_the_mean_over_sentences_whole_and_by_domain():
    statistics = plugins.with_plugins(pl.DataFrame({"sentences": [1.0] * 4}), {"m": [1, 2, 6, 7]})
    sliced = aggregate.with_domains(statistics, ["a@b", "a@b", "c", None])
    found = aggregate.estimates([sliced], resampling.units_of([None] * 4))
    assert {(e.metric, e.slice): (e.value, e.n) for e in found} == {
        ("m", None): (4, 4),
        ("m", "domain=a@b"): (1.5, 2),
        ("m", "domain=c"): (6, 1),
    }


def test_the_limit_of_domains():
    assert len(aggregate.domain_names([f"d{number}" for number in range(100)])) == 100
    with pytest.raises(NsmtError, match="101 domains"):
        aggregate.domain_names([f"d{number}" for number in range(101)])
