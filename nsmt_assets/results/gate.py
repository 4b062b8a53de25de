"""Whether a system's `restored` is high enough, and no worse than a baseline's."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from nsmt_assets.metrics.verdicts import RESTORED
from nsmt_assets.phrases import counted
from nsmt_assets.results.board import Gap
from nsmt_assets.results.errors import as_lines, errors_in
from nsmt_assets.results.wording import p_value

Verdicts = Sequence[Mapping[str, Any]]
"""One system's on one test set, as `errors_in` takes them."""


class Finding(NamedTuple):
    passed: bool
    text: str
    lines: Sequence[str] = ()
    """The errors to read, if it failed."""


def _percent(share: float, other: float) -> str:
    """With enough digits to tell it from the other."""
    digits = next((n for n in range(1, 6) if round(100 * share, n) != round(100 * other, n)), 1)
    return f"{share:.{digits}%}"


def at_least(name: str, restored: float, least: float, verdicts: Verdicts) -> Finding:
    # Rounded, since a mean of shares that all equal the threshold may lie a bit under it.
    passed = round(restored - least, 12) >= 0
    text = (
        f"{name} restores {_percent(restored, least)} of the dropped subjects, which is "
        f"{'not under' if passed else 'under'} {100 * least:g}%."
    )
    return Finding(passed, text, () if passed else as_lines(errors_in(verdicts)))


def no_worse(
    name: str, baseline: str, gap: Gap, verdicts: Verdicts, baseline_verdicts: Verdicts
) -> Finding:
    """`gap` is the system's `restored` minus the baseline's."""
    text = (
        f"{name} restores {abs(100 * gap.value):.1f} points {'less' if gap.value < 0 else 'more'} "
        f"than {baseline}, which is {'' if gap.is_shown else 'not '}significant ({p_value(gap.p)})."
    )
    if not (gap.is_shown and gap.value < 0):
        return Finding(True, text)
    good = [row for row in baseline_verdicts if row["verdict"] in RESTORED]
    places = {(row["line"], row["verb_start"]) for row in good}
    broke = errors_in(row for row in verdicts if (row["line"], row["verb_start"]) in places)
    lines = as_lines(broke, {row["line"]: row["output"] for row in good})
    return Finding(False, f"{text} It broke {counted(len(broke), 'subject')}.", lines)
