"""The tagger's weights on disk: half precision, stamped with their format, encoder and shape."""

import json
from dataclasses import asdict
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from nsmt_assets.errors import NsmtError
from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.subjects.detection.network import Network, Shape

FORMAT = 1


def save_weights(network: Network, path: Path) -> None:
    stamp = {"format": FORMAT, "encoder": ENCODER.identity, "shape": asdict(network.shape)}
    tensors = {name: weights.detach().half() for name, weights in network.learnt().items()}
    aside = path.with_suffix(".part")
    aside.write_bytes(save(tensors, {"nsmt": json.dumps(stamp)}))
    aside.replace(path)


def load_network(path: Path, merged: bool = True) -> Network:
    """Ready to tag with, or unless `merged`, to be trained further."""
    try:
        with safe_open(path, "pt") as file:
            stamp = json.loads((file.metadata() or {})["nsmt"])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError, KeyError) as error:
        raise NsmtError(
            f"The detector's weights, {path}, do not load ({error}). Install nsmt-assets again."
        ) from None
    if (stamp["format"], stamp["encoder"]) != (FORMAT, ENCODER.identity):
        raise NsmtError(
            f"{path} has format {stamp['format']} and adapts {stamp['encoder']}, but this version "
            f"reads format {FORMAT} on {ENCODER.identity}. Install nsmt-assets again."
        )
    shape = Shape(**stamp["shape"])
    network = Network(ENCODER.load(shape.depth), shape)
    for name, weights in network.learnt().items():
        weights.data.copy_(tensors[name])
    if merged:
        network.merge()
    return network.eval()
