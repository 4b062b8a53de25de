import json

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import save_file

from nsmt_assets.errors import NsmtError
from nsmt_assets.locations import BUNDLED
from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.subjects.detection.learned import WEIGHTS, LearnedDetector
from training.detector.network import Network, Shape
from training.detector.weights import load_trainable, save_weights


def test_saved_weights_come_back_and_have_an_identity_of_their_own(tmp_path):
    torch.manual_seed(0)
    network = Network(Shape())
    for weights in network.learnt().values():
        weights.data = (torch.randn_like(weights) * 0.02).half().float()
    save_weights(network, tmp_path / "weights")
    torch.testing.assert_close(load_trainable(tmp_path / "weights").learnt(), network.learnt())
    assert LearnedDetector("it", tmp_path / "weights").identity != LearnedDetector("it").identity


def test_the_shipped_weights_are_small_and_stamped():
    with safe_open(WEIGHTS, "pt") as file:
        assert json.loads(file.metadata()["nsmt"])["encoder"] == ENCODER.identity
    assert sum(path.stat().st_size for path in BUNDLED.rglob("*.safetensors")) < 40e6


def test_weights_of_another_format_are_refused(tmp_path):
    stamp = json.dumps({"format": 99, "encoder": ENCODER.identity})
    save_file({"weights": torch.zeros(1)}, tmp_path / "weights", {"nsmt": stamp})
    with pytest.raises(NsmtError, match="has format 99"):
        load_trainable(tmp_path / "weights")
