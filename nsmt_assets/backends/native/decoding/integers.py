"""Linear layers that multiply 8-bit integers, for searching on a CPU."""

import platform

import torch
from torch import Tensor, nn

from nsmt_assets.backends.native.models.matmul import Linear, in_usual_shapes
from nsmt_assets.backends.native.models.seq2seq import Seq2Seq

_LARGEST_WEIGHT = 63
"""Seven bits. With eight, as CTranslate2 rounds them itself, AVX2's sums of two products overflow,
which changes a quarter of a small model's translations and costs up to 0.5 BLEU."""
_LARGEST_INPUT, _INPUT_ZERO = 127, 128
_LEAST_WEIGHTS = 2**16
"""In a smaller layer, rounding the input costs what the faster product saves."""


def rounded(weight: Tensor) -> tuple[Tensor, Tensor]:
    """The matrix as integers, and what each of its rows was multiplied by."""
    scales = _LARGEST_WEIGHT / weight.abs().amax(1).clamp(min=1e-20)
    return (weight * scales[:, None]).round().to(torch.int8), scales


class IntegerLinear(nn.Module):
    """Each row of the input has a scale of its own, so no sentence is rounded by another's."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        super().__init__()
        whole, scales = rounded(weight.detach())
        self._packed = torch.ops.onednn.qlinear_prepack(whole, None)
        self._steps, self._zeros = 1 / scales, torch.zeros(len(whole), dtype=torch.int64)
        self._bias = None if bias is None else bias.detach()

    def forward(self, x: Tensor) -> Tensor:
        steps = x.abs().amax(-1, keepdim=True).clamp_(min=1e-20).div_(_LARGEST_INPUT)
        whole = (x / steps).add_(_INPUT_ZERO + 0.5).to(torch.uint8)
        found = in_usual_shapes(self._product, whole).mul_(steps)
        return found if self._bias is None else found.add_(self._bias)

    def _product(self, rows: Tensor) -> Tensor:
        given = rows, 1.0, _INPUT_ZERO, self._packed, self._steps, self._zeros, None
        return torch.ops.onednn.qlinear_pointwise(*given, 1.0, 0, torch.float32, "none", [], "")


def in_integers(model: Seq2Seq) -> Seq2Seq:
    """Change the model's large linear layers in place, where torch has the code: on x86."""
    if torch.backends.mkldnn.is_available() and platform.machine() in ("x86_64", "AMD64"):
        model.output_layer = IntegerLinear
        for name, layer in list(model.named_modules()):
            if isinstance(layer, Linear) and layer.weight.numel() >= _LEAST_WEIGHTS:
                model.set_submodule(name, IntegerLinear(layer.weight, layer.bias))
    return model
