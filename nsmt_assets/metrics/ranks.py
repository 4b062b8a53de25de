"""The ranks that the paired tests allow."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

ALPHA = 0.05

_System = TypeVar("_System")


def rank_ranges(
    systems: Sequence[_System], tests: Iterable[tuple[_System, _System, float, float]]
) -> dict[_System, tuple[int, int]]:
    """Each system's best and worst rank, from (first, second, first minus second, corrected p).

    A system stands below all that are shown to be better, and above all that are shown to be
    worse. A pair that was not tested may stand in either order.
    """
    wins = {
        (first, second) if difference > 0 else (second, first)
        for first, second, difference, p in tests
        if p < ALPHA and difference
    }
    return {
        system: (
            1 + sum((other, system) in wins for other in systems),
            len(systems) - sum((system, other) in wins for other in systems),
        )
        for system in systems
    }
