"""Minimum error rate training (Och 2003): the weights that pick the best-scoring candidates."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

FIRST_WEIGHTS = (1.0, 1.0, 1.0, 0.05, 1.0, 1.0, 1.0, 0.0)
"""Of length, language model, target phrase length, jumps, source phrase length, the phrase table
in each direction, and a model of the sentence's length, which stays off.

Jumps begin cheap. At a weight of 1 the search makes next to none, so tuning sees no candidate
that would show their worth."""
_STEPS = np.array([0.05, 0.1, 0.2, 0.35, 0.5, 0.8, 1.2])
_MAY_BE_NEGATIVE, _LANGUAGE_MODEL, _PASSES = (0, 2), 1, 4
_RESTARTS, _SPREAD, _LEAST_WEIGHT = 20, 0.7, 0.01
_ORDER = 4

Candidates = Mapping[str, tuple[Sequence[float], Sequence[float]]]
"""Of one sentence, each under a key of its own: the features, and the counts that BLEU sums."""


def bleu_of(counts: np.ndarray) -> float:
    """From the two lengths, then each order's matches, then its n-grams. Barely smoothed."""
    length, wanted, matches, totals = *counts[:2], counts[2 : 2 + _ORDER], counts[2 + _ORDER :]
    brevity = min(1 - wanted / max(length, 1), 0)
    return float(100 * np.exp(brevity + np.log((matches + 0.01) / (totals + 0.01)).mean()))


def better_weights(
    weights: Sequence[float], sentences: Sequence[Candidates], seed: int
) -> list[float]:
    """Climb from these weights and from others around them, since BLEU has many local peaks."""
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

    # A study counts its seeds from 1, but may also name 0.
    random = np.random.default_rng((seed - 1) % 2**32)
    factors = random.lognormal(0, _SPREAD, (_RESTARTS, len(weights)))
    starts = [np.array(weights), *(factors * weights)]
    best = max((_climbed(start, bleu) for start in starts), key=bleu)
    # Only the ratios matter, and the steps suit weights near 1.
    return (best / best[_LANGUAGE_MODEL]).round(4).tolist()


def _climbed(best: np.ndarray, bleu: Callable[[np.ndarray], float]) -> np.ndarray:
    """Move one weight at a time, by the smallest of a few steps that gains most."""
    for at in [*range(len(best) - 1)] * _PASSES:
        options = np.tile(best, (2 * len(_STEPS), 1))
        options[:, at] += np.column_stack([_STEPS, -_STEPS]).ravel()
        if at not in _MAY_BE_NEGATIVE:
            options = options[options[:, at] >= _LEAST_WEIGHT]
        best = max([best, *options], key=bleu)
    return best
