"""Vectors for a passage's words, from the multilingual encoder."""

from collections import OrderedDict
from collections.abc import Iterable
from itertools import accumulate

import numpy as np

from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.parsing.probes import probe
from nsmt_assets.recovery.pairing.passage import Passage

_MOST_WORDS_KEPT = 250_000

_kept: OrderedDict[tuple[tuple[str, ...], bool], np.ndarray] = OrderedDict()


def word_vectors(passages: Iterable[Passage]) -> dict[Passage, np.ndarray]:
    """(words, width), each of length 1. What several systems wrote alike is read once."""
    keys = {passage: (passage.words, passage.spaced) for passage in passages}
    new = [key for key in dict.fromkeys(keys.values()) if key not in _kept]
    texts = [(" " if spaced else "").join(words) for words, spaced in new]
    for (words, spaced), read in zip(new, ENCODER.read(texts), strict=True):
        ends = np.fromiter(accumulate(len(word) + spaced for word in words), int)
        starts = ends - [len(word) + spaced for word in words]
        meanings = probe("meaning", read.states)
        vectors = np.zeros((len(words), meanings.shape[-1]), np.float32)
        for (start, end), state in zip(read.offsets, meanings, strict=True):
            # Where there are no spaces, one subword may span several words.
            first = np.searchsorted(ends - spaced, start, side="right")
            vectors[first : np.searchsorted(starts, end)] += state
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        _kept[words, spaced] = (vectors / np.maximum(lengths, 1e-9)).astype(np.float16)
    found = {passage: _kept[key].astype(np.float32) for passage, key in keys.items()}
    for key in keys.values():
        _kept.move_to_end(key)
    surplus = sum(map(len, _kept.values())) - _MOST_WORDS_KEPT
    while surplus > 0:
        surplus -= len(_kept.popitem(last=False)[1])
    return found
