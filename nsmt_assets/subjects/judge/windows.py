"""A sentence that is too long for the network, as several questions about stretches of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple, TypeVar

from nsmt_assets.subjects.judge.answers import Answer, Question, Reading
from nsmt_assets.subjects.judge.scene import English, Text

_MOST_SOURCE_WORDS, _MOST_ENGLISH_WORDS = 150, 200
_STRIDE, _MARGIN = 60, 30
_AnyText = TypeVar("_AnyText", bound=Text)


class Window(NamedTuple):
    question: Question
    reference_start: int
    """How many words were cut from before the reference's stretch."""
    output_starts: list[int]


def cropped(text: _AnyText, start: int, end: int) -> _AnyText:
    """Just those words of a text."""
    if start == 0 and end >= len(text.spans):
        return text
    spans = text.spans[start:end]
    first = spans[0][0]
    return replace(
        text,
        spelling=text.spelling[first : spans[-1][1]],
        spans=tuple((left - first, right - first) for left, right in spans),
        facts=text.facts[start:end],
        weights=text.weights[start:end],
    )


def _english_stretch(text: English, share: float) -> tuple[int, English]:
    """The stretch that starts a little before that share of the text, and where it starts."""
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
    is_short = count <= _MOST_SOURCE_WORDS
    for place, own in groupby(scene.candidates, lambda c: 0 if is_short else c.word // _STRIDE):
        start = max(place * _STRIDE - _MARGIN, 0)
        end = count if is_short else (place + 1) * _STRIDE + _MARGIN
        candidates = (replace(c, word=c.word - start, roles=c.roles[start:end]) for c in own)
        part = replace(
            scene, source=cropped(scene.source, start, end), candidates=tuple(candidates)
        )
        at, reference = 0, None
        if question.reference:
            at, reference = _english_stretch(question.reference, start / count)
        outputs = [_english_stretch(output, start / count) for output in question.outputs]
        yield Window(
            Question(part, reference, [text for _, text in outputs]), at, [at for at, _ in outputs]
        )


def _moved(reading: Reading, by: int) -> Reading:
    subject = None if reading.subject is None else reading.subject + by
    return reading._replace(predicate=reading.predicate + by, subject=subject)


def joined(parts: Sequence[tuple[Window, Answer]]) -> Answer:
    """The answer to the whole question, from those to its windows."""
    whole = Answer([], [[] for _ in parts[0][0].output_starts])
    for window, answer in parts:
        whole.beliefs.extend(
            own._replace(reference=own.reference and _moved(own.reference, window.reference_start))
            for own in answer.beliefs
        )
        for found, own, by in zip(
            whole.readings, answer.readings, window.output_starts, strict=True
        ):
            found.extend(_moved(reading, by) for reading in own)
    return whole
