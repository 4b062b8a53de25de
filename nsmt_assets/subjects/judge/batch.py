"""Scenes and translations as padded tensors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nsmt_assets.subjects.judge.scene import LEARNED, English, Scene, Text
from nsmt_assets.subjects.judge.vectors import Vectors, key_of

LANGUAGES = ("en", *LEARNED, "other")
_EARLIER_WORDS = 32
"""Of each earlier sentence. Its first words hold its subject or topic."""


class Words(NamedTuple):
    vectors: Tensor
    """[texts, words, width]"""
    facts: Tensor
    weights: Tensor
    mask: Tensor
    """[texts, words], false at padding."""
    languages: Tensor
    """[texts]"""


class Translations(NamedTuple):
    words: Words
    mentions: Tensor
    clauses: Tensor
    subjects: Tensor


class Sources(NamedTuple):
    words: Words
    earlier: Words
    """All of a scene's earlier words in one row."""
    turns: Tensor
    """[scenes, earlier words]: how far back each stands, and whether the same person said it."""
    scenes: Tensor
    """[candidates]: each one's scene."""
    verbs: Tensor
    roles: Tensor
    tagged: Tensor
    admits: Tensor


def padded(rows: Sequence[Sequence[object] | np.ndarray], dtype: type, value: int = 0) -> Tensor:
    """Rows of unequal lengths as one tensor, at least one column wide."""
    arrays: list[np.ndarray] = [np.asarray(row, dtype) for row in rows]
    longest = max(arrays, key=len)
    whole: np.ndarray = np.full(
        (len(arrays), max(len(longest), 1), *longest.shape[1:]), value, dtype
    )
    for at, array in enumerate(arrays):
        if len(array):
            whole[at, : len(array)] = array
    return torch.from_numpy(whole)


def _words(texts: Sequence[Text], languages: Sequence[str], vectors: Vectors) -> Words:
    return Words(
        padded([vectors[key_of(text)] for text in texts], np.float16),
        padded([text.facts for text in texts], np.int64),
        padded([text.weights for text in texts], np.float32),
        padded([[True] * len(text.spans) for text in texts], bool),
        torch.tensor([LANGUAGES.index(c if c in LANGUAGES else "other") for c in languages]),
    )


def translations(texts: Sequence[English], vectors: Vectors) -> Translations:
    """None of the texts may be empty."""
    return Translations(
        _words(texts, ["en"] * len(texts), vectors),
        padded([text.mentions for text in texts], np.int64),
        padded([text.clauses for text in texts], np.int64, -1),
        padded([text.subjects for text in texts], np.int64, -1),
    )


def _earlier(scenes: Sequence[Scene], own: Words, vectors: Vectors) -> tuple[Words, Tensor]:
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
        (placed > 0).float(),
        placed > 0,
        own.languages,
    )
    return words, placed


def sources(scenes: Sequence[Scene], vectors: Vectors) -> Sources:
    """Each scene must have a candidate."""
    words = _words([s.source for s in scenes], [s.language for s in scenes], vectors)
    candidates = [candidate for scene in scenes for candidate in scene.candidates]
    return Sources(
        words,
        *_earlier(scenes, words, vectors),
        torch.tensor([at for at, scene in enumerate(scenes) for _ in scene.candidates]),
        torch.tensor([candidate.word for candidate in candidates]),
        padded([candidate.roles for candidate in candidates], np.int64),
        torch.tensor([candidate.tagged for candidate in candidates]),
        torch.tensor([candidate.admits for candidate in candidates]),
    )
