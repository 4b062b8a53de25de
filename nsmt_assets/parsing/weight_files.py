"""Weights that go with a pretrained encoder: half precision, stamped with their format and it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from nsmt_assets.errors import NsmtError
from nsmt_assets.files import written_aside
from nsmt_assets.parsing.encoder import Encoder


def write_weights(
    path: Path, arrays: Mapping[str, np.ndarray], version: int, encoder: Encoder, **more: object
) -> None:
    """`more` joins the stamp."""
    stamp = {"format": version, "encoder": encoder.identity, **more}
    halves = {name: np.ascontiguousarray(own, np.float16) for name, own in arrays.items()}
    with written_aside(path) as aside:
        aside.write_bytes(save(halves, {"nsmt": json.dumps(stamp)}))


def read_weights(
    path: Path, owner: str, version: int, encoder: Encoder
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The stamp, and the arrays in float32. A file of another format or encoder is refused."""
    try:
        with safe_open(path, "numpy") as file:
            stamp = json.loads((file.metadata() or {})["nsmt"])
            arrays = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError, KeyError) as error:
        raise NsmtError(
            f"The {owner}'s weights, {path}, do not load ({error}). Install nsmt-assets again."
        ) from None
    if (stamp["format"], stamp["encoder"]) != (version, encoder.identity):
        raise NsmtError(
            f"{path} has format {stamp['format']} on {stamp['encoder']}, but this version "
            f"reads format {version} on {encoder.identity}. Install nsmt-assets again."
        )
    return stamp, arrays
