"""Scenes and translations as padded arrays."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from nsmt_assets.subjects.judge.scene import LEARNED, English, Scene, Text
from nsmt_assets.subjects.judge.vectors import Vectors, key_of

LANGUAGES = ("en", *LEARNED, "other")
_EARLIER_WORDS = 32
"""Of each earlier sentence. Its first words hold its subject or topic."""

_Array = TypeVar("_Array")
"""numpy's, or in training torch's."""


class Words(NamedTuple, Generic[_Array]):
    vectors: _Array
    """[texts, words, width]"""
    facts: _Array
    weights: _Array
    mask: _Array
    """[texts, words], false at padding."""
    languages: _Array
    """[texts]"""


class Translations(NamedTuple, Generic[_Array]):
    words: Words[_Array]
    mentions: _Array
    clauses: _Array
    subjects: _Array


class Sources(NamedTuple, Generic[_Array]):
    words: Words[_Array]
    earlier: Words[_Array]
    """All of a scene's earlier words in one row."""
    turns: _Array
    """[scenes, earlier words]: how far back each stands, and whether the same person said it."""
    scenes: _Array
    """[candidates]: each one's scene."""
    verbs: _Array
    roles: _Array
    tagged: _Array
    admits: _Array


def padded(
    rows: Sequence[Sequence[object] | np.ndarray], dtype: type, value: int = 0
) -> np.ndarray:
    """Rows of unequal lengths as one array, at least one column wide."""
    arrays: list[np.ndarray] = [np.asarray(row, dtype) for row in rows]
    longest = max(arrays, key=len)
    whole: np.ndarray = np.full(
        (len(arrays), max(len(longest), 1), *longest.shape[1:]), value, dtype
    )
    for at, array in enumerate(arrays):
        if len(array):
            whole[at, : len(array)] = array
    return whole


def _words(texts: Sequence[Text], languages: Sequence[str], vectors: Vectors) -> Words[np.ndarray]:
    return Words(
        padded([vectors[key_of(text)] for text in texts], np.float16),
        padded([text.facts for text in texts], np.int64),
        padded([text.weights for text in texts], np.float32),
        padded([[True] * len(text.spans) for text in texts], bool),
        np.array([LANGUAGES.index(c if c in LANGUAGES else "other") for c in languages]),
    )


def translations(texts: Sequence[English], vectors: Vectors) -> Translations[np.ndarray]:
    """None of the texts may be empty."""
    return Translations(
        _words(texts, ["en"] * len(texts), vectors),
        padded([text.mentions for text in texts], np.int64),
        padded([text.clauses for text in texts], np.int64, -1),
        padded([text.subjects for text in texts], np.int64, -1),
    )


def _earlier(
    scenes: Sequence[Scene], own: Words[np.ndarray], vectors: Vectors
) -> tuple[Words[np.ndarray], np.ndarray]:
    states, facts, turns = [], [], []
    for scene in scenes:
        states.append([np.zeros((0, own.vectors.shape[-1]), np.float16)])
        facts.append([np.zeros((0, own.facts.shape[-1]), np.int64)])
        turns.append(list[int]())
        for back, earlier in enumerate(reversed(scene.earlier)):
            states[-1].append(vectors[key_of(earlier.text)][:_EARLIER_WORDS])
            facts[-1].append(np.array(earlier.text.facts[:_EARLIER_WORDS]))
            speaker = (None, True, False).index(earlier.same_speaker)
            turns[-1] += [1 + 3 * back + speaker] * len(states[-1][-1])
    placed = padded(turns, np.int64)
    words = Words(
        padded([np.concatenate(rows) for rows in states], np.float16),
        padded([np.concatenate(rows) for rows in facts], np.int64),
        (placed > 0).astype(np.float32),
        placed > 0,
        own.languages,
    )
    return words, placed


def sources(scenes: Sequence[Scene], vectors: Vectors) -> Sources[np.ndarray]:
    """Each scene must have a candidate."""
    words = _words([s.source for s in scenes], [s.language for s in scenes], vectors)
    candidates = [candidate for scene in scenes for candidate in scene.candidates]
    roles = [own.roles_among(len(s.source.spans)) for s in scenes for own in s.candidates]
    return Sources(
        words,
        *_earlier(scenes, words, vectors),
        np.array([at for at, scene in enumerate(scenes) for _ in scene.candidates]),
        np.array([candidate.word for candidate in candidates]),
        padded(roles, np.int64),
        np.array([candidate.tagged for candidate in candidates], np.float32),
        np.array([candidate.admits for candidate in candidates]),
    )
