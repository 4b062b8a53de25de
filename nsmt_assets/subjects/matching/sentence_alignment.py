"""Which sentences of a paragraph translate which (after Thompson and Koehn's Vecalign, 2019)."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from nsmt_assets.line_cache import cached
from nsmt_assets.parsing import probes
from nsmt_assets.parsing.engines import precision
from nsmt_assets.subjects.matching.vectors import sentence_vectors
from nsmt_assets.text.sentence_ends import sentence_bounds

_SHAPES = [(1, 1), (2, 2), (2, 3), (3, 2), (3, 3)]
_SHAPES += [shape for count in range(2, 7) for shape in ((1, count), (count, 1))]
"""How many sentences of each side a group may have."""
_LEFT_OUT = 0.45
"""The cost of a sentence that nothing translates. A good pair costs about 0.25."""
_PRONOUN = re.compile(r"\b(?:i|we|you|he|she|it|they)\b", re.IGNORECASE)


class Group(NamedTuple):
    """Sentences that follow each other, and the stretch of an English line that translates them."""

    sentences: range
    start: int
    end: int
    """It equals `start` if they were left out."""


class Paragraph(NamedTuple):
    sentences: Sequence[Sequence[str]]
    """Each sentence in all the wordings that are known: the source's, and any reference's."""
    english: str
    """With its markup hidden."""


def aligned(paragraphs: Sequence[Paragraph]) -> list[list[Group]]:
    """For each paragraph, groups that hold each of its sentences and all of its English, in order.

    Subject pronouns are not read, so that no alignment is preferred for giving the right ones.
    """
    found = [[Group(range(1), 0, len(paragraph.english))] for paragraph in paragraphs]
    if long := {at: own for at, own in enumerate(paragraphs) if len(own.sentences) > 1}:
        model = f"alignment {probes.identity()} {precision()}"
        for at, groups in zip(long, cached(model, list(long.values()), _aligned), strict=True):
            found[at] = [
                Group(range(first, last), start, end) for first, last, start, end in groups
            ]
    return found


def _aligned(paragraphs: Sequence[Paragraph]) -> Iterator[list[tuple[int, int, int, int]]]:
    bounds = [sentence_bounds(paragraph.english, "en") for paragraph in paragraphs]
    english = [
        [_blind(paragraph.english[start:end]) for start, end in pairwise(own)]
        for paragraph, own in zip(paragraphs, bounds, strict=True)
    ]
    known = [[list(map(_blind, own)) for own in paragraph.sentences] for paragraph in paragraphs]
    vectors = sentence_vectors(text for texts in chain(english, *known) for text in texts)
    for own, wordings, sentences in zip(bounds, known, english, strict=True):
        ours = np.stack([np.mean([vectors[text] for text in texts], 0) for texts in wordings])
        theirs = np.stack([vectors[text] for text in sentences])
        groups = _groups(_cheapest_path(ours, theirs), own)
        yield [(sentences.start, sentences.stop, start, end) for sentences, start, end in groups]


def _blind(text: str) -> str:
    return " ".join(_PRONOUN.sub("", text).split())


def _running_sums(vectors: np.ndarray) -> np.ndarray:
    return np.cumsum(np.pad(vectors.astype(float), ((1, 0), (0, 0))), axis=0)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def _cheapest_path(ours: np.ndarray, theirs: np.ndarray) -> list[tuple[int, int]]:
    """How many sentences of each side are used up after each step, from (0, 0) to the end."""
    rows, columns = len(ours) + 1, len(theirs) + 1
    shapes = [(a, b) for a, b in _SHAPES if a < rows and b < columns]
    before_ours, before_theirs = _running_sums(ours), _running_sums(theirs)
    runs = {b: _unit(before_theirs[b:] - before_theirs[:-b]) for _, b in shapes}
    steps = [(0, 1), *shapes, (1, 0)]
    skipping = _LEFT_OUT * np.arange(columns)
    costs, taken = np.empty((rows, columns)), np.zeros((rows, columns), np.int8)
    costs[0] = skipping
    for row in range(1, rows):
        options = np.full((len(steps), columns), np.inf)
        options[-1] = costs[row - 1] + _LEFT_OUT
        for at, (a, b) in enumerate(shapes, start=1):
            if a <= row:
                cosines = runs[b] @ _unit(before_ours[row] - before_ours[row - a])
                # However bad a sentence is, it is still the translation of the one in its place.
                cost = np.minimum(1 - cosines, 1.9 * _LEFT_OUT) * a * b
                options[at, b:] = costs[row - a, :-b] + cost
        best = options.min(axis=0)
        costs[row] = np.minimum.accumulate(best - skipping) + skipping
        taken[row] = np.where(costs[row] < best - 1e-9, 0, options.argmin(axis=0))
    path = [(rows - 1, columns - 1)]
    while path[-1] != (0, 0):
        a, b = steps[taken[path[-1]]]
        path.append((path[-1][0] - a, path[-1][1] - b))
    return path[::-1]


def _groups(path: list[tuple[int, int]], bounds: list[int]) -> list[Group]:
    """An English sentence that translates nothing joins the one before it, or else the next."""
    groups: list[Group] = []
    for (first, start), (last, end) in pairwise(path):
        if last > first:
            groups.append(Group(range(first, last), bounds[start], bounds[end]))
    filled = [at for at, group in enumerate(groups) if group.end > group.start] or [0]
    starts = [0, *(groups[at].start for at in filled[1:]), bounds[-1]]
    for at, (start, end) in zip(filled, pairwise(starts), strict=True):
        groups[at] = Group(groups[at].sentences, start, end)
    return groups
