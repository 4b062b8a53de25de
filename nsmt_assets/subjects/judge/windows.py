"""A sentence that is too long for the network, as several questions about stretches of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple, TypeVar

from nsmt_assets.subjects.judge.answers import Answer, Question, Reading
from nsmt_assets.subjects.judge.scene import MOST_SOURCE_WORDS, English, Scene, Text

_MOST_ENGLISH_WORDS = 200
_STRIDE, _MARGIN = 60, 30
_AnyText = TypeVar("_AnyText", bound=Text)


class Window(NamedTuple):
    question: Question
    reference_start: int
    """How many words were cut from before the reference's stretch."""
    output_start: int


def cropped(text: _AnyText, start: int, end: int) -> _AnyText:
    """Just those words of a text."""
    spans = text.spans[start:end]
    first = spans[0][0]
    return replace(
        text,
        spelling=text.spelling[first : spans[-1][1]],
        spans=tuple((left - first, right - first) for left, right in spans),
        facts=text.facts[start:end],
        weights=text.weights[start:end],
    )


def _english_stretch(text: English | None, share: float) -> tuple[int, English | None]:
    """The stretch that starts a little before that share of the text, and where it starts."""
    if text is None or len(text.spans) <= _MOST_ENGLISH_WORDS:
        return 0, text
    count = len(text.spans)
    start = max(min(round(share * count) - _MARGIN, count - _MOST_ENGLISH_WORDS), 0)
    end = start + _MOST_ENGLISH_WORDS
    return start, replace(
        cropped(text, start, end),
        mentions=text.mentions[start:end],
        clauses=text.clauses[start:end],
        subjects=tuple(at - start if start <= at < end else -1 for at in text.subjects[start:end]),
    )


def windows(question: Question) -> Iterator[Window]:
    """Together they hold each candidate once, in order. Most questions are their own window."""
    scene, count = question.scene, len(question.scene.source.spans)
    parts = [(0, scene)] if count <= MOST_SOURCE_WORDS else _stretches(scene)
    for start, part in parts:
        reference_start, reference = _english_stretch(question.reference, start / count)
        output_start, output = _english_stretch(question.output, start / count)
        yield Window(Question(part, reference, output), reference_start, output_start)


def _stretches(scene: Scene) -> Iterator[tuple[int, Scene]]:
    for place, own in groupby(scene.candidates, lambda candidate: candidate.word // _STRIDE):
        start, end = max(place * _STRIDE - _MARGIN, 0), (place + 1) * _STRIDE + _MARGIN
        candidates = tuple(replace(c, word=c.word - start) for c in own)
        yield start, replace(scene, source=cropped(scene.source, start, end), candidates=candidates)


def _moved(reading: Reading, by: int) -> Reading:
    subject = None if reading.subject is None else reading.subject + by
    return reading._replace(predicate=reading.predicate + by, subject=subject)


def joined(parts: Sequence[tuple[Window, Answer]]) -> Answer:
    """The answer to the whole question, from those to its windows."""
    whole = Answer([], [])
    for window, answer in parts:
        whole.beliefs.extend(
            own._replace(reference=own.reference and _moved(own.reference, window.reference_start))
            for own in answer.beliefs
        )
        whole.readings.extend(_moved(own, window.output_start) for own in answer.readings)
    return whole
