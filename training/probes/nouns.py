"""A ridge regression from a word's state: is it a person, and is it a woman rather than a man?"""

from collections.abc import Sequence

import numpy as np

from nsmt_assets.subjects.context.nouns import Noun, noun_of

_RIDGE, _FOLDS = 20.0, 5


def fit_nouns(states: np.ndarray, nouns: Sequence[Noun]) -> np.ndarray:
    """A matrix whose last row is its bias."""
    inputs = np.column_stack([states, np.ones(len(states))])
    targets = [(2 * n.is_person - 1, (n.gender == "she") - (n.gender == "he")) for n in nouns]
    spread = inputs.T @ inputs + _RIDGE * np.eye(inputs.shape[1])
    return np.linalg.solve(spread, inputs.T @ np.array(targets, float))


def cross_validated(states: np.ndarray, nouns: Sequence[Noun]) -> list[Noun]:
    """What each word is taken for by a probe that has not learnt from it."""
    folds, scores = np.arange(len(nouns)) % _FOLDS, np.zeros((len(nouns), 2))
    for fold in range(_FOLDS):
        learnt = np.flatnonzero(folds != fold)
        matrix = fit_nouns(states[learnt], [nouns[at] for at in learnt.tolist()])
        scores[folds == fold] = states[folds == fold] @ matrix[:-1] + matrix[-1]
    return list(map(noun_of, scores.tolist()))
