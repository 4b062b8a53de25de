"""Searching with CTranslate2, on a Transformer of either engine."""

import ctypes
import tempfile
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import torch

from nsmt_assets.backends.device import Device
from nsmt_assets.backends.memory import TOO_LARGE
from nsmt_assets.backends.native.config import PAD
from nsmt_assets.backends.native.models.transformer import positions
from nsmt_assets.backends.native.models.weights import load_config, load_model
from nsmt_assets.backends.native.torch_engine import TorchEngine
from nsmt_assets.errors import NsmtError

Sentences = Sequence[Sequence[int]]
_SPECIALS = ["<s>", "</s>", "<unk>"]
_MOST_POSITIONS, _BATCH = 8192, 64
_CUBLAS = "libcublas.so.12"
LACKS_CUBLAS = (
    f"decoding with torch, since on a GPU CTranslate2 needs cuBLAS 12 ({_CUBLAS}), which is not "
    "installed. torch's cu126 build brings it."
)


def can_use(device: Device) -> bool:
    """Tell whether CTranslate2 runs there. By itself it looks for cuBLAS only once it decodes."""
    if device.name != "cuda":
        return True
    try:
        ctypes.CDLL(_CUBLAS)
    except OSError:
        return False
    return True


def _linear(spec: Any, *layers: Any) -> None:
    spec.weight = torch.cat([layer.weight for layer in layers]).numpy()
    spec.bias = torch.cat([layer.bias for layer in layers]).numpy()


def _norm(spec: Any, norm: Any) -> None:
    spec.gamma, spec.beta = norm.weight.numpy(), norm.bias.numpy()


def _stack(spec: Any, layers: Any, last_norm: Any, table: Any, model: Any) -> None:
    config = model.config
    (
        spec.embeddings[0] if isinstance(spec.embeddings, list) else spec.embeddings
    ).weight = table.numpy()
    spec.position_encodings.encodings = positions(0, _MOST_POSITIONS, config, table.device).numpy()
    if config.pre_norm:
        _norm(spec.layer_norm, last_norm)
    for theirs, ours in zip(spec.layer, layers, strict=True):
        _linear(theirs.self_attention.linear[0], ours.attention.query, ours.attention.key_value)
        _linear(theirs.self_attention.linear[1], ours.attention.output)
        _norm(theirs.self_attention.layer_norm, ours.attention.norm)
        _linear(theirs.ffn.linear_0, ours.feed_forward.expand)
        _linear(theirs.ffn.linear_1, ours.feed_forward.output)
        _norm(theirs.ffn.layer_norm, ours.feed_forward.norm)
        if cross := getattr(ours, "source_attention", None):
            for into, layer in zip(
                theirs.attention.linear, (cross.query, cross.key_value, cross.output), strict=True
            ):
                _linear(into, layer)
            _norm(theirs.attention.layer_norm, cross.norm)


def convert(checkpoint: Path, folder: Path, symbols: Sequence[str] = ()) -> None:
    """Write a Transformer for CTranslate2. Without `symbols`, each is named by its number."""
    try:
        import ctranslate2
    except ImportError:
        raise NsmtError(
            "This needs the extra: run `pip install '.[ctranslate2]'` in the checkout."
        ) from None
    model = load_model(checkpoint).requires_grad_(False)
    config = model.config
    spec = ctranslate2.specs.TransformerSpec.from_config(
        config.layers, config.heads, pre_norm=config.pre_norm
    )
    _stack(
        spec.encoder,
        model.encoder,
        model.encoder_norm,
        (model.source_embedding or model.embedding).weight,
        model,
    )
    _stack(spec.decoder, model.decoder, model.decoder_norm, model.output_weight, model)
    spec.decoder.projection.weight = model.output_weight.numpy()
    names = list(map(_name, range(config.vocabulary_size)))
    names[len(_SPECIALS) : len(symbols)] = symbols[len(_SPECIALS) :]
    spec.register_source_vocabulary(names)
    spec.register_target_vocabulary(names[: config.target_size])
    spec.config.decoder_start_token = "</s>"
    spec.validate()
    spec.optimize()
    spec.save(str(folder))


def load(checkpoint: Path, device: Device) -> Any:
    """With a translator on each core, which is its fastest."""
    with tempfile.TemporaryDirectory() as folder:
        convert(checkpoint, Path(folder))
        import ctranslate2

        return ctranslate2.Translator(
            folder,
            device.name,
            compute_type="float16"
            if device.mixed_precision and device.name == "cuda"
            else "float32",
            inter_threads=device.threads,
            intra_threads=1,
        )


def search(
    translator: Any, sources: Sentences, beam: int, length_penalty: float, batch: int = _BATCH
) -> list[list[int]]:
    """Sources go by length, so that each has the limit on its output that our search gives it."""
    results: dict[int, Any] = {}
    for length, group in groupby(sorted(enumerate(sources), key=_length), key=_length):
        rows, own = zip(*group, strict=True)
        waiting = translator.translate_batch(
            [[_name(number) for number in source] for source in own],
            beam_size=beam,
            length_penalty=length_penalty,
            max_batch_size=batch,
            max_input_length=0,
            max_decoding_length=2 * length + 10,
            disable_unk=True,
            suppress_sequences=[[_name(PAD)]],
            asynchronous=True,
        )
        results.update(zip(rows, waiting, strict=True))
    return [[*map(int, results[row].result().hypotheses[0])] for row in range(len(sources))]


def _length(item: tuple[int, Sequence[int]]) -> int:
    return len(item[1])


def _name(number: int) -> str:
    return _SPECIALS[number] if number < len(_SPECIALS) else str(number)


class CTranslateEngine(TorchEngine):
    """What CTranslate2 has no model or no cuBLAS for is left to the torch engine."""

    def search(
        self, checkpoint: Path, sources: Sentences, beam: int, length_penalty: float, device: Device
    ) -> list[list[int]]:
        config = load_config(checkpoint)
        if config.architecture != "transformer" or config.second_encoder or not can_use(device):
            return super().search(checkpoint, sources, beam, length_penalty, device)
        translator, batch = load(checkpoint, device), _BATCH
        while batch:
            try:
                return search(translator, sources, beam, length_penalty, batch)
            except RuntimeError as error:
                # CTranslate2 has no class of its own for it.
                if "out of memory" not in str(error):
                    raise
                batch //= 4
        raise NsmtError(TOO_LARGE)
