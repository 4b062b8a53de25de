"""The judge's weights on disk: half precision, stamped with their format, encoder and shape."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn

from nsmt_assets.errors import NsmtError
from nsmt_assets.files import written_aside
from nsmt_assets.parsing.encoder import JUDGE_ENCODER
from nsmt_assets.subjects.judge.network import Network, Shape

FORMAT = 1


def save_networks(networks: Sequence[Network], path: Path) -> None:
    """Networks of one shape, whose answers are to be averaged."""
    stamp = {
        "format": FORMAT,
        "encoder": JUDGE_ENCODER.identity,
        "shape": asdict(networks[0].shape),
        "count": len(networks),
    }
    tensors = {name: own.half() for name, own in nn.ModuleList(networks).state_dict().items()}
    with written_aside(path) as aside:
        aside.write_bytes(save(tensors, {"nsmt": json.dumps(stamp)}))


def load_networks(path: Path) -> list[Network]:
    """In double precision, so that no rounding lets one line's answer depend on its batch."""
    try:
        with safe_open(path, "pt") as file:
            stamp = json.loads((file.metadata() or {})["nsmt"])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError, KeyError) as error:
        raise NsmtError(
            f"The judge's weights, {path}, do not load ({error}). Install nsmt-assets again."
        ) from None
    if (stamp["format"], stamp["encoder"]) != (FORMAT, JUDGE_ENCODER.identity):
        raise NsmtError(
            f"{path} has format {stamp['format']} and reads {stamp['encoder']}, but this version "
            f"reads format {FORMAT} on {JUDGE_ENCODER.identity}. Install nsmt-assets again."
        )
    networks = [Network(Shape(**stamp["shape"])) for _ in range(stamp["count"])]
    nn.ModuleList(networks).double().eval().load_state_dict(tensors)
    return networks
