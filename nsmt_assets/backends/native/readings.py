"""What a model is given for each source: its tokens, with earlier sentences and labels."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from nsmt_assets.backends.backend import Source
from nsmt_assets.backends.native.codec import Codec
from nsmt_assets.backends.trainable import SEPARATOR
from nsmt_assets.recovery.empties import inserted

_MOST_TOKENS = 250


class Reading(NamedTuple):
    """What the model is given for one sentence, or one part of an overlong one."""

    row: int
    earlier: list[str]
    tokens: list[str]
    labelled: list[str]


def readings_of(codec: Codec, sources: Sequence[Source], in_parts: bool = True) -> list[Reading]:
    found, history = list[Reading](), list[list[str]]()
    for row, (text, doc, empties, *_) in enumerate(sources):
        plain = codec.tokens(text, codec.source)
        labelled = inserted(text, " ".join(plain), empties, codec.labels).split()
        tokens = labelled if codec.labels_go == "in_source" else plain
        history = history if row and doc is not None and doc == sources[row - 1].doc else []
        earlier = list(chain(*history[-codec.context :])) if codec.context else []
        history.append([*tokens[-_MOST_TOKENS:], SEPARATOR])
        size = _MOST_TOKENS if in_parts else max(len(tokens), 1)
        for start in range(0, len(tokens) or not in_parts, size):
            share = len(labelled) / max(len(tokens), 1)
            part = labelled[round(start * share) : round((start + size) * share)]
            found.append(Reading(row, earlier, tokens[start : start + size], part))
    return found


def numbers_of(codec: Codec, reading: Reading) -> list[int]:
    numbers = codec.encode_tokens([*reading.earlier, *reading.tokens], codec.source)
    if codec.labels_go == "to_second_encoder":
        numbers += codec.encode_tokens(reading.labelled, codec.source)
    return numbers
