"""The tagger's weights on disk: half precision, stamped with their format, encoder and shape."""

from dataclasses import asdict
from pathlib import Path

from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.parsing.weight_files import read_weights, write_weights
from nsmt_assets.subjects.detection.network import Network, Shape

FORMAT = 1


def save_weights(network: Network, path: Path) -> None:
    write_weights(path, network.learnt(), FORMAT, ENCODER, shape=asdict(network.shape))


def load_network(path: Path, merged: bool = True) -> Network:
    """Ready to tag with, or unless `merged`, to be trained further."""
    stamp, tensors = read_weights(path, "detector", FORMAT, ENCODER)
    shape = Shape(**stamp["shape"])
    network = Network(ENCODER.load(shape.depth), shape)
    for name, weights in network.learnt().items():
        weights.data.copy_(tensors[name])
    if merged:
        network.merge()
    return network.eval()
