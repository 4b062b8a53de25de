"""Sentences that follow each other as one, for an output that translates them together."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import TypeVar

from nsmt_assets.subjects.judge.scene import English, Scene, Text

_AnyText = TypeVar("_AnyText", bound=Text)


def _joined_text(texts: Sequence[_AnyText]) -> _AnyText:
    starts = accumulate((len(text.spelling) + 1 for text in texts), initial=0)
    placed = zip(texts, starts, strict=False)
    return replace(
        texts[0],
        spelling=" ".join(text.spelling for text in texts),
        spans=tuple((left + by, right + by) for text, by in placed for left, right in text.spans),
        facts=tuple(facts for text in texts for facts in text.facts),
        weights=tuple(weight for text in texts for weight in text.weights),
    )


def joined_english(texts: Sequence[English]) -> English:
    clauses, subjects = list[int](), list[int]()
    for text in texts:
        # No text has more clauses than words, so the words before it set its clauses apart.
        before = len(subjects)
        clauses += [at if at < 0 else at + before for at in text.clauses]
        subjects += [at if at < 0 else at + before for at in text.subjects]
    mentions = tuple(mention for text in texts for mention in text.mentions)
    return replace(
        _joined_text(texts), mentions=mentions, clauses=tuple(clauses), subjects=tuple(subjects)
    )


def joined_scene(scenes: Sequence[Scene]) -> Scene:
    source, candidates, before = _joined_text([scene.source for scene in scenes]), [], 0
    for scene in scenes:
        for own in scene.candidates:
            candidates.append(replace(own, word=own.word + before))
        before += len(scene.source.spans)
    return replace(scenes[0], source=source, candidates=tuple(candidates))
