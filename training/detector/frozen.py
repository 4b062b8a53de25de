"""The encoder's frozen layers in integers while the adapter learns: faster, and as it will run."""

from typing import Any

import torch
from torch import Tensor, nn

from nsmt_assets.parsing.int8 import Int8Linear
from nsmt_assets.subjects.detection.network import LowRank, Network


class _Through(torch.autograd.Function):
    """The gradient passes the rounding as if it were not there (Bengio et al. 2013)."""

    @staticmethod
    def forward(ctx: Any, states: Tensor, ahead: Int8Linear, back: Int8Linear) -> Tensor:
        ctx.back = back
        return ahead(states)

    @staticmethod
    def backward(ctx: Any, by_output: Tensor) -> tuple[Tensor | None, ...]:
        return ctx.back(by_output), None, None


class _Frozen(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.ahead, self.back = Int8Linear(weight, bias), Int8Linear(weight.T)

    def forward(self, states: Tensor) -> Tensor:
        return _Through.apply(states, self.ahead, self.back)


def freeze_in_integers(network: Network) -> None:
    """After this its weights can be saved, but not merged."""
    for adapted in [module for module in network.modules() if isinstance(module, LowRank)]:
        adapted.add_module("frozen", _Frozen(adapted.frozen.weight, adapted.frozen.bias))
