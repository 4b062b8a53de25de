"""Reconstructors (Wang et al. 2018): attentional decoders that rebuild the labelled source."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from nsmt_assets.backends.memory import in_parts
from nsmt_assets.backends.native.config import EOS, PAD
from nsmt_assets.backends.native.decoding.search import Hypothesis, padded
from nsmt_assets.backends.native.models.matmul import LSTM, Linear
from nsmt_assets.backends.native.models.seq2seq import Seq2Seq, embeddings, shifted

_CANDIDATES_AT_ONCE = 256


class Reconstructor(nn.Module):
    """One recurrent layer with attention.

    Sharing the translation's embeddings, or reading what its output layer reads, would leave a
    narrow model too little room to translate.
    """

    def __init__(self, symbols: int, width: int, memory_width: int) -> None:
        super().__init__()
        self.embedding, self.embedding_scale = embeddings(symbols, width), width**0.5
        self.recurrence = LSTM(width, width, batch_first=True)
        self.key_value = Linear(memory_width, 2 * width)
        self.combine = Linear(2 * width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, wanted: Tensor, memory: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """States for (batch, steps) symbols, and the weight that turns them into logits.

        It attends over the `real` states of a (batch, length, width) memory.
        """
        hidden = self.recurrence(self.embedding(shifted(wanted)) * self.embedding_scale)[0]
        keys, values = self.key_value(memory).chunk(2, dim=2)
        weights = (hidden @ keys.mT).masked_fill(~real[:, None], -torch.inf).softmax(dim=2)
        states = self.norm(self.combine(torch.cat([hidden, weights @ values], dim=2)))
        return states, self.embedding.weight


def attach(model: Seq2Seq) -> None:
    """They draw on a generator of their own, so the rest trains as it would without them."""
    config = model.config
    widths = {"encoder": model.encoded_width, "decoder": config.width}
    with torch.random.fork_rng(devices=[]):
        for side in widths if config.reconstruct == "both" else [str(config.reconstruct)]:
            model.reconstructors[side] = Reconstructor(
                config.vocabulary_size, config.width, widths[side]
            )


class Candidate(NamedTuple):
    symbols: list[int]
    score: float
    reconstruction: float
    """The mean log-probability of the labelled source's symbols, from the decoder's states."""


@torch.inference_mode()
def candidates(
    model: Seq2Seq,
    sources: Sequence[Sequence[int]],
    labelled: Sequence[Sequence[int]],
    found: Sequence[list[Hypothesis]],
) -> list[list[Candidate]]:
    """The encoder's states are alike for all of a sentence's hypotheses, so are left out."""
    device, scored = model.output_weight.device, list[list[Candidate]]([] for _ in found)
    flat = [(row, hypothesis) for row, own in enumerate(found) for hypothesis in own]
    flat.sort(key=lambda item: len(sources[item[0]]))

    def rebuilt(batch: list[tuple[int, Hypothesis]]) -> list[float]:
        source, wanted = (
            padded([side[row] for row, _ in batch], device) for side in (sources, labelled)
        )
        target = padded([[*hypothesis.symbols, EOS] for _, hypothesis in batch], device)
        state = model.encode(source)
        model.decode(shifted(target), state)
        states, weight = model.reconstructors["decoder"](wanted, state.decoded, target != PAD)
        return [
            -float(F.cross_entropy(F.linear(own, weight), symbols, ignore_index=PAD))
            for own, symbols in zip(states, wanted, strict=True)
        ]

    for at in range(0, len(flat), _CANDIDATES_AT_ONCE):
        batch = flat[at : at + _CANDIDATES_AT_ONCE]
        for (row, hypothesis), score in zip(batch, in_parts(rebuilt, batch), strict=True):
            scored[row].append(Candidate(hypothesis.symbols, hypothesis.score, score))
    return scored


def reranked(options: Sequence[Sequence[Candidate]], weight: float) -> list[list[int]]:
    return [max(own, key=lambda c: c.score + weight * c.reconstruction).symbols for own in options]
