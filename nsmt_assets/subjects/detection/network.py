"""The tagger's network: a low-rank adapter (Hu et al. 2022) on the encoder, and heads over words.

What the parser and the verb endings say of each word joins its subwords at the encoder's input,
and again above it, so that the adapter need only learn where they are wrong.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from nsmt_assets.parsing.transformer import LINEAR, Transformer
from nsmt_assets.subjects.detection.features import AGREEMENTS, BUCKETS, LABELS, Passage


@dataclass(frozen=True)
class Shape:
    depth: int = 8
    rank: int = 24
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
        self.encoder, self.shape = encoder, shape
        for layer in encoder.layers:
            for name in LINEAR:
                setattr(layer, name, LowRank(getattr(layer, name), shape.rank))
        self.features = nn.EmbeddingBag(BUCKETS, shape.feature_width, mode="sum", padding_idx=0)
        nn.init.normal_(self.features.weight, std=0.02)
        self.to_encoder = nn.Linear(shape.feature_width, encoder.width, bias=False)
        nn.init.zeros_(self.to_encoder.weight)
        self.to_word = nn.Linear(3 * encoder.width + shape.feature_width, shape.word_width)
        self.sequence = nn.LSTM(shape.word_width, shape.word_width // 2, bidirectional=True)
        self.dropout = nn.Dropout(0.1)
        self.labels = nn.Linear(shape.word_width, len(LABELS))
        self.agreements = nn.Linear(shape.word_width, len(AGREEMENTS))
        self.as_verb = nn.Linear(shape.word_width, shape.pointer_width)
        self.as_subject = nn.Linear(shape.word_width, shape.pointer_width)

    def learnt(self) -> dict[str, nn.Parameter]:
        return {name: value for name, value in self.named_parameters() if value.requires_grad}

    def merge(self) -> None:
        """Fold the adapter into the encoder, after which it costs no time and cannot learn."""
        for layer in self.encoder.layers:
            for name in LINEAR:
                setattr(layer, name, getattr(layer, name).merged())
        self.encoder.quantise()

    def forward(self, passages: Sequence[Passage]) -> Scores:
        def padded(rows: list[Sequence[object]], value: int = 0) -> Tensor:
            return pad_sequence([torch.tensor(row) for row in rows], True, value)

        ids = padded([passage.subwords for passage in passages], -1)
        owners = padded([passage.owners for passage in passages], -1)
        edges = padded([passage.edges for passage in passages])
        hashed = padded([passage.features for passage in passages])
        counts = torch.tensor([len(passage.edges) for passage in passages])
        rows = torch.arange(len(passages))[:, None]

        features = self.features(hashed.flatten(0, 1)).unflatten(0, hashed.shape[:2])
        # In float32 its last bits would depend on the batch, and the encoder's rounding grows them
        spread = (features.double() @ self.to_encoder.weight.double().T).float()
        added = spread[rows, owners] * (owners >= 0)[..., None]
        layers = self.encoder(ids.clamp(min=0), ids >= 0, added)
        top, middle = layers[-1], layers[len(layers) // 2]
        first, last = edges.unbind(-1)
        parts = [top[rows, first], top[rows, last], middle[rows, first], features]
        words = nn.functional.gelu(self.to_word(self.dropout(torch.cat(parts, -1))))
        packed = pack_padded_sequence(words, counts, batch_first=True, enforce_sorted=False)
        words = self.dropout(words + pad_packed_sequence(self.sequence(packed)[0], True)[0])

        subjects = self.as_verb(words) @ self.as_subject(words).mT / self.shape.pointer_width**0.5
        is_padding = torch.arange(words.shape[1]) >= counts[:, None]
        subjects = subjects.masked_fill(is_padding[:, None], -1e4)
        return Scores(self.labels(words), self.agreements(words), subjects)
