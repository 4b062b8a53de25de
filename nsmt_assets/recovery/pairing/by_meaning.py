"""Finding the clause of a human translation that says what a source's clause says."""

from collections.abc import Sequence

import numpy as np

from nsmt_assets.recovery.pairing.likeness import Comparison
from nsmt_assets.recovery.pairing.passage import Outline, Passage
from nsmt_assets.recovery.pairing.vectors import word_vectors
from nsmt_assets.subjects.matching.pairing import best_pairs

_LEAST_LIKENESS = 0.3
_PAIRS_AT_ONCE = 500


def partners(pairs: Sequence[tuple[Passage, Passage]]) -> list[list[int | None]]:
    """For each source and its English, the English clause of each source clause."""
    found = []
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        part = pairs[start : start + _PAIRS_AT_ONCE]
        vectors = word_vectors(passage for pair in part for passage in pair)
        found += [_partners(*pair, vectors) for pair in part]
    return found


def _place(clause: Outline, passage: Passage) -> float:
    return clause.key[0] / len(passage.words)


def _same_shape(ours: Outline, theirs: Outline) -> float:
    """Small beside the likeness of the words: it decides between clauses that say the same."""
    return (
        0.03 * (ours.link is not None and ours.link == theirs.link)
        - 0.03 * (ours.negated != theirs.negated)
        - 0.05 * (ours.finite != theirs.finite)
    )


def _partners(
    source: Passage, english: Passage, vectors: dict[Passage, np.ndarray]
) -> list[int | None]:
    if not (any(english.weights) and source.words):
        return [None] * len(source.clauses)
    comparison = Comparison(source, english, vectors)
    places = [_place(clause, source) for clause in source.clauses]

    def likeness(at: int, other: int) -> float:
        ours, theirs = source.clauses[at], english.clauses[other]
        if (score := comparison.of_clauses(ours, theirs)) < _LEAST_LIKENESS:
            return 0.0
        return score + _same_shape(ours, theirs) - 0.1 * abs(places[at] - _place(theirs, english))

    found = best_pairs(places, len(english.clauses), likeness)
    for at in reversed(range(1, len(source.clauses))):
        # "Μπορώ να έρθω" is two clauses and "I can come" is one, which belongs to the first.
        partner, is_free = found[at], found[at - 1] is None and not source.clauses[at].finite
        if is_free and partner is not None and english.clauses[partner].finite:
            found[at - 1], found[at] = partner, None
    return found
