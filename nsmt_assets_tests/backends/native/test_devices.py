"""No GPU runs here: running out of memory is brought about by hand."""

import ctypes
from dataclasses import replace

import pytest
import torch

from nsmt_assets.backends.native import torch_engine, translator
from nsmt_assets.backends.native.backend import NativeBackend
from nsmt_assets.backends.native.engine import load_engine
from nsmt_assets.backends.native.models.architectures import ARCHITECTURES
from nsmt_assets.backends.native.models.seq2seq import Seq2Seq
from nsmt_assets.backends.native.training.trainer import Trainer
from nsmt_assets.backends.trainable import Request
from nsmt_assets.errors import NsmtError
from nsmt_assets_tests.backends.copying import CPU, job_for, sentences, train

SOURCES = sentences("test", 20)


def allow_only(rows, monkeypatch):
    embed = Seq2Seq.embed_source

    def embed_if_it_fits(model, source):
        if len(source) > rows:
            raise torch.OutOfMemoryError
        return embed(model, source)

    monkeypatch.setattr(Seq2Seq, "embed_source", embed_if_it_fits)


def test_validation_search_and_scoring_survive_a_small_memory(data, tmp_path, monkeypatch):
    train(data, tmp_path)
    engine, trainer = load_engine("torch"), Trainer(job_for(data, tmp_path), CPU)
    outputs = engine.search(tmp_path, SOURCES, 3, 1.0, CPU)
    scores, loss = engine.score(tmp_path, SOURCES, SOURCES, CPU), trainer.validation_loss()
    allow_only(3, monkeypatch)
    assert engine.search(tmp_path, SOURCES, 3, 1.0, CPU) == outputs
    assert engine.score(tmp_path, SOURCES, SOURCES, CPU) == pytest.approx(scores, abs=1e-4)
    assert trainer.validation_loss() == pytest.approx(loss, abs=1e-5)
    allow_only(0, monkeypatch)
    with pytest.raises(NsmtError, match="One sentence does not fit"):
        engine.search(tmp_path, SOURCES, 3, 1.0, CPU)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_mixed_precision_reaches_the_search_and_changes_little(architecture, data, tmp_path):
    train(data, tmp_path, architecture, max_updates=60)
    engine, types = load_engine("torch"), set()
    plain = engine.search(tmp_path, SOURCES, 3, 1.0, CPU)
    with torch.nn.modules.module.register_module_forward_hook(
        lambda module, given, made: types.add(getattr(made, "dtype", None))
    ):
        mixed = engine.search(tmp_path, SOURCES, 3, 1.0, replace(CPU, mixed_precision=True))
    assert torch.bfloat16 in types
    assert sum(a == b for a, b in zip(plain, mixed, strict=True)) >= 16


@pytest.mark.parametrize("clip_norm", [1.0, 0])
@pytest.mark.parametrize("overflowing", ["adam", "muon"])
def test_an_overflow_in_float16_stops_both_optimisers(
    overflowing, clip_norm, data, tmp_path, monkeypatch
):
    monkeypatch.setattr(f"{Trainer.__module__}.half_type", lambda device: torch.float16)
    job = job_for(data, tmp_path, optimiser="muon", clip_norm=clip_norm)
    trainer = Trainer(job, replace(CPU, mixed_precision=True))
    trainer.scaler = torch.amp.GradScaler("cpu", init_scale=8)
    before, rows = [p.clone() for p in trainer.model.parameters()], trainer.batches(0)[0]
    weights = trainer.optimizers[overflowing].param_groups[0]["params"][0]
    with weights.register_hook(lambda gradient: gradient * torch.inf):
        trainer.update(rows, 0.01)
    assert all(map(torch.equal, before, trainer.model.parameters()))
    assert trainer.scaler.get_scale() == 4
    trainer.update(rows, 0.01)
    assert not any(map(torch.equal, before, trainer.model.parameters()))
    assert all(p.isfinite().all() for p in trainer.model.parameters())


def test_without_cublas_12_a_gpu_decodes_with_torch_and_says_so(data, tmp_path, monkeypatch):
    def without_cublas(name, *arguments, load=ctypes.CDLL, **keys):
        if "cublas" in str(name):
            raise OSError(f"{name}: cannot open shared object file")
        return load(name, *arguments, **keys)

    train(data, tmp_path, max_updates=2)
    gpu, expected = (
        replace(CPU, name="cuda"),
        load_engine("torch").search(tmp_path, SOURCES, 3, 1.0, CPU),
    )
    load_model, said = torch_engine.load_model, []
    monkeypatch.setattr(ctypes, "CDLL", without_cublas)
    monkeypatch.setattr(torch_engine, "load_model", lambda folder, device: load_model(folder))
    assert load_engine("ctranslate2").search(tmp_path, SOURCES, 3, 1.0, gpu) == expected
    monkeypatch.setattr(translator, "NativeTranslator", lambda *arguments: None)
    backend = NativeBackend(Request("it", "transformer", decoder="ctranslate2"))
    for device in (CPU, gpu):
        backend.translator(tmp_path, device, said.append)
    assert ["needs cuBLAS 12" in message for message in said] == [True]
