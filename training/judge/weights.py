"""The judge's weights on disk: half precision, stamped with their format, encoder and shape."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from torch import nn

from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.parsing.weight_files import read_weights, write_weights
from nsmt_assets.subjects.judge.predicting import FORMAT
from training.judge.network import Network, Shape


def save_networks(networks: Sequence[Network], path: Path) -> None:
    """Networks of one shape, whose answers are to be averaged."""
    arrays = {name: own.numpy() for name, own in nn.ModuleList(networks).state_dict().items()}
    shape = asdict(networks[0].shape)
    write_weights(path, arrays, FORMAT, ENCODER, shape=shape, count=len(networks))


def load_networks(path: Path) -> list[Network]:
    stamp, arrays = read_weights(path, "judge", FORMAT, ENCODER)
    networks = [Network(Shape(**stamp["shape"])) for _ in range(stamp["count"])]
    tensors = {name: torch.from_numpy(own) for name, own in arrays.items()}
    nn.ModuleList(networks).eval().load_state_dict(tensors)
    return networks
