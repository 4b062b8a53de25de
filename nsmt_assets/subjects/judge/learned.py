"""Asking the judge that the project ships. Nothing is loaded until there is a question."""

import hashlib
from collections.abc import Sequence
from functools import cache
from typing import Any

from nsmt_assets import hardware
from nsmt_assets.line_cache import cached
from nsmt_assets.locations import BUNDLED
from nsmt_assets.parsing import probes
from nsmt_assets.parsing.engines import precision
from nsmt_assets.subjects.judge.answers import Answer, Belief, Question, Reading
from nsmt_assets.subjects.judge.predicting import Network, load_networks, predict
from nsmt_assets.subjects.judge.vectors import word_vectors
from nsmt_assets.subjects.judge.windows import joined, windows

WEIGHTS = BUNDLED / "judge" / "judge.safetensors"
_EDITION = 3
"""Of the code that decides sites by the weights. Raise it when that finds anything different."""
_QUESTIONS_AT_ONCE = 1000


@cache
def identity() -> str:
    """Of its weights and the probes', which name the encoder that they read."""
    files = WEIGHTS.read_bytes() + probes.WEIGHTS.read_bytes()
    return f"learned-{_EDITION}-{hashlib.sha256(files).hexdigest()[:8]}"


def ask(questions: Sequence[Question]) -> list[Answer]:
    """Each answer depends on its own question alone."""
    if not questions:
        return []
    parts = [list(windows(question)) for question in questions]
    found = cached(
        f"judge {identity()} {precision()}",
        [window.question for own in parts for window in own],
        _predicted,
        key=lambda question: (question.setting, question.output and question.output.digest),
    )
    answers = map(_answer, found)
    return [joined([(window, next(answers)) for window in own]) for own in parts]


@hardware.loaded_once
def networks() -> list[Network]:
    return load_networks(WEIGHTS)


def _predicted(questions: Sequence[Question]) -> list[Answer]:
    """Those on one scene are taken together, since it is then read once."""
    first = {own.setting: at for at, own in reversed(list(enumerate(questions)))}
    order = sorted(range(len(questions)), key=lambda at: first[questions[at].setting])
    found: dict[int, Answer] = {}
    for places in hardware.in_parts_of(_QUESTIONS_AT_ONCE, order):
        part = [questions[at] for at in places]
        vectors = word_vectors(text for question in part for text in question.texts)
        found.update(zip(places, predict(part, networks(), vectors), strict=True))
    return [found[at] for at in range(len(questions))]


def _answer(stored: list[Any]) -> Answer:
    """From the lists that JSON makes of it."""

    def reading(outcomes: list[float], *rest: Any) -> Reading:
        return Reading(tuple(outcomes), *rest)

    beliefs, readings = stored
    return Answer(
        [Belief(is_site, tuple(who), own and reading(*own)) for is_site, who, own in beliefs],
        [reading(*own) for own in readings],
    )
