"""Pairing clauses across sentences, in whatever order they stand."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from nsmt_assets.subjects.english import EnglishClause

_Left = TypeVar("_Left")
_Right = TypeVar("_Right")


def best_pairs(
    left: Sequence[_Left], right: Sequence[_Right], likeness: Callable[[_Left, _Right], float]
) -> list[int | None]:
    """For each left item its partner's index, so that the likenesses sum highest.

    Items whose likeness is not above zero stay single.
    """
    from scipy.optimize import linear_sum_assignment

    partners: list[int | None] = [None] * len(left)
    if left and right:
        scores = np.array([[max(likeness(a, b), 0.0) for b in right] for a in left])
        for row, column in zip(*linear_sum_assignment(scores, maximize=True), strict=True):
            if scores[row, column] > 0:
                partners[row] = int(column)
    return partners


def lift_infinitives(
    partners: list[int | None], clauses: Sequence[EnglishClause], claimed: set[int]
) -> list[int | None]:
    """Move each partner from an infinitive up to the free finite verb that gives it its subject.

    "Devo andare" and "I have to go" share the verb "go", but the subject stands by "have".
    """

    def lifted(at: int) -> int:
        above = at
        while (next_up := clauses[above].controller) is not None and next_up not in claimed:
            above = next_up
        return above if clauses[above].finite else at

    return [None if at is None else lifted(at) for at in partners]
