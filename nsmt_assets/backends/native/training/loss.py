"""Label-smoothed cross-entropy over the output layer (Szegedy et al. 2016)."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from nsmt_assets.backends.native.config import PAD, TrainConfig
from nsmt_assets.backends.native.models.matmul import linear, weight_gradient
from nsmt_assets.backends.native.models.seq2seq import Seq2Seq, shifted

_ROWS_IN_CACHE = 256


class Objective(nn.Module):
    """A batch's loss. As a module, it can be compiled and shared among processes whole."""

    def __init__(self, model: Seq2Seq, config: TrainConfig) -> None:
        super().__init__()
        self.model, self.config = model, config

    def forward(self, source: Tensor, target: Tensor, labelled: Tensor | None = None) -> Tensor:
        """The translation's loss, then that of each reconstructor that is being trained."""
        model, smoothing = self.model, self.config.label_smoothing
        state = model.encode(source)
        states = model.decode(shifted(target), state)
        losses = [summed_loss(states, model.output_weight, target, smoothing)]
        if labelled is not None and self.training and self.config.reconstruction_weight:
            memories = {
                "encoder": (state.encoded, source != PAD),
                "decoder": (state.decoded, target != PAD),
            }
            for side, reconstructor in model.reconstructors.items():
                rebuilt, weight = reconstructor(labelled, *memories[side])
                losses.append(summed_loss(rebuilt, weight, labelled, smoothing))
        return torch.stack(losses)


def summed_loss(states: Tensor, weight: Tensor, target: Tensor, smoothing: float) -> Tensor:
    """The loss of (batch, length) targets, summed over their symbols, in nats."""
    states, wanted = states.flatten(0, 1), target.flatten()
    if states.requires_grad and states.is_cpu and not torch.compiler.is_compiling():
        real = (wanted != PAD).nonzero()[:, 0]
        return _OutputLayerLoss.apply(states.index_select(0, real), weight, wanted[real], smoothing)
    logits = linear(states, weight).float()
    return F.cross_entropy(
        logits, wanted, ignore_index=PAD, reduction="sum", label_smoothing=smoothing
    )


class _OutputLayerLoss(torch.autograd.Function):
    """Takes the gradient a few rows at a time, while their logits are still in the CPU's cache."""

    @staticmethod
    def forward(ctx: Any, states: Tensor, weight: Tensor, wanted: Tensor, eps: float) -> Tensor:
        loss = weight.new_zeros(())
        by_states, by_weight = [], torch.zeros_like(weight)
        if torch.is_autocast_enabled("cpu"):
            # Only the products are in half precision. The softmax and the sums are not.
            states, weight = (t.to(torch.get_autocast_dtype("cpu")) for t in (states, weight))
        for rows, symbols in zip(
            states.split(_ROWS_IN_CACHE), wanted[:, None].split(_ROWS_IN_CACHE), strict=True
        ):
            logs = linear(rows, weight).log_softmax(dim=1, dtype=loss.dtype)
            loss -= (1 - eps) * logs.gather(1, symbols).sum() + eps * logs.sum() / len(weight)
            by_logits = logs.exp_().sub_(eps / len(weight))
            by_logits.scatter_add_(1, symbols, logs.new_full(symbols.shape, eps - 1))
            by_logits = by_logits.to(rows.dtype)
            by_states.append(linear(by_logits, weight.T))
            by_weight += weight_gradient(by_logits, rows)
        ctx.save_for_backward(torch.cat(by_states).to(loss.dtype), by_weight)
        return loss

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor, Tensor, None, None]:
        by_states, by_weight = ctx.saved_tensors
        return by_states * scale, by_weight * scale, None, None
