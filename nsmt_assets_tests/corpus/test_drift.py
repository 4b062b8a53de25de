import random

import pytest

from nsmt_assets.corpus.drift import drifting_lines
from nsmt_assets.corpus.read import pairs_frame
from nsmt_assets.starter import generate


def drifting(foreign, english):
    texts = {"foreign": foreign, "english": english}
    return drifting_lines(pairs_frame(range(1, len(foreign) + 1), texts))


@pytest.mark.parametrize("language", ["it", "fi"])
@pytest.mark.parametrize("slip", [1, 2])
def test_slips_that_cancel_are_found_among_short_sentences(language, slip):
    foreign, english = map(list, generate.corpus(language, 200).select("foreign", "english"))
    assert drifting(foreign, english) == []

    def slipped(lines):
        return [*lines[:30], *lines[30 + slip : 80], *["Oh."] * slip, *lines[80:]]

    assert drifting(foreign, slipped(english)) == [pytest.approx(31, abs=5)]
    assert drifting(slipped(foreign), english) == [pytest.approx(31, abs=5)]


def test_a_large_slip_is_found_among_long_sentences():
    draw = random.Random(1)
    lines = ["x" * draw.randint(10, 300) for _ in range(300)]
    slipped = [*lines[:100], *lines[110:170], *lines[100:110], *lines[170:]]
    assert drifting(lines, slipped) == [pytest.approx(101, abs=5)]


def test_outputs_that_fit_no_source_are_no_slip():
    foreign = generate.corpus("it", 300)["foreign"]
    assert drifting(foreign, ["I do not know."] * 300) == []
