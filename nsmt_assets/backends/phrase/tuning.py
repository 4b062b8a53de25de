"""Minimum error rate training (Och 2003): the weights that pick the best-scoring candidates."""

from collections.abc import Mapping, Sequence

import numpy as np

FIRST_WEIGHTS = (1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0)
"""Of length, language model, target phrase length, jumps, source phrase length, the phrase table
in each direction, and a model of the sentence's length, which stays off."""
_STEPS = np.array([0.05, 0.1, 0.2, 0.35, 0.5, 0.8, 1.2])
_MAY_BE_NEGATIVE, _LEAST, _PASSES = (0, 2), 0.02, 4
_ORDER = 4

Candidates = Mapping[str, tuple[Sequence[float], Sequence[float]]]
"""Of one sentence, each under a key of its own: the features, and the counts that BLEU sums."""


def bleu_of(counts: np.ndarray) -> float:
    """From the two lengths, then each order's matches, then its n-grams. Barely smoothed."""
    length, wanted, matches, totals = *counts[:2], counts[2 : 2 + _ORDER], counts[2 + _ORDER :]
    brevity = min(1 - wanted / max(length, 1), 0)
    return float(100 * np.exp(brevity + np.log((matches + 0.01) / (totals + 0.01)).mean()))


def better_weights(weights: Sequence[float], sentences: Sequence[Candidates]) -> list[float]:
    """One weight at a time, by the smallest of a few steps that gains most."""
    most = max(map(len, sentences))
    # A short list repeats its candidates, which changes no choice.
    features, counts = (
        np.array([([c[part] for c in own.values()] * most)[:most] for own in sentences])
        for part in (0, 1)
    )

    def bleu(tried: np.ndarray) -> float:
        return bleu_of(
            counts[np.arange(len(counts)), (features @ tried).argmax(axis=1)].sum(axis=0)
        )

    best = np.array(weights)
    for at in [*range(len(best) - 1)] * _PASSES:
        options = np.tile(best, (2 * len(_STEPS) + 1, 1))
        options[1:, at] += np.column_stack([_STEPS, -_STEPS]).ravel()
        # Only the lengths may count either way. No part of the model is turned off.
        allowed = abs(options[:, at]) if at in _MAY_BE_NEGATIVE else options[:, at]
        best = max(options[allowed >= _LEAST], key=bleu)
    return best.round(4).tolist()
