"""The encoder's weights, read from the file that Hugging Face publishes."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open

WIDTH, INNER_WIDTH, HEADS, EPSILON = 768, 3072, 12, 1e-5
"""The shape of XLM-R base."""
LINEAR = ("qkv", "attended", "up", "down")
_PARTS = {
    "attended": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "output_norm": "output.LayerNorm",
}
_TABLE = "embeddings.word_embeddings.weight"
_SUBWORDS_AT_ONCE = 10_000
_FIRST_POSITION = 2
"""RoBERTa numbers its positions from after the padding symbol's."""

LayerWeights = dict[str, np.ndarray]
"""By names such as "qkv.weight". A matrix is [outputs, inputs]."""


def _normalised(states: np.ndarray) -> np.ndarray:
    states = states - states.mean(-1, keepdims=True)
    return states / np.sqrt(states.var(-1, keepdims=True) + EPSILON)


def _gelu(states: np.ndarray) -> np.ndarray:
    return states * (1 + np.vectorize(math.erf, [np.float32])(states / math.sqrt(2))) / 2


class Pretrained:
    def __init__(self, path: Path) -> None:
        self._path, self._file = path, safe_open(path, "numpy")
        self._names = {name.removeprefix("roberta."): name for name in self._file.keys()}  # noqa: SIM118
        self._subwords = self._file.get_slice(self._names[_TABLE])
        if self._subwords.get_shape()[1] != WIDTH:
            raise ValueError("it is not XLM-R base")
        positions = self._read("embeddings.position_embeddings.weight")[_FIRST_POSITION:]
        self._positions = positions + self._read("embeddings.token_type_embeddings.weight")[0]
        self._gain = self._read("embeddings.LayerNorm.weight")
        self._bias = self._read("embeddings.LayerNorm.bias")

    def _read(self, name: str, rows: slice | None = None) -> np.ndarray:
        # Opened anew, since what was read stays in memory for as long as the file is open.
        with safe_open(self._path, "numpy") as file:
            stored = self._names[name]
            found = file.get_slice(stored)[rows] if rows else file.get_tensor(stored)
            return np.asarray(found, np.float32)

    def embedded(self, ids: tuple[int, ...]) -> np.ndarray:
        """[subwords, width]: the first layer's input. Only these rows of the table are read."""
        return _normalised(self._rows(ids) + self._positions[: len(ids)]) * self._gain + self._bias

    def _rows(self, ids: Sequence[int]) -> np.ndarray:
        return np.concatenate([self._subwords[own : own + 1] for own in ids], dtype=np.float32)

    def log_probabilities(self, states: np.ndarray, ids: Sequence[int]) -> np.ndarray:
        """[states, ids]: the masked language model's, from the last layer's states."""
        hidden = states @ self._read("lm_head.dense.weight").T + self._read("lm_head.dense.bias")
        hidden = _normalised(_gelu(hidden)) * self._read("lm_head.layer_norm.weight")
        hidden += self._read("lm_head.layer_norm.bias")
        bias, totals = self._read("lm_head.bias"), np.zeros(len(hidden))
        for start in range(0, len(bias), _SUBWORDS_AT_ONCE):
            part = slice(start, min(start + _SUBWORDS_AT_ONCE, len(bias)))
            totals += np.exp(hidden @ self._read(_TABLE, part).T + bias[part], dtype=float).sum(1)
        return hidden @ self._rows(ids).T + bias[list(ids)] - np.log(totals)[:, None]

    def layer(self, number: int) -> LayerWeights:
        """A copy, which the caller may change."""
        layer, found = f"encoder.layer.{number}", {}
        for kind in ("weight", "bias"):
            parts = (f"{layer}.attention.self.{part}.{kind}" for part in ("query", "key", "value"))
            found[f"qkv.{kind}"] = np.concatenate(list(map(self._read, parts)))
            for ours, theirs in _PARTS.items():
                found[f"{ours}.{kind}"] = self._read(f"{layer}.{theirs}.{kind}")
        return found
