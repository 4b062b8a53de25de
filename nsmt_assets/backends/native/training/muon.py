"""Muon (Jordan et al. 2024): momentum whose directions are all given one length.

torch's own orthogonalises one matrix at a time in bfloat16, which most CPUs only emulate.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.85
_QUINTIC = (3.4445, -4.7750, 2.0315)
_ITERATIONS = 3
"""The paper has 0.95 and 5, for trainings that are a thousand times longer."""
_AS_ADAM = 0.2
"""The root mean square of Adam's usual step, so that rates compare (Liu et al. 2025)."""
ADAM_BESIDE_IT = 3
"""Adam's rate over Muon's. At the same rate, the embeddings lag behind the matrices."""


def hidden_matrices(model: nn.Module) -> list[nn.Parameter]:
    """What Muon trains. Embeddings, biases and norms are left to Adam."""
    return [
        weights
        for module in model.modules()
        for weights in module.parameters(recurse=False)
        if weights.ndim == 2 and not isinstance(module, nn.Embedding)
    ]


def orthogonalised(matrices: Tensor) -> Tensor:
    """(count, rows, columns), with each singular value brought near 1 by Newton and Schulz."""
    if matrices.size(1) > matrices.size(2):
        return orthogonalised(matrices.mT).mT
    x, (a, b, c) = nn.functional.normalize(matrices, dim=(1, 2)), _QUINTIC  # type: ignore[arg-type]
    for _ in range(_ITERATIONS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})
        self.each: Callable[..., Iterable[None]] = map
        """How it goes through the shapes of matrix. A pool's `map` shares them among threads."""

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        by_shape = defaultdict[torch.Size, list[Tensor]](list)
        for weights in self.param_groups[0]["params"]:
            if weights.grad is not None:
                by_shape[weights.shape].append(weights)
        list(self.each(self._move, by_shape.values()))

    @torch.no_grad()
    def _move(self, alike: list[Tensor]) -> None:
        (group,) = self.param_groups
        steps = orthogonalised(torch.stack(list(map(self._ahead, alike))))
        length = group["lr"] * _AS_ADAM * max(alike[0].shape) ** 0.5
        for weights, step in zip(alike, steps, strict=True):
            weights.mul_(1 - group["lr"] * group["weight_decay"]).sub_(step, alpha=length)

    def _ahead(self, weights: Tensor) -> Tensor:
        """The gradient with Nesterov's momentum."""
        assert weights.grad is not None
        state = self.state[weights]
        if not state:
            state["momentum"] = torch.zeros_like(weights)
        return weights.grad.lerp(state["momentum"].lerp_(weights.grad, 1 - _MOMENTUM), _MOMENTUM)
