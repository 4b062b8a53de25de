"""Running the tagger over sentences of any length. training/detector/network.py defines it."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from nsmt_assets import hardware
from nsmt_assets.files import sha256_of
from nsmt_assets.line_cache import cached
from nsmt_assets.parsing.encoder import ENCODER, UPPER_LAYERS
from nsmt_assets.parsing.engines import Layers, Precision, precision
from nsmt_assets.parsing.graphs import Arrays, Graph
from nsmt_assets.parsing.pretrained import LINEAR, LayerWeights
from nsmt_assets.parsing.sentence import Word
from nsmt_assets.parsing.weight_files import read_weights
from nsmt_assets.subjects.detection.decoding import Tag
from nsmt_assets.subjects.detection.features import AGREEMENTS, KINDS, Passage, passage
from nsmt_assets.subjects.languages.registry import rules_for

FORMAT = 2
"""Of the file of weights."""
_ENOUGH_WORDS, _MOST_WORDS = 30, 100
"""A window ends at the first full stop after enough words, and at the latest after the most."""
_MOST_SUBWORDS = 400
_LEAST_PROBABILITY = 0.05
"""Of being a clause's verb. Words below it get no tag."""
_PASSAGES_AT_ONCE = 500


@cache
def digest_of_weights(path: Path) -> str:
    return sha256_of(path)[:8]


class _Tagger:
    """The encoder's upper layers with the adapter folded in, and what lies below and above them."""

    def __init__(self, path: Path, used: Precision) -> None:
        weights, pretrained = (
            read_weights(path, "detector", FORMAT, ENCODER)[1],
            ENCODER.pretrained(),
        )

        def adapted(number: int) -> LayerWeights:
            layer = pretrained.layer(number)
            for name in LINEAR:
                own = f"layers.{UPPER_LAYERS.index(number)}.{name}"
                layer[f"{name}.weight"] += weights[f"{own}.widen"] @ weights[f"{own}.narrow"]
            return layer

        self._layers = Layers(adapted, UPPER_LAYERS, used)
        self._below, self._above = Graph("tagger_below", weights), Graph("tagger_above", weights)

    def probabilities(self, passages: Sequence[Passage]) -> list[Arrays]:
        """For each passage, the fields of the network's `Scores` as probabilities."""
        lower = ENCODER.lower_states([tuple(read.subwords) for read in passages])
        given = [
            {
                "lower": states[None],
                "owners": np.array([read.owners], np.int64),
                "edges": np.array([read.edges], np.int64),
                "hashed": np.array([read.features], np.int64),
            }
            for read, states in zip(passages, lower, strict=True)
        ]
        joined = [self._below(given=own)["found"]["states"][0] for own in given]
        tops = list(zip(given, self._layers(joined), strict=True))
        return hardware.in_threads(
            lambda own: self._above(given=own[0], top={"0": own[1][None]})["found"], tops
        )


load_tagger = hardware.loaded_once(_Tagger)


def tagged(sentences: Sequence[list[Word]], language: str, weights: Path) -> list[list[Tag]]:
    """For each sentence's words, the tags of its possible verbs."""
    windows = [
        (at, window, read)
        for at, words in enumerate(sentences)
        for window, read in _windows(words, language)
    ]

    def verbs_in(passages: Sequence[Passage]) -> Iterator[list[dict[str, Any]]]:
        for part in hardware.in_parts_of(_PASSAGES_AT_ONCE, passages):
            yield from map(_verbs, load_tagger(weights, precision()).probabilities(part))

    model = f"tagger {digest_of_weights(weights)} {precision()}"
    verbs = cached(model, [read for _, _, read in windows], verbs_in)
    found: list[list[Tag]] = [[] for _ in sentences]
    for (at, words, _), own in zip(windows, verbs, strict=True):
        found[at] += [_tag(verb, words) for verb in own if not words[verb["word"]].is_punctuation]
    return found


def _windows(words: list[Word], language: str) -> Iterator[tuple[list[Word], Passage]]:
    readings, tokeniser, start = rules_for(language).readings, ENCODER.tokeniser(), 0
    while start < len(words):
        window = words[start : start + _length(words[start : start + _MOST_WORDS + 1])]
        read = passage(window, language, readings, tokeniser)
        while len(read.subwords) > _MOST_SUBWORDS:
            window = window[: len(window) // 2]
            read = passage(window, language, readings, tokeniser)
        yield window, read
        start += len(window)


def _length(words: list[Word]) -> int:
    """How many of the words make the next window."""
    places = range(_ENOUGH_WORDS, len(words) - 3)
    for at in places:
        following = words[at].text[0]
        if words[at - 1].text in ".!?。！？" and following.isalpha() and not following.islower():
            return at
    if len(words) <= _MOST_WORDS:
        return len(words)
    return next((at for at in reversed(places) if words[at - 1].is_punctuation), _MOST_WORDS)


def _verbs(probabilities: Arrays) -> list[dict[str, Any]]:
    """What was found of each word that may be a verb, as plain data."""
    found = {name: own[0].astype(float).round(3) for name, own in probabilities.items()}
    kinds = found["labels"][:, 1:]
    return [
        {
            "word": at,
            "kinds": kinds[at].tolist(),
            "agreements": found["agreements"][at].tolist(),
            "subject": int(found["subjects"][at].argmax()),
            "subject_chance": float(found["subjects"][at].max()),
            "site": float(found["sites"][at]),
            "who": found["who"][at].tolist(),
        }
        for at in np.flatnonzero(kinds.sum(-1) >= _LEAST_PROBABILITY).tolist()
    ]


def _tag(verb: dict[str, Any], words: Sequence[Word]) -> Tag:
    return Tag(
        word=words[verb["word"]],
        kinds=dict(zip(KINDS, verb["kinds"], strict=True)),
        agreements=dict(zip(AGREEMENTS, verb["agreements"], strict=True)),
        subject=words[verb["subject"]],
        subject_probability=verb["subject_chance"],
        site=verb["site"],
        who=tuple(verb["who"]),
    )
