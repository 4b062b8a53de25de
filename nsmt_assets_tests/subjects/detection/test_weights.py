import json

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import save_file

from nsmt_assets.errors import NsmtError
from nsmt_assets.locations import BUNDLED
from nsmt_assets.parsing.encoder import ENCODER, WIDTH
from nsmt_assets.parsing.transformer import Layer
from nsmt_assets.subjects.detection.features import Passage
from nsmt_assets.subjects.detection.learned import WEIGHTS, LearnedDetector
from nsmt_assets.subjects.detection.network import Network, Shape
from nsmt_assets.subjects.detection.weights import load_network, save_weights


def test_saved_weights_tag_as_the_unmerged_adapter_did(tmp_path, monkeypatch):
    torch.manual_seed(0)
    network = Network(ENCODER.load(), Shape()).eval()
    for weights in network.learnt().values():
        weights.data = (torch.randn_like(weights) * 0.02).half().float()
    read = [Passage([0, 50, 60, 2], [-1, 0, 1, -1], [(1, 1), (2, 2)], [[3, 4], [5, 6]])]
    save_weights(network, tmp_path / "weights")
    monkeypatch.setattr(Layer, "quantise", lambda self: None)
    frozen = [torch.randn(4, WIDTH)]
    loaded = load_network(tmp_path / "weights")
    torch.testing.assert_close(loaded(read, frozen), network(read, frozen), atol=1e-4, rtol=1e-4)
    assert LearnedDetector("it", tmp_path / "weights").identity != LearnedDetector("it").identity


def test_the_shipped_weights_are_small_and_stamped():
    with safe_open(WEIGHTS, "pt") as file:
        assert json.loads(file.metadata()["nsmt"])["encoder"] == ENCODER.identity
    assert sum(path.stat().st_size for path in BUNDLED.rglob("*.safetensors")) < 40e6


def test_weights_of_another_format_are_refused(tmp_path):
    stamp = json.dumps({"format": 99, "encoder": ENCODER.identity})
    save_file({"weights": torch.zeros(1)}, tmp_path / "weights", {"nsmt": stamp})
    with pytest.raises(NsmtError, match="has format 99"):
        load_network(tmp_path / "weights")
