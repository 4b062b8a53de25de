import pytest

from nsmt_assets.pipeline.store.wording import change

NAMES = [f"system number {number}" for number in range(50)]
LEAD = "Translate this line into English, and reply with the translation "


@pytest.mark.parametrize(
    ("then", "now", "expected"),
    [
        (4, 5, "x changed from 4 to 5"),
        (NAMES, [*NAMES, "vendor"], "x gained vendor"),
        (NAMES, NAMES[1:], "x lost system number 0"),
        (
            {"a": {"b": 1}, "c": 1},
            {"a": {"b": 2}, "c": 2},
            "x.a.b changed from 1 to 2 (and 1 more)",
        ),
        (
            f"{LEAD}alone.",
            f"{LEAD}and\nnotes.",
            "x changed from …nslation alone. to …nslation and notes.",
        ),
    ],
)
def test_a_change_is_one_short_line_that_shows_what_differs(then, now, expected):
    assert change("x", then, now) == expected
