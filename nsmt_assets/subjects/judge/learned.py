"""Asking the judge that the project ships. Nothing is loaded until there is a question."""

import hashlib
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from nsmt_assets.locations import BUNDLED
from nsmt_assets.parsing import probes
from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.subjects.judge.answers import Answer, Question
from nsmt_assets.subjects.judge.vectors import word_vectors
from nsmt_assets.subjects.judge.windows import joined, windows

if TYPE_CHECKING:
    from nsmt_assets.subjects.judge.network import Network

WEIGHTS = BUNDLED / "judge" / "judge.safetensors"
_EDITION = 2
"""Of the code that decides sites by the weights. Raise it when that finds anything different."""


@cache
def identity() -> str:
    """Of its weights and the probes', which name the encoder that they read."""
    files = WEIGHTS.read_bytes() + probes.WEIGHTS.read_bytes()
    return f"learned-{_EDITION}-{hashlib.sha256(files).hexdigest()[:8]}"


@cache
def _networks() -> list["Network"]:
    from nsmt_assets.subjects.judge.weights import load_networks

    return load_networks(WEIGHTS)


def ask(questions: Sequence[Question]) -> list[Answer]:
    """Each answer depends on its own question alone."""
    if not questions:
        return []
    # Before torch is imported, so that a missing encoder is reported at once.
    ENCODER.fetch()
    from nsmt_assets.subjects.judge.predicting import predict

    parts = [list(windows(question)) for question in questions]
    asked = [window.question for own in parts for window in own]
    vectors = word_vectors(text for question in asked for text in question.texts)
    answers = iter(predict(asked, _networks(), vectors))
    return [joined([(window, next(answers)) for window in own]) for own in parts]
