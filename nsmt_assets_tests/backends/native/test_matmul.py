import pytest
import torch
from torch.nn import functional as F

from nsmt_assets.backends.native.config import EOS, ModelConfig
from nsmt_assets.backends.native.decoding.search import beam_search
from nsmt_assets.backends.native.models import matmul
from nsmt_assets.backends.native.models.architectures import build_model
from nsmt_assets.backends.native.training.loss import Objective
from nsmt_assets_tests.backends.copying import CONFIG

pytestmark = pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")


@pytest.fixture
def choose(monkeypatch):
    """Sends every product to one library, whatever its size and the processor."""
    monkeypatch.setattr(matmul, "_LEAST_MULTIPLICATIONS", 1)
    monkeypatch.setattr(matmul, "_LEAST_ROWS_TO_TRANSPOSE", 1)
    return lambda onednn: monkeypatch.setattr(matmul, "_onednn_is_faster", lambda: onednn)


@pytest.mark.parametrize("rows", [(1,), (37,), (9, 35)])
@pytest.mark.parametrize(("inputs", "outputs"), [(24, 7), (7, 24), (1, 5), (5, 1)])
def test_a_layer_and_its_gradients_equal_torch_s_for_strided_tensors(choose, rows, inputs, outputs):
    choose(True)
    torch.manual_seed(1)
    given = [
        torch.randn(*shape, 2, requires_grad=True)[..., 1]
        for shape in ((*rows, inputs), (outputs, inputs), (outputs,))
    ]
    ours, theirs = matmul.linear(*given), F.linear(*given)
    assert type(ours.grad_fn) is not type(theirs.grad_fn)
    torch.testing.assert_close(ours, theirs)
    with torch.inference_mode():
        torch.testing.assert_close(matmul.linear(*given), theirs)
    gradients = [torch.autograd.grad(own.relu_().square().mean(), given) for own in (ours, theirs)]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("like_fairseq", [False, True])
@pytest.mark.parametrize("architecture", ["lstm_attention", "transformer"])
def test_both_libraries_give_a_model_the_same_gradient_and_translations(
    choose, architecture, like_fairseq
):
    torch.manual_seed(1)
    model = build_model(
        ModelConfig(architecture, 40, 30, 2, 16, 0, True, 24, 2, like_fairseq=like_fairseq)
    )
    source, target = torch.randint(3, 30, (2, 11, 5)).index_fill(2, torch.tensor(4), EOS)
    gradients, found = [], []
    for onednn in (True, False):
        choose(onednn)
        loss = Objective(model.train(), CONFIG)(source, target)[0] / target.numel()
        gradients.append(torch.autograd.grad(loss, list(model.parameters())))
        found.append([own[0].symbols for own in beam_search(model.eval(), source.tolist(), 3, 1)])
    torch.testing.assert_close(*gradients)
    assert found[0] == found[1]
