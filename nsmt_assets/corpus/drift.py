"""Noticing that the two sides of a corpus are out of step, though their counts agree."""

from collections.abc import Iterator

import numpy as np
import polars as pl

_WINDOW, _BAD_IN_A_WINDOW = 20, 8
_SHIFTS = (1, -1, 2, -2, 3, -3)
_SAMPLE = 5000
_FREE_SHARE = 0.1
"""Of true pairs, how many are taken to say nothing of each other's form."""
_MARGIN = 4.0
"""The log odds that a slip needs, beyond one for each place where it was looked for."""
_APART = 100


def drifting_lines(pairs: pl.DataFrame) -> list[int]:
    """The first line of each run of pairs whose sides do not fit each other."""
    if pairs.height < _WINDOW:
        return []
    # A Chinese, Japanese or Korean letter takes three bytes, and says about as much as three.
    dense = pairs["foreign"].head(_SAMPLE).str.contains(r"[\p{Han}\p{Hangul}]")
    sides = pairs["foreign"], pairs["english"]
    foreign, english = (
        (side.str.len_bytes() if 2 * dense.sum() > len(dense) else side.str.len_chars()).to_numpy()
        + np.float32(10)
        for side in sides
    )
    endings = [_endings(side) for side in sides]
    starts = sorted([*_misfits(foreign, english), *_slips(foreign, english, *endings)])
    firsts = [
        s for s, before in zip(starts, [-np.inf, *starts], strict=False) if s - before > _APART
    ]
    return [pairs["line"][start] for start in firsts]


def _misfits(foreign: np.ndarray, english: np.ndarray) -> list[int]:
    """Where many lengths are far apart. It finds a slip of any size, but only in long sentences."""
    ratios = np.log(foreign / english)
    bad = np.abs(ratios - np.median(ratios)) > 0.5
    drifting = np.flatnonzero(np.convolve(bad, np.ones(_WINDOW), "valid") >= _BAD_IN_A_WINDOW)
    return [int(start + bad[start : start + _WINDOW].argmax()) for start in drifting]


def _endings(lines: pl.Series) -> np.ndarray:
    """1 for a question, 2 more for a sentence with a digit."""
    asks, counts = (lines.str.contains(p).to_numpy() for p in (r"[?？;;]\W*$", r"\d"))
    return asks + 2 * counts.astype(np.int8)


def _slips(
    foreign: np.ndarray, english: np.ndarray, foreign_forms: np.ndarray, english_forms: np.ndarray
) -> Iterator[int]:
    """Where the sources fit the English of a neighbouring line far better than their own."""
    scaled = foreign * np.float32(np.median(english) / np.median(foreign))

    def misfit(shift: int) -> np.ndarray:
        """Gale and Church's: a difference of lengths grows with the root of the length."""
        other = np.roll(english, -shift)
        return np.abs(other - scaled) / np.sqrt(other + scaled)

    # How well the true pairs fit is judged by the best shift of each stretch.
    stretches = np.array([_means(misfit(shift)) for shift in (0, *_SHIFTS)])
    true, probability = np.median(stretches.min(axis=0)) + 0.02, np.median(stretches[1:]) + 0.02
    commonness = np.bincount(english_forms, minlength=4) / len(english)

    def evidence(shift: int) -> np.ndarray:
        """The log odds that each source and the English so many lines on are a pair."""
        odds = probability / true * np.exp(misfit(shift) * (1 / probability - 1 / true))
        forms = np.roll(english_forms, -shift)
        odds *= 0.2 + 0.8 * (forms == foreign_forms) / commonness[forms]
        return np.log(_FREE_SHARE + (1 - _FREE_SHARE) * odds)

    needed, own = np.log(len(english) * len(_SHIFTS)) + _MARGIN, evidence(0)
    for shift in _SHIFTS:
        shifted = evidence(shift)
        for start, end in _climbs(shifted - own, needed):
            # Outputs that fit no source at all are no slip.
            if shifted[start:end].sum() > needed / 3:
                yield from range(start, end, _APART)


def _means(values: np.ndarray) -> np.ndarray:
    return values[: len(values) // _WINDOW * _WINDOW].reshape(-1, _WINDOW).mean(axis=1)


def _climbs(gains: np.ndarray, needed: float) -> Iterator[tuple[int, int]]:
    """The runs over which the gains add up to what is needed (Page's cumulative sum)."""
    total = np.concatenate([[0], np.cumsum(gains, dtype=np.float64)])
    height = total - np.minimum.accumulate(total)
    lows = np.append(np.flatnonzero(height == 0), len(height))
    for index in np.unique(np.searchsorted(lows, np.flatnonzero(height > needed))):
        start = int(lows[index - 1])
        yield start, start + int(height[start : lows[index]].argmax())
