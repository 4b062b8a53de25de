"""Vectors for sentences, from the multilingual encoder."""

from collections.abc import Iterable

import numpy as np

from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.parsing.probes import probe_sum

_MOST_SENTENCES_KEPT = 50_000

_kept_sentences: dict[str, np.ndarray] = {}


def sentence_vectors(texts: Iterable[str]) -> dict[str, np.ndarray]:
    """The sum of each text's subwords' meanings, so a longer text has a longer vector."""
    wanted = list(dict.fromkeys(texts))
    if len(_kept_sentences) > _MOST_SENTENCES_KEPT:
        _kept_sentences.clear()
    new = [text for text in wanted if text not in _kept_sentences]
    for text, read in zip(new, ENCODER.read(new), strict=True):
        _kept_sentences[text] = probe_sum("meaning", read.states)
    return {text: _kept_sentences[text] for text in wanted}


def meaning_vectors(texts: Iterable[str]) -> dict[str, np.ndarray]:
    """Each of length 1, so that the product of two is the cosine of their meanings."""
    sums = sentence_vectors(texts)
    return {text: own / max(np.linalg.norm(own), 1e-9) for text, own in sums.items()}
