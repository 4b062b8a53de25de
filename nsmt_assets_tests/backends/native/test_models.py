import itertools

import pytest
import torch
from torch.nn import functional as F

from nsmt_assets.backends.native.config import EOS, PAD, UNK, ModelConfig
from nsmt_assets.backends.native.decoding.integers import IntegerLinear
from nsmt_assets.backends.native.decoding.next_symbols import Extender
from nsmt_assets.backends.native.decoding.search import beam_search, forced_scores
from nsmt_assets.backends.native.models import matmul
from nsmt_assets.backends.native.models.architectures import build_model
from nsmt_assets.backends.native.models.seq2seq import Dropout, shifted
from nsmt_assets.backends.native.training.loss import summed_loss
from nsmt_assets.backends.precision import processor_has_bfloat16

VARIANTS = [
    ("lstm", {}),
    ("lstm", {"input_feeding": True}),
    ("lstm_attention", {}),
    ("lstm_attention", {"input_feeding": True}),
    ("lstm", {"like_fairseq": True}),
    ("lstm_attention", {"like_fairseq": True}),
    ("transformer", {"feed_forward": 24, "heads": 2, "pre_norm": True}),
    ("transformer", {"feed_forward": 24, "heads": 2, "pre_norm": False}),
]
SOURCES = [[3, 7, 8, 4, EOS], [6, EOS], [5, 5, 9, EOS]]


@pytest.fixture(params=VARIANTS, ids=str)
def model(request):
    torch.manual_seed(1)
    torch.set_num_threads(1)
    name, options = request.param
    return build_model(ModelConfig(name, 10, 6, 2, 16, 0.1, bool(options), **options)).eval()


def test_cached_steps_equal_one_pass(model):
    source, previous = (
        torch.tensor([[3, 7, EOS], [6, EOS, PAD]]),
        torch.tensor([[EOS, 3, 4, 5], [EOS, 5, 5, 3]]),
    )
    state = model.encode(source)
    steps = torch.cat([model.decode(step, state) for step in previous.split(1, dim=1)], dim=1)
    torch.testing.assert_close(steps, model(source, previous))


def test_a_sentence_is_unmoved_by_its_batch(model):
    targets = [[3, EOS], [4, 5, 3, EOS], [5, 5, EOS]]
    alone = [forced_scores(model, [s], [t])[0] for s, t in zip(SOURCES, targets, strict=True)]
    assert forced_scores(model, SOURCES, targets) == pytest.approx(alone, abs=1e-4)
    assert [own[0].symbols for own in beam_search(model, SOURCES, 3, 1.0)] == [
        beam_search(model, [s], 3, 1.0)[0][0].symbols for s in SOURCES
    ]


def test_a_wide_beam_finds_what_exhaustive_search_does(model):
    targets = [
        [*symbols, EOS] for n in range(1, 6) for symbols in itertools.product([3, 4, 5], repeat=n)
    ]
    for source, found in zip(SOURCES, beam_search(model, SOURCES, 250, 0.0), strict=True):
        best = max(forced_scores(model, [source] * len(targets), targets))
        assert forced_scores(model, [source], [[*found[0].symbols, EOS]])[0] == pytest.approx(
            best, abs=1e-4
        )


def test_the_best_extensions_are_those_of_a_full_sort():
    torch.manual_seed(1)
    weight, states, scores = torch.randn(1003, 8), torch.randn(700 * 3, 8), torch.randn(700, 3)
    top, hypotheses, symbols = Extender(weight).best(states, scores, scores[:, 0] > 9, True, 6)
    logs = F.linear(states, weight).log_softmax(1).view(700, 3, -1) + scores[:, :, None]
    logs[:, :, [PAD, UNK]] = -torch.inf
    torch.testing.assert_close(top, logs.flatten(1).topk(6).values)
    torch.testing.assert_close(top, logs.flatten(1).gather(1, hypotheses * 1003 + symbols))


def batch_with_torch_s_loss(model):
    source, target = torch.randint(3, 10, (90, 4)), torch.randint(3, 6, (90, 4))
    target[::3, 2:] = PAD
    logits = F.linear(model(source, F.pad(target[:, :-1], (1, 0), value=EOS)), model.output_weight)
    loss = F.cross_entropy(
        logits.mT, target, ignore_index=PAD, reduction="sum", label_smoothing=0.1
    )
    return source, target, loss


def test_the_loss_and_its_gradient_equal_torch_s(model):
    source, target, theirs = batch_with_torch_s_loss(model)
    ours = summed_loss(model(source, shifted(target)), model.output_weight, target, 0.1)
    torch.testing.assert_close(ours, theirs)
    gradients = [
        torch.autograd.grad(loss / 300, list(model.parameters())) for loss in (ours, theirs)
    ]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("has_bfloat16", sorted({False, processor_has_bfloat16()}))
def test_the_gradient_in_mixed_precision_is_near_torch_s(model, has_bfloat16, monkeypatch):
    monkeypatch.setattr(matmul, "processor_has_bfloat16", lambda: has_bfloat16)
    layers = [m.train() for m in model.modules() if isinstance(m, matmul.LSTM)]
    source, target, theirs = batch_with_torch_s_loss(model)
    types = set()
    for layer in layers:
        layer.register_forward_hook(lambda module, given, made: types.add(made[0].dtype))
    with torch.autocast("cpu", torch.bfloat16):
        ours = summed_loss(model(source, shifted(target)), model.output_weight, target, 0.1)
    assert types <= {torch.bfloat16 if has_bfloat16 else torch.float32}
    torch.testing.assert_close(ours, theirs, rtol=0.005, atol=0)
    rough, exact = (
        torch.cat([g.flatten() for g in torch.autograd.grad(loss, list(model.parameters()))])
        for loss in (ours, theirs)
    )
    # bfloat16 has eight binary digits, and their errors add up over the layers.
    assert 0 < (rough - exact).norm() < 0.05 * exact.norm()


def test_mixed_precision_on_a_cpu_leaves_attention_in_float32(monkeypatch):
    made, kernel = [], F.scaled_dot_product_attention

    def watched(*given, **options):
        made.append(kernel(*given, **options))
        return made[-1]

    monkeypatch.setattr(F, "scaled_dot_product_attention", watched)
    model = build_model(ModelConfig("transformer", 10, 6, 2, 16, 0.1, True, **VARIANTS[-1][1]))
    with torch.autocast("cpu", torch.bfloat16):
        model(torch.tensor([[3, 7, EOS]]), shifted(torch.tensor([[4, 5, EOS]])))
    assert {attended.dtype for attended in made} == {torch.float32}


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(1)
    dropped = Dropout(0.3)(torch.ones(501, 333))
    assert (dropped == 0).float().mean().item() == pytest.approx(0.3, abs=0.005)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)


def test_a_layer_in_integers_is_near_its_floats_whatever_the_other_rows():
    torch.manual_seed(1)
    layer = torch.nn.Linear(256, 512).requires_grad_(False)
    rows = torch.randn(37, 256) * torch.logspace(-3, 3, 37)[:, None]
    rows[5] = 0
    rough = IntegerLinear(layer.weight, layer.bias)
    error = (rough(rows) - layer(rows)).norm(dim=1)
    assert (error <= 0.02 * (layer(rows) - layer.bias).norm(dim=1)).all()
    assert torch.equal(rough(rows[3:4]), rough(rows)[3:4])
