"""No GPU runs here: running out of memory is brought about by hand."""

from dataclasses import replace

import pytest
import torch

from nsmt_assets.backends import hub, precision
from nsmt_assets.backends.backend import Source
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.native.training.dataset import Pairs
from nsmt_assets.backends.pretrained import fine_tuning
from nsmt_assets.backends.pretrained.backend import PretrainedBackend
from nsmt_assets.backends.pretrained.translator import IGNORED, losses
from nsmt_assets.backends.trainable import Request
from nsmt_assets.errors import Cancelled
from nsmt_assets_tests.backends.families import save_model
from nsmt_assets_tests.backends.toys import prepared, save_small_t5

CPU = Device("cpu", 1, full_precision=True)
NO_DROPOUT = {"dropout": 0, "attention_dropout": 0, "encoder_layerdrop": 0, "decoder_layerdrop": 0}


def backend_for(model, updates=3, **options):
    training = {"max_updates": updates, "batch_size": 400, "warmup_updates": 1}
    options = {"model": str(model), **options}
    return PretrainedBackend(Request("it", "pretrained", training=training, options=options))


@pytest.mark.parametrize(
    ("family", "read", "written"),
    [("Marian", ">>eng<<", "▁"), ("M2M100", "__it__", "__en__"), ("Nllb", "ita_Latn", "eng_Latn")],
)
def test_each_family_learns_from_pairs_with_its_language_codes(family, read, written, tmp_path):
    backend = backend_for(save_model(tmp_path / "model", family))
    training = prepared(backend, tmp_path)
    first, *_, last = backend.train(training, CPU, print).curve
    assert (first["updates"], last["valid_loss"] < first["valid_loss"]) == (0, True)
    own, pairs = backend.translator(training.output, CPU, print), Pairs(training.scratch, "train")
    starts = [int(side[0][0]) for side in (pairs.source, pairs.target)]
    assert own.tokenizer.convert_ids_to_tokens(starts) == [read, written]
    assert own.log_probabilities([Source("ciao")], [(0, "tutti")])[0] < 0


@pytest.mark.parametrize("family", ["Marian", "M2M100", "MBart"])
def test_the_loss_is_the_library_s_own(family, tmp_path):
    _, model = hub.Model(str(save_model(tmp_path, family)), tmp_path).load()
    ours = losses(model, [[4, 5, 2], [6, 2]], [[7, 2], [8, 9, 4, 2]]).sum() / 6
    theirs = model(
        input_ids=torch.tensor([[4, 5, 2], [6, 2, 1]]),
        attention_mask=torch.tensor([[1, 1, 1], [1, 1, 0]]),
        labels=torch.tensor([[7, 2, IGNORED, IGNORED], [8, 9, 4, 2]]),
    ).loss
    assert ours.item() == pytest.approx(theirs.item(), abs=1e-5)


@pytest.mark.parametrize("lora", [0, 2])
def test_a_stopped_training_resumes_to_the_same_weights(lora, tmp_path):
    def cancel(message):
        if "validation" in message:
            raise Cancelled("stop")

    backend = backend_for(save_small_t5(tmp_path / "t5"), updates=6, lora=lora)
    whole, broken = (prepared(backend, tmp_path / name) for name in ("whole", "broken"))
    assert len(backend.train(whole, CPU, print).curve) > 2
    with pytest.raises(Cancelled):
        backend.train(broken, CPU, cancel)
    backend.train(broken, CPU, print)
    assert len({(own.output / backend.weights_file).read_bytes() for own in (whole, broken)}) == 1


def test_batches_that_find_no_memory_are_taken_in_parts(tmp_path, monkeypatch):
    def if_it_fits(model, sources, targets, smoothing):
        if len(sources) > 3:
            raise torch.OutOfMemoryError
        return losses(model, sources, targets, smoothing)

    backend = backend_for(save_model(tmp_path / "model", "Marian", **NO_DROPOUT))
    whole = backend.train(prepared(backend, tmp_path / "whole"), CPU, print).curve[-1]
    monkeypatch.setattr(fine_tuning, "losses", if_it_fits)
    parted = backend.train(prepared(backend, tmp_path / "parts"), CPU, print).curve[-1]
    assert parted | {"seconds": 0} == pytest.approx(whole | {"seconds": 0}, abs=1e-4)


def test_bfloat16_is_used_where_the_processor_has_it_unless_forbidden(tmp_path, monkeypatch):
    backend = backend_for(save_small_t5(tmp_path / "t5"), updates=0)
    backend.train(training := prepared(backend, tmp_path), CPU, print)
    free = replace(CPU, full_precision=False)
    for has_it, load, device, wanted in [
        (True, backend.translator, free, torch.bfloat16),
        (True, backend.translator, CPU, torch.float32),
        (True, backend.inspector, free, torch.float32),
        (False, backend.translator, free, torch.float32),
    ]:
        monkeypatch.setattr(precision, "processor_has_bfloat16", lambda has_it=has_it: has_it)
        assert load(training.output, device, print).model.dtype == wanted


def test_the_revision_that_a_name_stands_for_is_among_the_settings(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    backend = backend_for("us/mt")
    assert backend.unknown == ["commit"]
    (main := tmp_path / "models--us--mt/refs/main").parent.mkdir(parents=True)
    main.write_text("a" * 40)
    assert (backend.unknown, backend.settings["commit"]) == ([], "a" * 40)
    assert backend_for("us/mt", revision="b" * 40).settings["commit"] == "b" * 40
