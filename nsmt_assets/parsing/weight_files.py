"""Weights that go with a pretrained encoder: half precision, stamped with their format and it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from nsmt_assets.errors import NsmtError
from nsmt_assets.files import written_aside
from nsmt_assets.parsing.encoder import Encoder


def write_weights(
    path: Path, tensors: Mapping[str, Tensor], version: int, encoder: Encoder, **more: object
) -> None:
    """`more` joins the stamp."""
    stamp = {"format": version, "encoder": encoder.identity, **more}
    halves = {name: weights.detach().half() for name, weights in tensors.items()}
    with written_aside(path) as aside:
        aside.write_bytes(save(halves, {"nsmt": json.dumps(stamp)}))


def read_weights(
    path: Path, owner: str, version: int, encoder: Encoder
) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The stamp and the tensors. A file of another format or encoder is refused."""
    try:
        with safe_open(path, "pt") as file:
            stamp = json.loads((file.metadata() or {})["nsmt"])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError, KeyError) as error:
        raise NsmtError(
            f"The {owner}'s weights, {path}, do not load ({error}). Install nsmt-assets again."
        ) from None
    if (stamp["format"], stamp["encoder"]) != (version, encoder.identity):
        raise NsmtError(
            f"{path} has format {stamp['format']} on {stamp['encoder']}, but this version "
            f"reads format {version} on {encoder.identity}. Install nsmt-assets again."
        )
    return stamp, tensors
