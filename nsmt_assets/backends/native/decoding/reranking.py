"""Reranking a search's hypotheses by how well a reconstructor rebuilds the source from each."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch.nn import functional as F

from nsmt_assets.backends.memory import in_parts
from nsmt_assets.backends.native.config import EOS, PAD
from nsmt_assets.backends.native.decoding.search import Hypothesis, padded
from nsmt_assets.backends.native.models.seq2seq import Seq2Seq, shifted

_CANDIDATES_AT_ONCE = 256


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
