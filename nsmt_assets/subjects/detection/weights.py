"""The tagger's weights on disk: half precision, stamped with their format, encoder and shape."""

from dataclasses import asdict
from pathlib import Path

from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.parsing.weight_files import read_weights, write_weights
from nsmt_assets.subjects.detection.network import Network, Shape

FORMAT = 2


def save_weights(network: Network, path: Path) -> None:
    write_weights(path, network.learnt(), FORMAT, ENCODER, shape=asdict(network.shape))


def load_trainable(path: Path) -> Network:
    stamp, tensors = read_weights(path, "detector", FORMAT, ENCODER)
    network = Network(ENCODER.load(), Shape(**stamp["shape"]))
    for name, weights in network.learnt().items():
        weights.data.copy_(tensors[name])
    return network


def load_network(path: Path) -> Network:
    """Ready to tag with."""
    network = load_trainable(path)
    network.merge()
    return network.eval()
