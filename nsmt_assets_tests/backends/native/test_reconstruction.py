import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from nsmt_assets.backends.native.config import EOS, PAD, ModelConfig
from nsmt_assets.backends.native.decoding.reranking import candidates, reranked
from nsmt_assets.backends.native.decoding.search import Hypothesis, attention_weights, forced_scores
from nsmt_assets.backends.native.models.architectures import build_model
from nsmt_assets.backends.native.models.seq2seq import two_sources
from nsmt_assets.backends.native.models.weights import load_model
from nsmt_assets.backends.native.training.dataset import Pairs, as_part, write_sentences
from nsmt_assets.backends.native.training.loss import Objective
from nsmt_assets_tests.backends.copying import CONFIG, sentences, train

ATTENDING = pytest.mark.parametrize("architecture", ["lstm_attention", "transformer"])


def labelled(sentence):
    """A "pronoun" in front, which the first symbol tells."""
    return [3 + sentence[0] % 2, *sentence]


@pytest.fixture(scope="module")
def data(data, tmp_path_factory):
    folder = shutil.copytree(data, tmp_path_factory.mktemp("labelled") / "data")
    for split, count in (("train", 600), ("valid", 30)):
        write_sentences(
            folder, f"{split}.labelled", [as_part([*map(labelled, sentences(split, count))])]
        )
    return folder


def batch(data):
    return [torch.from_numpy(side) for side in Pairs(data, "valid").padded(np.arange(30))]


def untrained(architecture, layers=1, **options):
    torch.manual_seed(1)
    return build_model(ModelConfig(architecture, 9, 9, layers, 16, 0, True, 16, 2, **options))


@ATTENDING
def test_both_reconstructors_learn_and_the_decoder_s_prefers_the_whole_translation(
    data, tmp_path, architecture
):
    train(data, tmp_path, architecture, dropout=0, model={"reconstruct": "both"}, max_updates=350)
    model, tensors = load_model(tmp_path), batch(data)
    losses = Objective(model, CONFIG).train()(*tensors)[1:] / (tensors[2] != PAD).sum()
    # Without reading any state, the best loss is 1.5; label smoothing allows no less than 0.49.
    assert losses.shape == (2,) and losses.max() < 0.8
    sources = [source for source in sentences("test", 99) if len(source) == 5][:20]
    found = [[Hypothesis(-0.1, s[:1]), Hypothesis(-0.2, s[:-1])] for s in sources]
    options = candidates(model.eval(), sources, [*map(labelled, sources)], found)
    assert reranked(options, 0) == [own[0].symbols for own in found]
    assert sum(a == s[:-1] for a, s in zip(reranked(options, 2), sources, strict=True)) >= 18


@ATTENDING
@pytest.mark.parametrize(
    ("states", "reached"), [("encoder", {"encoder"}), ("decoder", {"encoder", "decoder"})]
)
def test_the_gradient_reaches_the_states_that_are_read_and_no_others(
    data, architecture, states, reached
):
    model = untrained(architecture, layers=2, reconstruct=states)
    Objective(model, CONFIG)(*batch(data))[1].backward()
    moved = {
        n.partition(".")[0]
        for n, p in model.named_parameters()
        if p.grad is not None and p.grad.any()
    }
    assert moved & {"encoder", "decoder"} == reached


def test_fed_its_own_output_the_decoder_still_gives_a_reconstructor_every_step(data):
    model = untrained("lstm_attention", input_feeding=True)
    source, target, _ = batch(data)
    whole, stepped = model.encode(source), model.encode(source)
    model.decode(target, whole)
    for step in range(target.size(1)):
        model.decode(target[:, step, None], stepped)
        assert torch.equal(stepped.decoded[:, 0], whole.decoded[:, step])


@ATTENDING
def test_weight_zero_gives_the_baseline_exactly(data, tmp_path, architecture):
    for name, states, weight in (("plain", None, 1), ("zero", "both", 0), ("some", "both", 0.5)):
        train(
            data,
            tmp_path / name,
            architecture,
            model={"reconstruct": states},
            reconstruction_weight=weight,
        )
    plain, zero, some = (
        load_file(tmp_path / n / "model.safetensors") for n in ("plain", "zero", "some")
    )
    assert all(torch.equal(tensor, zero[name]) for name, tensor in plain.items())
    assert not torch.equal(plain["embedding.weight"], some["embedding.weight"])


def test_two_sources_are_separated_at_the_first_end_symbol_and_joined_again():
    source = torch.tensor([[3, EOS, 4, 5, EOS], [6, 7, EOS, 8, EOS], [3, EOS, 4, EOS, PAD]])
    (first, second), joined = two_sources(source)
    assert (first[1].tolist(), second[1].tolist()) == ([6, 7, EOS, 0, 0], [8, EOS, 0, 0, 0])
    assert torch.equal(joined(first[:, :, None], second[:, :, None])[:, :, 0], source)


@ATTENDING
def test_a_second_encoder_reads_the_second_source_whatever_the_batch(architecture):
    model = untrained(architecture, second_encoder=True).eval()
    sources = [[3, EOS, 4, 3, EOS], [3, EOS, 5, 3, EOS], [6, 7, 8, EOS, 4, 6, 7, 8, EOS]]
    together = forced_scores(model, sources, [[3, EOS]] * 3)
    assert together == pytest.approx(
        [forced_scores(model, [s], [[3, EOS]])[0] for s in sources], abs=1e-5
    )
    assert abs(together[0] - together[1]) > 1e-4


def test_the_transformer_s_attention_is_what_torch_s_own_layer_gives():
    model, seen = untrained("transformer", pre_norm=False).eval(), []
    own, source, target = model.decoder[-1].source_attention, [3, 4, 5, EOS], [6, 7, EOS]
    for layer in (own.key_value, own.query):
        layer.register_forward_pre_hook(lambda _, given: seen.append(given[0].clone()))
    (found,) = attention_weights(model, [source], [target])
    theirs = torch.nn.MultiheadAttention(16, 2, batch_first=True).requires_grad_(False)
    theirs.in_proj_weight.copy_(torch.cat([own.query.weight, own.key_value.weight]).detach())
    with torch.inference_mode():
        assert found == pytest.approx(theirs(seen[1], seen[0], seen[0])[1][0].numpy(), abs=1e-5)


def test_a_copying_lstm_attends_along_the_diagonal(data, tmp_path):
    train(data, tmp_path, "lstm_attention", dropout=0, max_updates=350)
    sources = sentences("test", 30)
    maps = attention_weights(load_model(tmp_path), sources, sources)
    assert np.concatenate([own.sum(axis=1) for own in maps]) == pytest.approx(1, abs=1e-5)
    assert np.mean([own.diagonal().mean() - 1 / len(own) for own in maps]) > 0.1
