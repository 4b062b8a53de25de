"""The tagger's network: a low-rank adapter (Hu et al. 2022) on the encoder's upper layers, and
heads over words.

What the parser and the verb endings say of each word joins its subwords below the adapted layers,
and again above them, so that the adapter need only learn where they are wrong.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import peft
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from nsmt_assets.parsing.encoder import ENCODER, UPPER_LAYERS
from nsmt_assets.parsing.pretrained import EPSILON, HEADS, LINEAR, WIDTH, LayerWeights
from nsmt_assets.subjects.detection.features import AGREEMENTS, BUCKETS, KINDS, LABELS, Passage
from nsmt_assets.subjects.judge.scene import PERSONS
from training.judge.layers import NEVER, BothWays, perceptron, summed

_NULL = KINDS.index("null")


@dataclass(frozen=True)
class Shape:
    rank: int = 16
    feature_width: int = 48
    word_width: int = 256
    pointer_width: int = 64


class Scores(NamedTuple):
    labels: Tensor
    """[passages, words, labels]"""
    agreements: Tensor
    """[passages, words, persons and numbers]"""
    subjects: Tensor
    """[passages, verbs, words]: how likely each word is to head each verb's subject."""
    sites: Tensor
    """[passages, words]: the log probability that the word is a site's verb."""
    who: Tensor
    """[passages, words, persons]: the log odds that each may be meant there."""


class Inputs(NamedTuple):
    """Passages as padded tensors."""

    lower: Tensor
    """[passages, subwords, width]: the states in the last layer that is not adapted."""
    owners: Tensor
    edges: Tensor
    hashed: Tensor


def _frozen(module: nn.Module, weight: np.ndarray, bias: np.ndarray) -> nn.Module:
    weights = {"weight": torch.from_numpy(weight), "bias": torch.from_numpy(bias)}
    module.load_state_dict(weights, assign=True)
    return module.requires_grad_(False)


def _linear(weight: np.ndarray, bias: np.ndarray) -> nn.Module:
    outputs, inputs = weight.shape
    return _frozen(nn.Linear(inputs, outputs, device="meta"), weight, bias)


def _adapt(layers: nn.Module, rank: int) -> None:
    """Put an adapter on each matrix. The learning rates were tuned for this first draw."""
    config = peft.LoraConfig(r=rank, lora_alpha=rank, target_modules=list(LINEAR))
    for name, weights in peft.inject_adapter_in_model(config, layers).named_parameters():
        if "lora_A" in name:
            nn.init.normal_(weights, std=weights.size(1) ** -0.5)


def _stored_name(name: str) -> str:
    return name.replace("lora_A.default.weight", "narrow").replace("lora_B.default.weight", "widen")


class EncoderLayer(nn.Module):
    def __init__(self, weights: LayerWeights) -> None:
        super().__init__()
        self.qkv, self.attended, self.up, self.down = (
            _linear(weights[f"{name}.weight"], weights[f"{name}.bias"]) for name in LINEAR
        )
        self.attention_norm, self.output_norm = (
            _frozen(
                nn.LayerNorm(WIDTH, EPSILON), weights[f"{name}.weight"], weights[f"{name}.bias"]
            )
            for name in ("attention_norm", "output_norm")
        )

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        """States are [batch, length, width]; a mask, [batch, 1, 1, length], is false at padding."""
        query, key, value = self.qkv(states).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(query, key, value, mask)
        states = self.attention_norm(states + self.attended(mixed.transpose(1, 2).flatten(2)))
        return self.output_norm(states + self.down(functional.gelu(self.up(states))))


class Network(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape, layer = shape, ENCODER.pretrained().layer
        self.layers = nn.ModuleList(EncoderLayer(layer(at)) for at in UPPER_LAYERS)
        _adapt(self.layers, shape.rank)
        self.features = nn.Embedding(BUCKETS, shape.feature_width)
        nn.init.normal_(self.features.weight, std=0.02)
        self.to_encoder = nn.Linear(shape.feature_width, WIDTH, bias=False)
        nn.init.zeros_(self.to_encoder.weight)
        self.to_word = nn.Linear(3 * WIDTH + shape.feature_width, shape.word_width)
        self.sequence = BothWays(shape.word_width)
        self.dropout = nn.Dropout(0.1)
        self.labels = nn.Linear(shape.word_width, len(LABELS))
        self.agreements = nn.Linear(shape.word_width, len(AGREEMENTS))
        self.as_verb = nn.Linear(shape.word_width, shape.pointer_width)
        self.as_subject = nn.Linear(shape.word_width, shape.pointer_width)
        self.sites = perceptron(shape.word_width, shape.word_width, 1 + len(PERSONS), 0.1)

    def learnt(self) -> dict[str, nn.Parameter]:
        """The weights that are trained, by their names in the stored file."""
        return {_stored_name(n): own for n, own in self.named_parameters() if own.requires_grad}

    def forward(self, passages: Sequence[Passage], frozen: Sequence[Tensor]) -> Scores:
        """`frozen` has each passage's states in the last layer that is not adapted."""

        def padded(rows: list[Sequence[object]], value: int = 0) -> Tensor:
            return pad_sequence([torch.tensor(row) for row in rows], True, value)

        given = Inputs(
            pad_sequence(list(frozen), True).float(),
            padded([passage.owners for passage in passages], -2),
            padded([passage.edges for passage in passages]),
            padded([passage.features for passage in passages]),
        )
        top, mask = self.below(given), (given.owners > -2)[:, None, None]
        for layer in self.layers:
            top = layer(top, None if mask.all() else mask)
        return self.above(given, top)

    def below(self, given: Inputs) -> Tensor:
        """What the adapted layers read."""
        rows, owners = torch.arange(len(given.owners))[:, None], given.owners
        spread = self.to_encoder(summed(self.features, given.hashed))
        return given.lower + spread[rows, owners.clamp(min=0)] * (owners >= 0)[..., None]

    def above(self, given: Inputs, top: Tensor) -> Scores:
        """The scores, from what the adapted layers wrote."""
        rows, is_word = torch.arange(len(top))[:, None], given.hashed[..., 0] > 0
        (first, last), features = given.edges.unbind(-1), summed(self.features, given.hashed)
        parts = [top[rows, first], top[rows, last], given.lower[rows, last], features]
        words = functional.gelu(self.to_word(self.dropout(torch.cat(parts, -1))))
        words = self.dropout(self.sequence(words, is_word))

        subjects = self.as_verb(words) @ self.as_subject(words).mT / self.shape.pointer_width**0.5
        labels, of_sites = self.labels(words).float(), self.sites(words).float()
        return Scores(
            labels=labels,
            agreements=self.agreements(words),
            subjects=subjects.masked_fill(~is_word[:, None], NEVER),
            sites=_sites(labels, of_sites[..., 0]),
            who=of_sites[..., 1:],
        )


def _sites(labels: Tensor, shift: Tensor) -> Tensor:
    """Treebanks and the labelling guide draw the line around a dropped subject a little apart.

    So a site is a clause whose kind is `null`, once the odds of that kind are shifted.
    """
    kinds = labels[..., 1:] + shift[..., None] * (torch.arange(len(KINDS)) == _NULL)
    return labels.log_softmax(-1)[..., 1:].logsumexp(-1) + kinds.log_softmax(-1)[..., _NULL]
