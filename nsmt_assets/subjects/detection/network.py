"""The tagger's network: a low-rank adapter (Hu et al. 2022) on the encoder's upper layers, and
heads over words.

What the parser and the verb endings say of each word joins its subwords below the adapted layers,
and again above them, so that the adapter need only learn where they are wrong.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from nsmt_assets.parsing.encoder import LOWER_LAYERS
from nsmt_assets.parsing.transformer import LINEAR, Layer, Transformer
from nsmt_assets.subjects.detection.features import AGREEMENTS, BUCKETS, KINDS, LABELS, Passage
from nsmt_assets.subjects.judge.layers import NEVER, BothWays, perceptron
from nsmt_assets.subjects.judge.scene import PERSONS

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


class LowRank(nn.Module):
    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen
        self.narrow = nn.Parameter(torch.randn(rank, frozen.in_features) / frozen.in_features**0.5)
        self.widen = nn.Parameter(torch.zeros(frozen.out_features, rank))

    def forward(self, states: Tensor) -> Tensor:
        change = (states @ self.narrow.T).flatten(0, 1)
        adapted = torch.addmm(self.frozen(states).flatten(0, 1), change, self.widen.T)
        return adapted.unflatten(0, states.shape[:2])

    def merged(self) -> nn.Linear:
        weight = torch.addmm(self.frozen.weight, self.widen, self.narrow)
        self.frozen.weight = nn.Parameter(weight, requires_grad=False)
        return self.frozen


class Network(nn.Module):
    def __init__(self, encoder: Transformer, shape: Shape) -> None:
        super().__init__()
        self.layers, self.shape = encoder.layers[LOWER_LAYERS:], shape
        for layer in self.layers:
            for name in LINEAR:
                setattr(layer, name, LowRank(getattr(layer, name), shape.rank))
        self.features = nn.EmbeddingBag(BUCKETS, shape.feature_width, mode="sum", padding_idx=0)
        nn.init.normal_(self.features.weight, std=0.02)
        self.to_encoder = nn.Linear(shape.feature_width, encoder.width, bias=False)
        nn.init.zeros_(self.to_encoder.weight)
        self.to_word = nn.Linear(3 * encoder.width + shape.feature_width, shape.word_width)
        self.sequence = BothWays(shape.word_width)
        self.dropout = nn.Dropout(0.1)
        self.labels = nn.Linear(shape.word_width, len(LABELS))
        self.agreements = nn.Linear(shape.word_width, len(AGREEMENTS))
        self.as_verb = nn.Linear(shape.word_width, shape.pointer_width)
        self.as_subject = nn.Linear(shape.word_width, shape.pointer_width)
        self.sites = perceptron(shape.word_width, shape.word_width, 1 + len(PERSONS), 0.1)

    def learnt(self) -> dict[str, nn.Parameter]:
        return {name: value for name, value in self.named_parameters() if value.requires_grad}

    def merge(self) -> None:
        """Fold the adapter into the encoder, after which it costs no time and cannot learn."""
        for layer in self.layers:
            for name in LINEAR:
                setattr(layer, name, getattr(layer, name).merged())
            cast(Layer, layer).quantise()

    def forward(self, passages: Sequence[Passage], frozen: Sequence[Tensor]) -> Scores:
        """`frozen` has each passage's states in the last layer that is not adapted."""

        def padded(rows: list[Sequence[object]], value: int = 0) -> Tensor:
            return pad_sequence([torch.tensor(row) for row in rows], True, value)

        owners = padded([passage.owners for passage in passages], -2)
        edges = padded([passage.edges for passage in passages])
        hashed = padded([passage.features for passage in passages])
        is_word = hashed[..., 0] > 0
        rows = torch.arange(len(passages))[:, None]

        features = self.features(hashed.flatten(0, 1)).unflatten(0, hashed.shape[:2])
        # In float32 its last bits would depend on the batch, and the encoder's rounding grows them
        spread = (features.double() @ self.to_encoder.weight.double().T).float()
        below = pad_sequence(list(frozen), True).float()
        top = below + spread[rows, owners.clamp(min=0)] * (owners >= 0)[..., None]
        mask = (owners > -2)[:, None, None]
        for layer in self.layers:
            top = layer(top, None if mask.all() else mask)
        first, last = edges.unbind(-1)
        parts = [top[rows, first], top[rows, last], below[rows, last], features]
        words = nn.functional.gelu(self.to_word(self.dropout(torch.cat(parts, -1))))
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
