"""Running the network over sentences of any length."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import torch
from torch import Tensor

from nsmt_assets.parsing.encoder import ENCODER, equal_lengths
from nsmt_assets.parsing.sentence import Word
from nsmt_assets.subjects.detection.decoding import Tag
from nsmt_assets.subjects.detection.features import AGREEMENTS, KINDS, Passage, passage
from nsmt_assets.subjects.detection.network import Network
from nsmt_assets.subjects.detection.weights import load_network
from nsmt_assets.subjects.languages.registry import rules_for

_ENOUGH_WORDS, _MOST_WORDS = 30, 100
"""A window ends at the first full stop after enough words, and at the latest after the most."""
_MOST_SUBWORDS = 400
_LEAST_CHANCE = 0.05
"""Of being a clause's verb. Words below it get no tag."""

_network = cache(load_network)


def tagged(sentences: Sequence[list[Word]], language: str, weights: Path) -> list[list[Tag]]:
    """For each sentence's words, the tags of its possible verbs."""
    windows = [
        (at, window, read)
        for at, words in enumerate(sentences)
        for window, read in _windows(words, language)
    ]
    found: list[list[Tag]] = [[] for _ in sentences]
    network = _network(weights)
    for batch in equal_lengths([len(read.subwords) for _, _, read in windows]):
        chosen = [windows[place] for place in batch]
        for row, tag in _tags(network, [(window, read) for _, window, read in chosen]):
            found[chosen[row][0]].append(tag)
    return [sorted(tags, key=lambda tag: tag.word.index) for tags in found]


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


@torch.inference_mode()
def _tags(network: Network, windows: list[tuple[list[Word], Passage]]) -> Iterator[tuple[int, Tag]]:
    passages = [read for _, read in windows]
    frozen = ENCODER.lower_states([tuple(read.subwords) for read in passages])
    scores = network(passages, frozen)
    kinds, agreements, subjects = (_rounded(own.softmax(-1)) for own in scores[:3])
    kinds, sites, who = kinds[..., 1:], _rounded(scores.sites.exp()), _rounded(scores.who.sigmoid())
    for row, at in (kinds.sum(-1) >= _LEAST_CHANCE).nonzero().tolist():
        words = windows[row][0]
        if at < len(words) and not words[at].is_punctuation:
            chance, subject = subjects[row, at].max(-1)
            tag = Tag(
                word=words[at],
                kinds=dict(zip(KINDS, kinds[row, at].tolist(), strict=True)),
                agreements=dict(zip(AGREEMENTS, agreements[row, at].tolist(), strict=True)),
                subject=words[int(subject)],
                subject_chance=float(chance),
                site=float(sites[row, at]),
                who=tuple(who[row, at].tolist()),
            )
            yield row, tag


def _rounded(probabilities: Tensor) -> Tensor:
    """The last bits of a product of matrices depend on the rows beside it."""
    return probabilities.double().round(decimals=3)
