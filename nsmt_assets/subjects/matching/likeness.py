"""How alike two passages' clauses are, by the cosines of their words (after Zhang et al.'s
BERTScore)."""

from collections.abc import Sequence

import numpy as np

from nsmt_assets.subjects.matching.passage import Outline, Passage

_MOST_WORDS = 400
"""Of a longer passage, only so many words around the same relative place are searched."""


class Comparison:
    def __init__(self, ours: Passage, theirs: Passage, vectors: dict[Passage, np.ndarray]) -> None:
        self.ours, self.theirs = ours, theirs
        self._vectors = vectors[ours], vectors[theirs]
        self._weights = np.array(ours.weights) + 1e-6, np.array(theirs.weights) + 1e-6

    def _cosines(self, ours: Sequence[int], theirs: Sequence[int]) -> np.ndarray:
        return self._vectors[0][list(ours)] @ self._vectors[1][list(theirs)].T

    def _covered(self, best: np.ndarray, side: int, words: Sequence[int]) -> float:
        weights = self._weights[side][list(words)]
        return float(best @ weights / weights.sum())

    def of_clauses(self, ours: Outline, theirs: Outline) -> float:
        """About 0.2 for unrelated clauses, and 0.7 for a translation."""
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

    def _around(self, word: int) -> range:
        count = len(self.theirs.words)
        middle = word * count // len(self.ours.words)
        return range(max(middle - _MOST_WORDS, 0), min(middle + _MOST_WORDS, count))

    def echo(self, ours: Outline) -> tuple[float, int]:
        """How well the clause's key, or the whole clause, is said anywhere; and the key's word."""
        around = self._around(ours.key[0])
        key = max(reversed(ours.key), key=lambda word: self.ours.weights[word])
        cosines = self._cosines(ours.words, around)
        by_key = cosines[ours.words.index(key)]
        whole = self._covered(cosines.max(axis=1), 0, ours.words)
        return max(float(by_key.max()), whole), around[int(by_key.argmax())]

    def of_passages(self) -> float:
        """How much of ours they say."""
        words = range(min(len(self.ours.words), _MOST_WORDS))
        return self._covered(self._cosines(words, self._around(0)).max(axis=1), 0, words)
