"""fairseq's weights as the torch engine's."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import torch
from torch import Tensor

from nsmt_assets.backends.native.config import ModelConfig

Weights = Mapping[str, Tensor]
_Named = Iterator[tuple[str, Tensor]]
_PARTS = ("weight", "bias")


def converted_config(model: ModelConfig) -> ModelConfig:
    """With shared embeddings, fairseq's output layer covers the source's symbols too."""
    outputs = model.vocabulary_size if model.share_embeddings else model.target_size
    is_lstm = model.architecture != "transformer"
    return replace(model, target_size=outputs, like_fairseq=True, input_feeding=is_lstm)


def converted_weights(model: ModelConfig, theirs: Weights) -> dict[str, Tensor]:
    # fairseq numbers a start symbol first, which translation never uses.
    ours = {"embedding.weight": theirs["decoder.embed_tokens.weight"][1:]}
    if not model.share_embeddings:
        ours["source_embedding.weight"] = theirs["encoder.embed_tokens.weight"][1:]
    ours.update((_transformer if model.architecture == "transformer" else _lstm)(model, theirs))
    return {name: tensor.clone() for name, tensor in ours.items()}


def _joined(theirs: Weights, ours: str, *names: str) -> _Named:
    for part in _PARTS:
        yield f"{ours}.{part}", torch.cat([theirs[f"{name}.{part}"] for name in names])


def _transformer(model: ModelConfig, theirs: Weights) -> _Named:
    for side in ("encoder", "decoder"):
        if model.pre_norm:
            yield from _joined(theirs, f"{side}_norm", f"{side}.layer_norm")
        attentions = {"attention": "self_attn"}
        attentions |= {"source_attention": "encoder_attn"} if side == "decoder" else {}
        for index in range(model.layers):
            here, there = f"{side}.{index}", f"{side}.layers.{index}"
            for own, other in attentions.items():
                a, b = f"{here}.{own}", f"{there}.{other}"
                yield from _joined(theirs, f"{a}.query", f"{b}.q_proj")
                yield from _joined(theirs, f"{a}.key_value", f"{b}.k_proj", f"{b}.v_proj")
                yield from _joined(theirs, f"{a}.output", f"{b}.out_proj")
                yield from _joined(theirs, f"{a}.norm", f"{b}_layer_norm")
            for own, other in (("expand", "fc1"), ("output", "fc2"), ("norm", "final_layer_norm")):
                yield from _joined(theirs, f"{here}.feed_forward.{own}", f"{there}.{other}")


def _gates(tensor: Tensor) -> Tensor:
    """The three sigmoid gates together, then the candidate."""
    keep, forget, candidate, show = tensor.chunk(4)
    return torch.cat([keep, forget, show, candidate])


def _lstm(model: ModelConfig, theirs: Weights) -> _Named:
    width = model.width
    yield from _joined(theirs, "first_hidden", "decoder.encoder_hidden_proj")
    yield from _joined(theirs, "first_cell", "decoder.encoder_cell_proj")
    for index in range(model.layers):
        for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh"):
            for way in ("", "_reverse"):
                yield (
                    f"encoder.{index}.{name}_l0{way}",
                    theirs[f"encoder.lstm.{name}_l{index}{way}"],
                )
        cell = f"decoder.layers.{index}"
        weight = _gates(torch.cat([theirs[f"{cell}.weight_ih"], theirs[f"{cell}.weight_hh"]], 1))
        bias = _gates(theirs[f"{cell}.bias_ih"] + theirs[f"{cell}.bias_hh"])
        yield f"decoder.{index}.weight", weight[:, -2 * width :]
        yield f"decoder.{index}.bias" if index else "from_symbol.bias", bias
        if not index:
            yield "from_symbol.weight", weight[:, :width]
    if model.architecture == "lstm_attention":
        query, output = (theirs[f"decoder.attention.{n}_proj.weight"] for n in ("input", "output"))
        yield "key_value.weight", torch.cat([query.T, output[:, : 2 * width]])
        yield "combine.weight", output[:, 2 * width :]
