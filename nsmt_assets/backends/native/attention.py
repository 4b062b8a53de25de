"""What a model attends to as it writes a restored subject."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nsmt_assets.backends.native.codec import Codec
from nsmt_assets.backends.native.translator import Source, Translator
from nsmt_assets.recovery.empties import inserted_at, token_at

_SYMBOLS_AT_ONCE = 2000


class Map(NamedTuple):
    """A sentence's attention."""

    source: list[str]
    output: list[str]
    weights: np.ndarray
    """(output symbols, source symbols)."""
    owners: list[int | str | None]
    """For each source symbol its token's index, or "earlier", or "label", or None for an end."""
    starts: list[int]
    """For each output token, its first symbol."""


def _owners(
    codec: Codec, tokens: Sequence[str], names: Sequence[int | str]
) -> list[int | str | None]:
    sizes = (len(codec.encode_tokens([token], codec.source)) - 1 for token in tokens)
    return [name for name, size in zip(names, sizes, strict=True) for _ in range(size)]


def attention_maps(
    translator: Translator, sources: Sequence[Source], outputs: dict[int, str]
) -> Iterator[tuple[int, Map]]:
    """For the rows that have an output, which the model is made to write again."""
    from nsmt_assets.backends.native.decoding.search import attention_weights
    from nsmt_assets.backends.native.models.weights import load_model
    from nsmt_assets.backends.native.torch_engine import by_length

    codec, model = translator.codec, load_model(translator.checkpoint, translator.device.name)
    readings = [r for r in translator.readings(sources, in_parts=False) if r.row in outputs]
    numbers = list(map(translator.numbers, readings))
    written = [codec.tokens(outputs[reading.row], codec.target) for reading in readings]
    targets = [codec.encode_tokens(tokens, codec.target) for tokens in written]
    for rows in by_length(numbers, _SYMBOLS_AT_ONCE):
        weights = attention_weights(
            model, [numbers[at] for at in rows], [targets[at] for at in rows]
        )
        for at, own in zip(rows, weights, strict=True):
            reading = readings[at]
            text, _, empties = sources[reading.row]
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
            yield reading.row, Map(read, said, own, owners, [0, *np.cumsum(sizes).tolist()])


def at_subject(found: Map, codec: Codec, output: str, start: int) -> np.ndarray:
    """The weights with which the subject's first symbol is written."""
    return found.weights[found.starts[token_at(output, codec.tokens(output, codec.target), start)]]


def parts_of(
    found: Map, codec: Codec, text: str, verb: tuple[int, int], cues: Sequence[int]
) -> dict[str, list[int]]:
    """The source symbols of each part. The ending is the verb's last symbol, in each encoder."""
    tokens = codec.tokens(text, codec.source)
    first, last = token_at(text, tokens, verb[0]), token_at(text, tokens, verb[1] - 1)
    wanted: dict[str, Sequence[int | str]] = {
        "verb": range(first, last + 1),
        "gender_cue": [token_at(text, tokens, offset) for offset in cues],
        "earlier_sentences": ["earlier"],
        "restored_pronoun": ["label"],
    }
    owners = found.owners
    parts = {name: [at for at, o in enumerate(owners) if o in own] for name, own in wanted.items()}
    endings = [at for at in parts["verb"] if owners[at] == last != owners[at + 1]]
    # Among characters, the last symbol is only the space that ends the word.
    endings += [at - 1 for at in endings if found.source[at] == " "]
    return {"verb_ending": endings, **parts}
