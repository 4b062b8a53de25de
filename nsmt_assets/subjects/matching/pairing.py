"""Pairing clauses across sentences, in whatever order they stand."""

from collections.abc import Callable, Sequence

from nsmt_assets.subjects.english.clause import EnglishClause

_LIKE_MODALS = ("have", "need", "ought")
_REACH = 25
"""How many clauses away from its own relative place a partner may stand."""


def best_pairs(
    places: Sequence[float], count: int, likeness: Callable[[int, int], float]
) -> list[int | None]:
    """For each item, at its relative place, which of `count` others is its partner.

    The likest pair is joined first. Items whose likeness is not above zero stay single.
    """
    scored = [
        (-likeness(item, other), item, other)
        for item, place in enumerate(places)
        for middle in [round(place * count)]
        for other in range(max(middle - _REACH, 0), min(middle + _REACH, count))
    ]
    partners: list[int | None] = [None] * len(places)
    taken = set[int]()
    for score, item, other in sorted(scored):
        if score < 0 and partners[item] is None and other not in taken:
            partners[item] = other
            taken.add(other)
    return partners


def lift_infinitives(
    partners: Sequence[int | None], clauses: Sequence[EnglishClause], claimed: set[int]
) -> list[int | None]:
    """Move each partner from an infinitive up to the free finite verb that gives it its subject.

    "Devo andare" and "I have to go" share the verb "go", but the subject stands by "have".
    """

    def lifted(at: int) -> int:
        above = at
        while (next_up := clauses[above].controller) is not None:
            if next_up in claimed and clauses[next_up].lemma not in _LIKE_MODALS:
                break
            above = next_up
        return above if clauses[above].finite else at

    return [None if at is None else lifted(at) for at in partners]
