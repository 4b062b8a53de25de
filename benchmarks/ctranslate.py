"""Our Transformer's weights in CTranslate2, to compare its search with ours."""

import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import torch
from ctranslate2.specs import TransformerSpec

from nsmt_assets.nmt.engine import Device
from nsmt_assets.nmt.transformer import positions
from nsmt_assets.nmt.weights import load_model

Sentences = Sequence[Sequence[int]]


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
    spec.position_encodings.encodings = positions(
        2 * config.like_fairseq, 1024, config.width, table.device
    ).numpy()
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


def search(
    checkpoint: Path, sources: Sentences, device: Device, _: Callable[[str], None]
) -> tuple[float, Sentences]:
    """In float32, with a translator on each core, which is its fastest on few cores."""
    model = load_model(checkpoint).requires_grad_(False)
    config = model.config
    spec = TransformerSpec.from_config(config.layers, config.heads, pre_norm=config.pre_norm)
    _stack(
        spec.encoder,
        model.encoder,
        model.encoder_norm,
        (model.source_embedding or model.embedding).weight,
        model,
    )
    _stack(spec.decoder, model.decoder, model.decoder_norm, model.output_weight, model)
    spec.decoder.projection.weight = model.output_weight.numpy()
    names = ["<s>", "</s>", "<unk>", *map(str, range(3, config.vocabulary_size))]
    spec.register_source_vocabulary(names)
    spec.register_target_vocabulary(names[: config.target_size])
    spec.config.decoder_start_token = "</s>"
    spec.validate()
    spec.optimize()
    with tempfile.TemporaryDirectory() as folder:
        spec.save(folder)
        translator = ctranslate2.Translator(
            folder, compute_type="float32", inter_threads=device.threads, intra_threads=1
        )
    started = time.perf_counter()
    found = translator.translate_batch(
        [[names[number] for number in source] for source in sources],
        beam_size=5,
        max_batch_size=64,
        max_decoding_length=2 * max(map(len, sources)) + 10,
        disable_unk=True,
    )
    return time.perf_counter() - started, [[*map(int, own.hypotheses[0])] for own in found]
