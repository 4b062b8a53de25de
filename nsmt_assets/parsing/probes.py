"""Linear maps from the encoder's states. data/probes/README.md says how each was fitted."""

from functools import cache
from typing import Literal

import numpy as np

from nsmt_assets.files import sha256_of
from nsmt_assets.locations import BUNDLED
from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.parsing.weight_files import read_weights

WEIGHTS = BUNDLED / "probes" / "probes.safetensors"
FORMAT = 1


@cache
def _matrices() -> dict[str, np.ndarray]:
    return read_weights(WEIGHTS, "scorer", FORMAT, ENCODER)[1]


@cache
def identity() -> str:
    return sha256_of(WEIGHTS)[:8]


def probe(name: Literal["meaning", "noun"], states: np.ndarray) -> np.ndarray:
    """Each row of states, mapped. A matrix's last row is its bias."""
    matrix = _matrices()[name]
    # Not `@`, whose threads would crawl beside another program, and whose sums depend on the rows.
    return np.einsum("rw,wm->rm", states, matrix[:-1]) + matrix[-1]


def probe_sum(name: Literal["meaning", "noun"], states: np.ndarray) -> np.ndarray:
    """The sum of the mapped rows, for which their mean is mapped."""
    return len(states) * probe(name, states.sum(0, keepdims=True) / max(len(states), 1))[0]
