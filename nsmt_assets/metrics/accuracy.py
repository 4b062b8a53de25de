"""How far the learned judge was measured to agree with labels, and where that is too little."""

import csv
from functools import cache
from typing import NamedTuple

from nsmt_assets.locations import BUNDLED
from nsmt_assets.subjects.languages.registry import has_rules

LEAST_AGREEMENT = 0.4
"""Below this, `restored` could say more of the judge than of a system."""
_FEWEST_ERRORS = 15
"""Labelled ones, for a measurement to say anything."""


class Measured(NamedTuple):
    value: float
    low: float
    high: float
    n: int


@cache
def _rows() -> list[dict[str, str]]:
    with (BUNDLED / "judge" / "accuracy.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def is_validated(language: str) -> bool:
    """Tell whether the scorer's accuracy has been measured in this language."""
    return any(row["language"] == language for row in _rows())


def why_unvalidated(language: str) -> str:
    if has_rules(language):
        return f"The rules for '{language}' are unvalidated: their accuracy has not been measured."
    return f"'{language}' has no rules of its own. The generic rule is unvalidated."


def measured(language: str, has_reference: bool) -> tuple[str, dict[str, Measured]]:
    """Whose outputs were labelled, and each measure on them. Real systems' are the hardest test."""
    judge = "reference" if has_reference else "source"
    for outputs in ("real", "written"):
        found = {
            row["measure"]: Measured(
                float(row["value"]), float(row["ci_low"]), float(row["ci_high"]), int(row["n"])
            )
            for row in _rows()
            if (row["language"], row["judge"], row["outputs"]) == (language, judge, outputs)
        }
        if found and found["found"].n >= _FEWEST_ERRORS:
            return outputs, found
    return "", {}


def why_withheld(language: str, has_reference: bool) -> str | None:
    """Why no `restored` and no rank are given, if they are not."""
    agreement = measured(language, has_reference)[1].get("agreement")
    if has_reference or not agreement or agreement.value >= LEAST_AGREEMENT:
        return None
    return (
        "There is no `restored` and no rank: without a reference, the judge agrees too little with "
        f"labels in this language ({agreement.value:.2f}, where at least "
        f"{LEAST_AGREEMENT} is needed). Give a reference, or let a language model judge."
    )
