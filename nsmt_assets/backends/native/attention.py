"""A native model's attention, with each symbol traced back to its token."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from nsmt_assets.backends.attention import AttentionMap, Side
from nsmt_assets.backends.backend import Source
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.native.codec import Codec
from nsmt_assets.backends.native.decoding.search import attention_weights
from nsmt_assets.backends.native.models.weights import load_model
from nsmt_assets.backends.native.readings import numbers_of, readings_of
from nsmt_assets.backends.native.torch_engine import by_length
from nsmt_assets.recovery.empties import inserted_at

_SYMBOLS_AT_ONCE = 2000


def _owners(
    codec: Codec, tokens: Sequence[str], names: Sequence[int | str]
) -> list[int | str | None]:
    sizes = (len(codec.encode_tokens([token], codec.source)) - 1 for token in tokens)
    return [name for name, size in zip(names, sizes, strict=True) for _ in range(size)]


def attention_maps(
    checkpoint: Path,
    codec: Codec,
    device: Device,
    sources: Sequence[Source],
    outputs: Mapping[int, str],
) -> Iterator[tuple[int, AttentionMap]]:
    """For the rows that have an output, which the model is made to write again."""
    model = load_model(checkpoint, device.name)
    readings = [r for r in readings_of(codec, sources, in_parts=False) if r.row in outputs]
    numbers = [numbers_of(codec, reading) for reading in readings]
    written = [codec.tokens(outputs[reading.row], codec.target) for reading in readings]
    targets = [codec.encode_tokens(tokens, codec.target) for tokens in written]
    for rows in by_length(numbers, _SYMBOLS_AT_ONCE):
        weights = attention_weights(
            model, [numbers[at] for at in rows], [targets[at] for at in rows]
        )
        for at, own in zip(rows, weights, strict=True):
            reading = readings[at]
            text, empties = sources[reading.row].text, sources[reading.row].empties
            plain = codec.tokens(text, codec.source)
            labelled = [
                ("label" if n is None else n)
                for _, n in inserted_at(text, plain, empties, codec.labels)
            ]
            first = labelled if codec.labels_go == "in_source" else range(len(plain))
            owners = [
                *_owners(codec, reading.earlier, ["earlier"] * len(reading.earlier)),
                *_owners(codec, reading.tokens, first),
                None,
            ]
            if codec.labels_go == "to_second_encoder":
                owners += [*_owners(codec, reading.labelled, labelled), None]
            sizes = [len(codec.encode_tokens([token], codec.target)) - 1 for token in written[at]]
            read, said = (codec.vocabulary.decode(side[at]) for side in (numbers, targets))
            sides = Side(text, plain, read), Side(outputs[reading.row], written[at], said)
            yield reading.row, AttentionMap(*sides, own, owners, [0, *np.cumsum(sizes).tolist()])
