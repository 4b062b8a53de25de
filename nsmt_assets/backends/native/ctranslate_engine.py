"""Searching with CTranslate2, on a Transformer of either engine."""

import ctypes
import tempfile
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import ctranslate2
import torch
from torch import Tensor

from nsmt_assets.backends import interruption
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.memory import TOO_LARGE
from nsmt_assets.backends.native.config import PAD, ModelConfig
from nsmt_assets.backends.native.decoding import integers
from nsmt_assets.backends.native.decoding.search import Hypothesis
from nsmt_assets.backends.native.models.seq2seq import Seq2Seq
from nsmt_assets.backends.native.models.transformer import positions
from nsmt_assets.backends.native.models.weights import load_config, load_model
from nsmt_assets.backends.native.torch_engine import Searcher, TorchEngine
from nsmt_assets.errors import NsmtError
from nsmt_assets.hardware import in_parts_of

Sentences = Sequence[Sequence[int]]
_SPECIALS = ["<s>", "</s>", "<unk>"]
_MOST_POSITIONS, _BATCH, _SOURCES_BETWEEN_POLLS = 8192, 32, 512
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


def _matrix(spec: Any, weight: Tensor, in_integers: bool) -> None:
    spec.weight = weight.numpy()
    if in_integers:
        spec.weight, spec.weight_scale = (own.numpy() for own in integers.rounded(weight))


def _norm(spec: Any, norm: Any) -> None:
    spec.gamma, spec.beta = norm.weight.numpy(), norm.bias.numpy()


def _stack(
    spec: Any, layers: Any, last_norm: Any, table: Any, config: ModelConfig, in_integers: bool
) -> None:
    def _linear(spec: Any, *parts: Any) -> None:
        _matrix(spec, torch.cat([part.weight for part in parts]), in_integers)
        spec.bias = torch.cat([part.bias for part in parts]).numpy()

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


def convert(
    checkpoint: Path, folder: Path, symbols: Sequence[str] = (), in_integers: bool = False
) -> None:
    """Write a Transformer for CTranslate2. Without `symbols`, each is named by its number."""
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
        config,
        in_integers,
    )
    _stack(
        spec.decoder, model.decoder, model.decoder_norm, model.output_weight, config, in_integers
    )
    _matrix(spec.decoder.projection, model.output_weight, in_integers)
    names = list(map(_name, range(config.vocabulary_size)))
    names[len(_SPECIALS) : len(symbols)] = symbols[len(_SPECIALS) :]
    spec.register_source_vocabulary(names)
    spec.register_target_vocabulary(names[: config.target_size])
    spec.config.decoder_start_token = "</s>"
    spec.validate()
    spec.optimize()
    spec.save(str(folder))


def load(checkpoint: Path, device: Device, in_integers: bool = False) -> Any:
    """With a translator on each core, which is its fastest."""
    floats = "float16" if device.mixed_precision and device.name == "cuda" else "float32"
    with tempfile.TemporaryDirectory() as folder:
        convert(checkpoint, Path(folder), in_integers=in_integers)
        return ctranslate2.Translator(
            folder,
            device.name,
            compute_type="int8" if in_integers else floats,
            inter_threads=device.threads,
            intra_threads=1,
        )


def search(
    translator: Any, sources: Sentences, beam: int, length_penalty: float, **options: Any
) -> list[list[Hypothesis]]:
    """Sources go by length, so that each has the limit on its output that our search gives it."""
    results: dict[int, Any] = {}
    longest_first = sorted(enumerate(sources), key=_length, reverse=True)
    for length, group in groupby(longest_first, key=_length):
        for part in in_parts_of(_SOURCES_BETWEEN_POLLS, list(group)):
            interruption.stop_if_asked()
            waiting = translator.translate_batch(
                [[_name(number) for number in source] for _, source in part],
                beam_size=beam,
                length_penalty=length_penalty,
                max_input_length=0,
                max_decoding_length=2 * length + 10,
                disable_unk=True,
                suppress_sequences=[[_name(PAD)]],
                return_scores=True,
                asynchronous=True,
                **{"max_batch_size": _BATCH} | options,
            )
            results.update(zip((row for row, _ in part), waiting, strict=True))
    return [
        [
            Hypothesis(score, [*map(int, names)])
            for score, names in zip(own.scores, own.hypotheses, strict=True)
        ]
        for own in (results[row].result() for row in range(len(sources)))
    ]


def _length(item: tuple[int, Sequence[int]]) -> int:
    return len(item[1])


def _name(number: int) -> str:
    return _SPECIALS[number] if number < len(_SPECIALS) else str(number)


class CTranslateEngine(TorchEngine):
    """What CTranslate2 has no model or no cuBLAS for is left to the torch engine."""

    in_integers = False

    def _runs_on(self, device: Device) -> bool:
        return can_use(device)

    def searcher(self, checkpoint: Path, device: Device) -> Searcher:
        config = load_config(checkpoint)
        if (
            config.architecture != "transformer"
            or config.second_encoder
            or not self._runs_on(device)
        ):
            return super().searcher(checkpoint, device)
        translator = load(checkpoint, device, self.in_integers)

        def found(
            sources: Sentences, beam: int, length_penalty: float, only_best: bool
        ) -> list[list[Hypothesis]]:
            options = {"max_batch_size": _BATCH, "num_hypotheses": 1 if only_best else beam}
            while options["max_batch_size"]:
                try:
                    return search(translator, sources, beam, length_penalty, **options)
                except RuntimeError as error:
                    # CTranslate2 has no class of its own for it.
                    if "out of memory" not in str(error):
                        raise
                    options["max_batch_size"] //= 4
            raise NsmtError(TOO_LARGE)

        return found


class Int8Engine(CTranslateEngine):
    """Multiplies 8-bit integers, on a CPU: with CTranslate2, or in our search where that has no
    such model. A GPU keeps to floats."""

    in_integers = True

    def _runs_on(self, device: Device) -> bool:
        return device.name == "cpu"

    def _to_search(self, model: Seq2Seq, device: Device) -> Seq2Seq:
        is_plain_cpu = device.name == "cpu" and not device.mixed_precision
        return integers.in_integers(model) if is_plain_cpu else model
