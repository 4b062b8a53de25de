"""Linear layers, by the faster of torch's two libraries for a CPU's matrix products.

torch multiplies float32 with MKL, which leaves the AVX-512 units of AMD's processors idle. oneDNN
uses them and is twice as fast there, but compiles a kernel for each shape that it meets.
"""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from nsmt_assets.backends.precision import processor_has_bfloat16

_LEAST_MULTIPLICATIONS = 2**22
_LEAST_ROWS_TO_TRANSPOSE = 256

LayerOfWeights = Callable[[Tensor], Callable[[Tensor], Tensor]]


@cache
def _onednn_is_faster() -> bool:
    """Read from the processor's make and not timed, so that a machine repeats its own sums."""
    about = Path("/proc/cpuinfo")
    return (
        torch.backends.mkldnn.is_available()
        and torch.backends.cpu.get_cpu_capability() == "AVX512"
        and about.exists()
        and "AuthenticAMD" in about.read_text()
    )


def _suits_onednn(x: Tensor, weight: Tensor) -> bool:
    return (
        not torch.compiler.is_compiling()
        and x.is_cpu
        and x.numel() * len(weight) >= _LEAST_MULTIPLICATIONS
        and x.dtype == torch.float32
        and not torch.is_autocast_enabled("cpu")
        and _onednn_is_faster()
    )


def _onednn(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """The weight may be a transposed view. A strided bias would be misread, with no error."""
    bias = None if bias is None else bias.contiguous()
    whole = weight if weight.T.is_contiguous() else weight.contiguous()
    return torch.ops.mkldnn._linear_pointwise(x.contiguous(), whole, bias, "none", [], "")


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    if not _suits_onednn(x, weight):
        return F.linear(x, weight, bias)
    if not torch.is_inference_mode_enabled():
        return _Linear.apply(x, weight, bias)
    return in_usual_shapes(lambda rows: _onednn(rows, weight, bias), x)


def float_layer(weight: Tensor) -> Callable[[Tensor], Tensor]:
    return partial(linear, weight=weight)


def in_usual_shapes(product: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    """A search has fewer rows at each step. Rounded up to three binary digits, few shapes recur."""
    rows = x.flatten(0, -2)
    spare = -len(rows) % 2 ** max(len(rows).bit_length() - 3, 0)
    found = product(F.pad(rows, (0, 0, 0, spare)) if spare else rows)
    return found[: len(rows)].view(*x.shape[:-1], -1)


def weight_gradient(by_output: Tensor, x: Tensor) -> Tensor:
    """(rows, outputs) and (rows, inputs) -> (outputs, inputs)."""
    if len(x) < _LEAST_ROWS_TO_TRANSPOSE or not _suits_onednn(by_output, x.T):
        return by_output.T @ x
    # The first factor has to be copied, so it is the narrower one.
    if by_output.size(1) <= x.size(1):
        return _onednn(by_output.T, x.T)
    return _onednn(x.T, by_output.T).T


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(x, weight)
        # A view may not leave a custom function and then be changed in place.
        return _onednn(x, weight, bias).detach()

    @staticmethod
    def backward(ctx: Any, by_output: Tensor) -> tuple[Tensor | None, ...]:
        (x, weight), wanted = ctx.saved_tensors, ctx.needs_input_grad
        rows = by_output.flatten(0, -2).contiguous()
        return (
            _onednn(rows, weight.T).view(x.shape) if wanted[0] else None,
            weight_gradient(rows, x.flatten(0, -2)) if wanted[1] else None,
            rows.sum(0) if wanted[2] else None,
        )


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


class LSTM(nn.LSTM):
    """On a CPU, mixed precision reaches it only in training, and only if the CPU has bfloat16.

    Elsewhere oneDNN may have no such LSTM. A search keeps the exacter one.
    """

    def forward(self, input: Any, hx: Any = None) -> Any:
        is_mixed_cpu = input.is_cpu and torch.is_autocast_enabled("cpu")
        if not is_mixed_cpu or (self.training and processor_has_bfloat16()):
            return super().forward(input, hx)
        with torch.autocast("cpu", enabled=False):
            return super().forward(input.float(), hx and (hx[0].float(), hx[1].float()))
