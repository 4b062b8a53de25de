"""One step of a search: each sentence's best next symbols, without sorting the vocabulary."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from nsmt_assets.backends.native.config import EOS, PAD, UNK
from nsmt_assets.backends.native.models.matmul import LayerOfWeights, float_layer

_LOGITS_IN_CACHE = 2**20
_BITS_A_NAT = 1 / math.log(2)
"""Logits are in bits here, since powers of two are several times as fast on a CPU."""
_SAFE_BITS = 80


class Extender:
    """The k best symbols lie in the k blocks with the highest maxima, and a maximum is cheap.

    A block is every nth symbol. With n a multiple of 64, the CPU takes maxima in whole vectors.
    """

    def __init__(self, weight: Tensor, layer: LayerOfWeights = float_layer) -> None:
        self.size = len(weight)
        self.blocks = 64 * max(round(self.size / 2048), 1)
        self._logits = layer(F.pad(weight * _BITS_A_NAT, (0, 0, 0, -self.size % self.blocks)))

    def best(
        self, states: Tensor, scores: Tensor, must_end: Tensor, may_end: bool, count: int
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The scores, hypotheses and symbols, each (sentences, count), best first."""
        at_once = max(_LOGITS_IN_CACHE // (scores.size(1) * self.size), 16)
        at_once = len(scores) if states.is_cuda else 2 ** (at_once.bit_length() - 1)
        parts = [
            self._candidates(*part, may_end, count)
            for part in zip(
                states.unflatten(0, scores.shape).split(at_once),
                (scores * _BITS_A_NAT).split(at_once),
                must_end.split(at_once),
                strict=True,
            )
        ]
        found, chosen = map(torch.cat, zip(*parts, strict=True))
        top, ranks = found.flatten(1).topk(min(count, found[0].numel(), scores.size(1) * self.size))
        chosen = chosen.gather(1, ranks // found.size(2))
        symbols = ranks % found.size(2) * self.blocks + chosen % self.blocks
        return top / _BITS_A_NAT, chosen // self.blocks, symbols.clamp_(max=self.size - 1)

    def _candidates(
        self, states: Tensor, scores: Tensor, must_end: Tensor, may_end: bool, count: int
    ) -> tuple[Tensor, Tensor]:
        """The scores in the best blocks, and those blocks, numbered through all hypotheses."""
        logits = self._logits(states).float()
        logits[:, :, self.size :] = -torch.inf
        grid = logits.unflatten(2, (-1, self.blocks))
        maxima = grid.amax(dim=2)
        offsets = scores - _log_of_sum(logits, maxima.amax(dim=2))

        for symbol in (PAD, UNK) if may_end else (PAD, UNK, EOS):
            logits[:, :, symbol] = -torch.inf
        maxima[:, :, : UNK + 1] = grid[:, :, :, : UNK + 1].amax(dim=2)
        if must_end.any():
            logits[must_end, :, EOS + 1 :] = -torch.inf
            maxima = grid.amax(dim=2)

        maxima = maxima.add_(offsets[:, :, None]).flatten(1)
        chosen = maxima.topk(min(count, maxima.size(1)), sorted=False).indices
        sentences = torch.arange(len(chosen), device=chosen.device)[:, None]
        hypotheses = chosen // self.blocks
        found = grid[sentences, hypotheses, :, chosen % self.blocks]
        return found.add_(offsets.gather(1, hypotheses)[:, :, None]), chosen


def _log_of_sum(logits: Tensor, highest: Tensor) -> Tensor:
    """`logsumexp` in base two, over the last dimension. Few need the usual shift, which is slow."""
    if logits.is_cpu and highest.abs().max() < _SAFE_BITS:
        return logits.exp2().sum(dim=-1).log2_()
    return (logits - highest[..., None]).exp2_().sum(dim=-1).log2_().add_(highest)
