"""The judge's weights on disk: half precision, stamped with their format, encoder and shape."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from torch import nn

from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.parsing.weight_files import read_weights, write_weights
from nsmt_assets.subjects.judge.network import Network, Shape

FORMAT = 1


def save_networks(networks: Sequence[Network], path: Path) -> None:
    """Networks of one shape, whose answers are to be averaged."""
    tensors, shape = nn.ModuleList(networks).state_dict(), asdict(networks[0].shape)
    write_weights(path, tensors, FORMAT, ENCODER, shape=shape, count=len(networks))


def load_networks(path: Path) -> list[Network]:
    """In double precision, so that no rounding lets one line's answer depend on its batch."""
    stamp, tensors = read_weights(path, "judge", FORMAT, ENCODER)
    networks = [Network(Shape(**stamp["shape"])) for _ in range(stamp["count"])]
    nn.ModuleList(networks).double().eval().load_state_dict(tensors)
    return networks
