"""No GPU runs here: running out of memory is brought about by hand."""

from dataclasses import replace

import pytest
import torch

from nsmt_assets.backends.native.engine import load_engine
from nsmt_assets.backends.native.models.architectures import ARCHITECTURES
from nsmt_assets.backends.native.models.seq2seq import Seq2Seq
from nsmt_assets.backends.native.training.trainer import Trainer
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
