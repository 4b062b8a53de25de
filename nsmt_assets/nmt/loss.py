"""Label-smoothed cross-entropy over the output layer (Szegedy et al. 2016)."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from nsmt_assets.nmt.config import EOS, PAD
from nsmt_assets.nmt.model import Seq2Seq

_ROWS_IN_CACHE = 256


def summed_loss(model: Seq2Seq, source: Tensor, target: Tensor, smoothing: float) -> Tensor:
    """The loss of (batch, length) targets, summed over their symbols, in nats."""
    previous = F.pad(target[:, :-1], (1, 0), value=EOS)
    real = (target != PAD).flatten().nonzero()[:, 0]
    states = model(source, previous).flatten(0, 1).index_select(0, real)
    wanted = target.flatten()[real]
    if states.requires_grad and not states.is_cuda:
        return _OutputLayerLoss.apply(states, model.output_weight, wanted, smoothing)
    logits = F.linear(states, model.output_weight).float()
    return F.cross_entropy(logits, wanted, reduction="sum", label_smoothing=smoothing)


class _OutputLayerLoss(torch.autograd.Function):
    """Takes the gradient a few rows at a time, while their logits are still in the CPU's cache."""

    @staticmethod
    def forward(ctx: Any, states: Tensor, weight: Tensor, wanted: Tensor, eps: float) -> Tensor:
        loss = states.new_zeros(())
        by_states, by_weight = [], torch.zeros_like(weight)
        for rows, symbols in zip(
            states.split(_ROWS_IN_CACHE), wanted[:, None].split(_ROWS_IN_CACHE), strict=True
        ):
            logs = F.linear(rows, weight).log_softmax(dim=1)
            loss -= (1 - eps) * logs.gather(1, symbols).sum() + eps * logs.sum() / len(weight)
            by_logits = logs.exp_().sub_(eps / len(weight))
            by_logits.scatter_add_(1, symbols, rows.new_full(symbols.shape, eps - 1))
            by_states.append(by_logits @ weight)
            by_weight.addmm_(by_logits.T, rows)
        ctx.save_for_backward(torch.cat(by_states), by_weight)
        return loss

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor, Tensor, None, None]:
        by_states, by_weight = ctx.saved_tensors
        return by_states * scale, by_weight * scale, None, None
