"""Two halves of a batch at once, each on cores of its own.

Threads that share every operation wait for each other hundreds of times in an update, and so
nearly stop when another program takes a core. These wait once.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor

from nsmt_assets.backends.native.models.seq2seq import own_dropout

LANES = 2
"""More would queue for Python's lock."""


class Lanes:
    def __init__(self, weights: Sequence[Tensor], threads: int) -> None:
        self._weights, self._threads = weights, threads // LANES
        self.pool = ThreadPoolExecutor(LANES, initializer=self._set_up)
        self._set_up()

    def _set_up(self) -> None:
        torch.set_num_threads(self._threads)
        torch.set_flush_denormal(True)

    def take_gradient(
        self, rows: np.ndarray, losses: Callable[[np.ndarray], tuple[Tensor, Tensor]]
    ) -> Tensor:
        """`losses` gives the loss to descend and the one to report. Gives the latter's sum."""

        def lane(own: np.ndarray, seed: int) -> tuple[Tensor, Sequence[Tensor | None]]:
            with own_dropout(seed):
                joint, reported = losses(own)
            return reported, torch.autograd.grad(joint, self._weights, allow_unused=True)

        shares = np.array_split(rows, min(LANES, len(rows)))
        seeds = torch.randint(2**62, (LANES,)).tolist()
        reported, gradients = zip(*self.pool.map(lane, shares, seeds), strict=True)
        for weights, *parts in zip(self._weights, *gradients, strict=True):
            # The fused optimiser reads a gradient as it lies in memory.
            weights.grad = None if parts[0] is None else sum(parts[1:], parts[0]).contiguous()
        return torch.stack(reported).sum()
