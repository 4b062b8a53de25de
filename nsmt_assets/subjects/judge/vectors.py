"""Each word's vector in the pretrained encoder, which reads every text alone and is not adapted."""

from collections import OrderedDict
from collections.abc import Iterable

import numpy as np

from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.subjects.judge.scene import Span, Text

_MOST_WORDS_KEPT = 300_000

Key = tuple[str, tuple[Span, ...]]
Vectors = dict[Key, np.ndarray]
"""For each text, [words, width] in half precision."""

_kept: OrderedDict[Key, np.ndarray] = OrderedDict()


def key_of(text: Text) -> Key:
    return text.spelling, text.spans


def forget_vectors() -> None:
    """Free their memory, where the texts will not come again."""
    _kept.clear()


def word_vectors(texts: Iterable[Text]) -> Vectors:
    """A word's vector is the mean of its subwords'. What several systems wrote is read once."""
    keys = list(dict.fromkeys(map(key_of, texts)))
    new = [key for key in keys if key not in _kept]
    encoded = ENCODER.read([spelling for spelling, _ in new])
    for key, (offsets, states) in zip(new, encoded, strict=True):
        starts, ends = np.array(offsets, int).reshape(-1, 2).T
        vectors = np.zeros((len(key[1]), states.shape[-1]), np.float16)
        for at, (start, end) in enumerate(key[1]):
            # Where there are no spaces, one subword may span several words.
            own = states[ends.searchsorted(start, "right") : starts.searchsorted(end)]
            vectors[at] = own.sum(axis=0) / max(len(own), 1)
        _kept[key] = vectors
    found = {key: _kept[key] for key in keys}
    for key in keys:
        _kept.move_to_end(key)
    surplus = sum(map(len, _kept.values())) - _MOST_WORDS_KEPT
    while surplus > 0:
        surplus -= len(_kept.popitem(last=False)[1])
    return found
