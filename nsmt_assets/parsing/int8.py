"""A linear layer that multiplies small integers, which processors do two or three times as fast.

Each row of the input is scaled by itself and the sums are exact, so a row's result never depends
on the rows beside it. torch's own dynamic quantisation scales a whole batch by one number.
"""

import torch
from torch import Tensor, nn

_LARGEST_INPUT = 127
_LARGEST_WEIGHT = 63
"""Seven bits, because AVX2 adds each two products in 16 bits, which eight would overflow."""


def _has_kernel() -> bool:
    capability = torch.backends.cpu.get_cpu_capability()
    return torch.backends.mkldnn.is_available() and capability in ("AVX2", "AVX512")


def _step(rows: Tensor, largest: int) -> Tensor:
    most = torch.maximum(rows.amax(-1, keepdim=True), rows.amin(-1, keepdim=True).neg_())
    return most.clamp_(min=1e-20).div_(largest)


class Int8Linear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        steps = _step(weight, _LARGEST_WEIGHT)
        whole = (weight / steps).round_().contiguous()
        self.steps, self.zeros = steps[:, 0], torch.zeros(len(weight), dtype=torch.long)
        self.bias = bias.detach()
        self.whole = (
            torch.ops.onednn.qlinear_prepack(whole.to(torch.int8), None) if _has_kernel() else whole
        )

    def forward(self, states: Tensor) -> Tensor:
        rows = states.flatten(0, -2)
        steps = _step(rows, _LARGEST_INPUT)
        # The kernel takes unsigned bytes, in which 128 stands for zero.
        whole = torch.addcmul(torch.tensor(128.5), rows, steps.reciprocal()).to(torch.uint8)
        if self.whole.is_mkldnn:
            as_floats: tuple[object, ...] = (1.0, 0, torch.float32, "none", [], "")
            sums = torch.ops.onednn.qlinear_pointwise(
                whole, 1.0, 128, self.whole, self.steps, self.zeros, None, *as_floats
            )
        else:
            sums = ((whole.float() - 128) @ self.whole.T).mul_(self.steps)
        return torch.addcmul(self.bias, sums, steps, out=sums).unflatten(0, states.shape[:-1])
