"""What runs the encoder's layers: ONNX Runtime on a CPU, and torch on a GPU."""

import ctypes
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Literal

import numpy as np

from nsmt_assets import hardware
from nsmt_assets.errors import NsmtError
from nsmt_assets.parsing.graphs import Graph
from nsmt_assets.parsing.pretrained import EPSILON, HEADS, INNER_WIDTH, LINEAR, WIDTH, LayerWeights

Precision = Literal["int8", "float32"]

_LARGEST_WEIGHT = 63
"""Seven bits, because AVX2 adds each two products in 16 bits, which eight would overflow."""
_SUBWORDS_A_BATCH = {"int8": 192, "float32": 4096}
_TORCH_NAMES = {
    "qkv.": "self_attn.in_proj_",
    "attended.": "self_attn.out_proj.",
    "attention_norm.": "norm1.",
    "up.": "linear1.",
    "down.": "linear2.",
    "output_norm.": "norm2.",
}
_GPU = "cuda"


@cache
def _has_gpu() -> bool:
    """torch takes seconds to import, so it is asked only where there is a driver."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    import torch

    try:
        # A card that this build of torch has no code for, or that is taken, fails only now.
        return torch.cuda.is_available() and bool(torch.ones(1, device=_GPU).sum())
    except RuntimeError:
        return False


def precision() -> Precision:
    """What the encoder multiplies in here: float32 on a GPU, and int8 on a CPU."""
    return "float32" if hardware.limits().may_use_gpu and _has_gpu() else "int8"


def in_integers(layer: LayerWeights) -> LayerWeights:
    """Each matrix as [inputs, outputs] integers, with a step for each output."""
    found = dict(layer)
    for name in LINEAR:
        weight = layer[f"{name}.weight"]
        steps = np.maximum(weight.max(-1), -weight.min(-1)).clip(1e-20) / _LARGEST_WEIGHT
        scaled = weight / steps[:, None]
        whole = np.rint(scaled, out=scaled).astype(np.int8)
        found[f"{name}.weight"], found[f"{name}.steps"] = np.ascontiguousarray(whole.T), steps
    return found


class Layers:
    """Some of the encoder's layers, ready to run.

    On a CPU no text's result depends on another text. On a GPU its last bits may.
    """

    def __init__(
        self, read: Callable[[int], LayerWeights], numbers: range, precision: Precision
    ) -> None:
        self._precision = precision
        if precision == "int8":
            self._layers = hardware.in_threads(lambda at: _on_cpu(read(at)), numbers)
        else:
            self._layers = [_on_gpu(list(map(read, numbers)))]

    def __call__(self, texts: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Each text's states, [subwords, width], after these layers."""

        def through(batch: list[int]) -> np.ndarray:
            states = np.stack([texts[at] for at in batch])
            for layer in self._layers:
                states = layer(states)
            return states

        batches = list(_equal_lengths(list(map(len, texts)), _SUBWORDS_A_BATCH[self._precision]))
        found: dict[int, np.ndarray] = {}
        for batch, states in zip(batches, hardware.in_threads(through, batches), strict=True):
            found.update(zip(batch, states, strict=True))
        return [found[at] for at in range(len(texts))]


def _equal_lengths(lengths: Sequence[int], subwords: int) -> Iterator[list[int]]:
    """Batches of places whose lengths are equal, so that no text is padded for another's sake."""
    by_length: dict[int, list[int]] = {}
    for at, length in enumerate(lengths):
        by_length.setdefault(length, []).append(at)
    for length, places in sorted(by_length.items(), reverse=True):
        yield from map(list, hardware.in_parts_of(max(subwords // length, 1), places))


def _on_cpu(layer: LayerWeights) -> Callable[[np.ndarray], np.ndarray]:
    graph = Graph("encoder_layer", in_integers(layer))
    return lambda states: graph(given={"states": states})["found"]["states"]


def _on_gpu(layers: Sequence[LayerWeights]) -> Callable[[np.ndarray], np.ndarray]:
    import torch

    stack = torch.nn.Sequential()
    for layer in layers:
        own = torch.nn.TransformerEncoderLayer(
            WIDTH, HEADS, INNER_WIDTH, 0, "gelu", EPSILON, batch_first=True, device="meta"
        )
        weights = {
            theirs + kind: torch.from_numpy(layer[ours + kind])
            for ours, theirs in _TORCH_NAMES.items()
            for kind in ("weight", "bias")
        }
        own.load_state_dict(weights, assign=True)
        stack.append(own.eval())

    @torch.no_grad()
    def through(states: np.ndarray) -> np.ndarray:
        with _within_gpu_memory():
            return stack(torch.from_numpy(states).to(_GPU)).cpu().numpy()

    with _within_gpu_memory():
        stack.to(_GPU)
    return through


@contextmanager
def _within_gpu_memory() -> Iterator[None]:
    import torch

    try:
        yield
    except torch.OutOfMemoryError:
        raise NsmtError(
            "The GPU has too little free memory for the scorer. Run again when it is free, or use "
            "the CPU: set CUDA_VISIBLE_DEVICES to nothing, or `compute: {device: cpu}` in a study."
        ) from None
