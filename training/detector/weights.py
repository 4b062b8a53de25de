"""The tagger's weights on disk: half precision, stamped with their format, encoder and shape."""

from dataclasses import asdict
from pathlib import Path

import torch

from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.parsing.weight_files import read_weights, write_weights
from nsmt_assets.subjects.detection.tagging import FORMAT
from training.detector.network import Network, Shape


def save_weights(network: Network, path: Path) -> None:
    arrays = {name: own.detach().numpy() for name, own in network.learnt().items()}
    write_weights(path, arrays, FORMAT, ENCODER, shape=asdict(network.shape))


def load_trainable(path: Path) -> Network:
    stamp, arrays = read_weights(path, "detector", FORMAT, ENCODER)
    network = Network(Shape(**stamp["shape"]))
    for name, weights in network.learnt().items():
        weights.data.copy_(torch.from_numpy(arrays[name]))
    return network
