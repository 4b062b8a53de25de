"""The directions in which a sentence is most like its translation, and least like other sentences.

This is Fisher's discriminant, with each pair of sentences as a class.
"""

import numpy as np
from scipy.linalg import eigh

_DIRECTIONS, _SHRINKAGE = 256, 0.5


def fit_meaning(sources: np.ndarray, translations: np.ndarray) -> np.ndarray:
    """From the mean state of each side of many pairs, a matrix whose last row is its bias."""
    mean = (sources + translations).mean(0) / 2
    shared, apart = (sources + translations) / 2 - mean, (sources - translations) / 2
    between, within = shared.T @ shared / len(shared), apart.T @ apart / len(apart)
    within += _SHRINKAGE * np.median(within.diagonal()) * np.eye(len(within))
    ratios, directions = eigh(between, within)
    # A direction counts by the correlation that the two sides have along it.
    weights = ((ratios - 1) / (ratios + 1)).clip(0) / np.sqrt(ratios + 1)
    matrix = (directions * weights)[:, -_DIRECTIONS:]
    return np.vstack([matrix, -mean @ matrix])


def retrieved(matrix: np.ndarray, sources: np.ndarray, translations: np.ndarray) -> float:
    """The share of the sources whose own translation has the highest cosine with them."""
    ours, theirs = (side @ matrix[:-1] + matrix[-1] for side in (sources, translations))
    nearest = (ours @ theirs.T / np.linalg.norm(theirs, axis=1)).argmax(1)
    return float(np.mean(nearest == np.arange(len(nearest))))
