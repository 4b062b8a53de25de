"""Running the network over sentences of any length."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import torch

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


def tagged(
    stretches: Sequence[tuple[list[Word], list[Word]]], language: str, weights: Path
) -> list[list[Tag]]:
    """For each sentence's words and the words before them, the tags of its possible verbs."""
    windows = [
        (at, window, read)
        for at, (words, earlier) in enumerate(stretches)
        for window, read in _windows(words, earlier, language)
    ]
    found: list[list[Tag]] = [[] for _ in stretches]
    network = _network(weights)
    for batch in equal_lengths([len(read.subwords) for _, _, read in windows]):
        chosen = [windows[place] for place in batch]
        for row, tag in _tags(network, [(window, read) for _, window, read in chosen]):
            found[chosen[row][0]].append(tag)
    return [sorted(tags, key=lambda tag: tag.word.index) for tags in found]


def _windows(
    words: list[Word], earlier: list[Word], language: str
) -> Iterator[tuple[list[Word], Passage]]:
    readings, tokeniser, start = rules_for(language).readings, ENCODER.tokeniser(), 0
    while start < len(words):
        window = words[start : start + _length(words[start : start + _MOST_WORDS + 1])]
        read = passage(window, earlier, language, readings, tokeniser)
        while len(read.subwords) > _MOST_SUBWORDS:
            window = window[: len(window) // 2]
            read = passage(window, earlier, language, readings, tokeniser)
        yield window, read
        start, earlier = start + len(window), window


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
    scores = network([read for _, read in windows])
    # Rounded, because the last bits of a product of matrices depend on the rows beside it.
    kinds, agreements, subjects = (own.softmax(-1).double().round(decimals=3) for own in scores)
    kinds = kinds[..., 1:]
    for row, at in (kinds.sum(-1) >= _LEAST_CHANCE).nonzero().tolist():
        words = windows[row][0]
        if at < len(words) and not words[at].is_punctuation:
            chance, subject = subjects[row, at].max(-1)
            tag = Tag(
                words[at],
                dict(zip(KINDS, kinds[row, at].tolist(), strict=True)),
                dict(zip(AGREEMENTS, agreements[row, at].tolist(), strict=True)),
                words[int(subject)],
                float(chance),
            )
            yield row, tag
