"""Carrying on when a batch does not fit in a GPU's memory."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import torch

from nsmt_assets.errors import NsmtError

TOO_LARGE = (
    "One sentence does not fit in the GPU's memory. Free the card, lower decoding.beam, or set "
    "compute.mixed_precision or `compute: {device: cpu}`."
)
_Row = TypeVar("_Row")
_Result = TypeVar("_Result")


def in_parts(
    work: Callable[[list[_Row]], Sequence[_Result]], rows: Sequence[_Row]
) -> list[_Result]:
    """`work(rows)`, or if that runs out of memory its results for each half, in order."""
    try:
        return list(work(list(rows)))
    except torch.OutOfMemoryError:
        if len(rows) == 1:
            raise NsmtError(TOO_LARGE) from None
    # Out here, since the error's traceback holds the failed attempt's tensors.
    half = len(rows) // 2
    return in_parts(work, rows[:half]) + in_parts(work, rows[half:])
