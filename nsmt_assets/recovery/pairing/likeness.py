"""How alike two passages' clauses are, by the cosines of their words (after Zhang et al.'s
BERTScore)."""

from collections.abc import Sequence

import numpy as np

from nsmt_assets.recovery.pairing.passage import Outline, Passage


class Comparison:
    def __init__(self, ours: Passage, theirs: Passage, vectors: dict[Passage, np.ndarray]) -> None:
        self._vectors = vectors[ours], vectors[theirs]
        self._weights = np.array(ours.weights) + 1e-6, np.array(theirs.weights) + 1e-6

    def _cosines(self, ours: Sequence[int], theirs: Sequence[int]) -> np.ndarray:
        return self._vectors[0][list(ours)] @ self._vectors[1][list(theirs)].T

    def _covered(self, best: np.ndarray, side: int, words: Sequence[int]) -> float:
        weights = self._weights[side][list(words)]
        return float(best @ weights / weights.sum())

    def of_clauses(self, ours: Outline, theirs: Outline) -> float:
        """About 0.1 for unrelated clauses, and 0.6 for a translation."""
        cosines = self._cosines(ours.words, theirs.words)
        rows = [ours.words.index(word) for word in ours.key]
        columns = [theirs.words.index(word) for word in theirs.key]
        forward, backward = cosines.max(axis=1), cosines.max(axis=0)
        return (
            0.25 * float(cosines[rows][:, columns].max())
            + 0.15 * self._covered(forward[rows], 0, ours.key)
            + 0.10 * self._covered(backward[columns], 1, theirs.key)
            + 0.30 * self._covered(forward, 0, ours.words)
            + 0.20 * self._covered(backward, 1, theirs.words)
        )
