"""How far one labelling of some lines agrees with another: a judge's, or a second labeller's."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from training.labels.lines import Labels, Line, Span

_RESAMPLES = 2000
_BANDS = (0.0, 0.1, 0.3, 0.5, 0.7)
"""The lowest probability in each."""
_PAUSE = re.compile(r"[，。、；？！,.;?!]")
_Measures = dict[str, tuple[np.ndarray, np.ndarray]]


class Site(NamedTuple):
    span: Span
    faults: tuple[bool, ...]
    """For each output, whether it is wrong or missing here."""
    probabilities: tuple[float, ...] = ()
    """Of that, by a judge that gives them."""


@dataclass(frozen=True, kw_only=True)
class Compared:
    line: Line
    outputs: int
    labelled: Sequence[Site]
    found: Sequence[Site]


class Figure(NamedTuple):
    value: float
    low: float
    high: float
    n: int


def sites_of(labels: Labels) -> list[Site]:
    return [
        Site(site.span, tuple(own.letter.coarse != "R" for own in site.renderings[1:]))
        for site in labels.sites
    ]


def shared_sites(text: str, ours: Sequence[Site], theirs: Sequence[Site]) -> int:
    """An auxiliary stands for its verb, so two sites are one if little stands between them."""
    reach, pairs = 12 if 12 * text.count(" ") > len(text) else 5, []
    for first, one in enumerate(ours):
        for second, other in enumerate(theirs):
            left, right = min(one.span[1], other.span[1]), max(one.span[0], other.span[0])
            if right - left <= reach and not _PAUSE.search(text[left:right]):
                pairs.append((right - left, first, second))
    partners: dict[int, int] = {}
    for _, first, second in sorted(pairs):
        if first not in partners and second not in partners.values():
            partners[first] = second
    return len(partners)


def _counts(own: Compared) -> list[int]:
    """In the order in which `_measures` takes them."""
    sides = own.labelled, own.found
    outputs = [[any(s.faults[at] for s in side) for side in sides] for at in range(own.outputs)]
    return [
        shared_sites(own.line.source, *sides),
        *map(len, sides),
        *(
            outputs.count([labelled, found])
            for labelled in (True, False)
            for found in (True, False)
        ),
        *(sum(sum(site.faults) for site in side) for side in sides),
        *(len(side) * own.outputs for side in sides),
    ]


def _measures(sums: np.ndarray) -> _Measures:
    """Each measure, with the count that it rests on."""
    shared, labelled, found, both, missed, false, neither, faults, reported, judged, ours = sums.T
    scale = np.sqrt((both + missed) * (both + false) * (neither + missed) * (neither + false))
    return {
        "sites": (2 * shared / (labelled + found), labelled),
        "agreement": ((both * neither - missed * false) / scale, both + missed + false + neither),
        "real": (both / (both + false), both + false),
        "found": (both / (both + missed), both + missed),
        "gap": (faults / judged - reported / ours, judged),
    }


def _counts_by_band(own: Compared) -> list[int]:
    """For each band, the outputs with a labelled error, and then all the outputs."""
    counts = np.zeros((len(_BANDS), 2), int)
    for at in range(own.outputs if own.found else 0):
        band = bisect(_BANDS, max(site.probabilities[at] for site in own.found)) - 1
        counts[band] += any(site.faults[at] for site in own.labelled), 1
    return list(counts.flat)


def _shares_by_band(sums: np.ndarray) -> _Measures:
    rows = zip(_BANDS, sums.T[::2], sums.T[1::2], strict=True)
    return {f"real from {least}": (real / count, count) for least, real, count in rows}


def _resampled(
    compared: Iterable[Compared],
    count: Callable[[Compared], list[int]],
    measure: Callable[[np.ndarray], _Measures],
) -> dict[str, Figure]:
    documents = defaultdict[str, list[list[int]]](list)
    for own in compared:
        documents[own.line.document].append(count(own))
    counts = np.array([np.sum(rows, axis=0) for rows in documents.values()], float)
    draws = np.random.default_rng(0).integers(len(counts), size=(_RESAMPLES, len(counts)))
    with np.errstate(invalid="ignore", divide="ignore"):
        whole, resampled = measure(counts.sum(0)), measure(counts[draws].sum(1))
    found = {}
    for name, (value, n) in whole.items():
        if not np.isnan(value):
            low, high = np.nanpercentile(resampled[name][0], [2.5, 97.5])
            found[name] = Figure(float(value), float(low), float(high), int(n))
    return found


def figures(compared: Iterable[Compared]) -> dict[str, Figure]:
    """With 95% intervals from resampling documents. docs/metrics.md defines each measure."""
    return _resampled(compared, _counts, _measures)


def calibration(compared: Iterable[Compared]) -> dict[str, Figure]:
    """By an output's highest probability of an error, the share that has a labelled one."""
    return _resampled(compared, _counts_by_band, _shares_by_band)
