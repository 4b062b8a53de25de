"""Linear maps from the encoder's states. data/probes/README.md says how each was fitted."""

from functools import cache
from typing import Literal

import numpy as np

from nsmt_assets.locations import BUNDLED
from nsmt_assets.parsing.encoder import ENCODER

WEIGHTS = BUNDLED / "probes" / "probes.safetensors"
FORMAT = 1


@cache
def _matrices() -> dict[str, np.ndarray]:
    from nsmt_assets.parsing.weight_files import read_weights

    tensors = read_weights(WEIGHTS, "scorer", FORMAT, ENCODER)[1]
    return {name: own.double().numpy() for name, own in tensors.items()}


def probe(name: Literal["meaning", "noun"], states: np.ndarray) -> np.ndarray:
    """Each row of states, mapped. A matrix's last row is its bias."""
    matrix = _matrices()[name]
    return (states @ matrix[:-1] + matrix[-1]).astype(np.float32)
