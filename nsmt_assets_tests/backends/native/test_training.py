import ast
import re
import subprocess
import sys
from dataclasses import replace
from types import ModuleType

import pytest
import torch

from nsmt_assets.backends.device import Device
from nsmt_assets.backends.native.engine import load_engine
from nsmt_assets.backends.native.models import seq2seq
from nsmt_assets.backends.native.models.architectures import ARCHITECTURES, Architecture
from nsmt_assets.backends.native.training import loop, loss, trainer
from nsmt_assets.backends.native.training.dataset import Pairs
from nsmt_assets.backends.native.training.schedule import Progress, learning_rate
from nsmt_assets_tests.backends.copying import CONFIG, CPU, sentences, train
from nsmt_assets_tests.studies import ROOT


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_each_architecture_learns_to_copy(data, tmp_path, architecture):
    train(data, tmp_path, architecture, dropout=0, max_updates=350)
    unseen = sentences("test", 50)
    outputs = load_engine("torch").search(tmp_path, unseen, 3, 1.0, CPU)
    assert sum(output == source[:-1] for output, source in zip(outputs, unseen, strict=True)) >= 45
    many = unseen * 30
    assert load_engine("torch").search(tmp_path, many, 3, 1.0, Device("cpu", 2)) == outputs * 30
    if architecture == "transformer":
        assert load_engine("ctranslate2").search(tmp_path, unseen, 3, 1.0, CPU) == outputs
    rough = load_engine("int8").search(tmp_path, unseen, 3, 1.0, CPU)
    assert sum(a == b for a, b in zip(rough, outputs, strict=True)) >= 48
    # Neither the other lines nor the threads change one.
    assert load_engine("int8").search(tmp_path, many, 3, 1.0, Device("cpu", 2)) == rough * 30
    candidates = load_engine("int8").searcher(tmp_path, CPU)(unseen, 3, 1.0, False)
    assert [own[0].symbols for own in candidates] == rough
    assert {len(own) for own in candidates} == {3}


@pytest.mark.parametrize(
    "options",
    [{}, {"optimiser": "muon", "averaged": True, "device": Device("cpu", 2)}],
    ids=["plain", "quick"],
)
@pytest.mark.parametrize("architecture", ["lstm_attention", "transformer"])
def test_a_run_resumed_within_an_epoch_equals_an_unbroken_one(
    data, tmp_path, architecture, options, monkeypatch
):
    whole = train(data, tmp_path / "whole", architecture, **options)
    update = trainer.Trainer.update

    def dies(self, *arguments):
        if self.at.updates == 23:
            raise KeyboardInterrupt
        return update(self, *arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "_SECONDS_BETWEEN_SAVES", 0)
        patch.setattr(trainer.Trainer, "update", dies)
        train(data, tmp_path / "broken", architecture, **options)
    messages = []
    resumed = train(data, tmp_path / "broken", architecture, messages.append, **options)
    assert messages[0] == "resuming at update 23"
    assert (tmp_path / "broken/model.safetensors").read_bytes() == (
        tmp_path / "whole/model.safetensors"
    ).read_bytes()
    assert [p | {"seconds": 0} for p in resumed.curve] == [p | {"seconds": 0} for p in whole.curve]


def test_patience_and_the_clock_stop_training(data, tmp_path):
    stuck = train(
        data, tmp_path / "a", learning_rate=0.0, patience=2, max_updates=None, max_epochs=9
    )
    assert (stuck.stopped_by, len(stuck.curve)) == ("patience", 3)
    hurried = train(data, tmp_path / "b", max_minutes=1e-9)
    assert (hurried.stopped_by, hurried.curve[-1]["updates"]) == ("max_minutes", 1)


def test_a_batch_that_does_not_fit_is_split_and_gives_the_same_update(data, tmp_path, monkeypatch):
    whole = train(data, tmp_path / "a", dropout=0, max_updates=5)
    summed_loss = loss.summed_loss

    def small_memory(states, *rest):
        if states.requires_grad and len(states) > 15:
            raise torch.OutOfMemoryError
        return summed_loss(states, *rest)

    monkeypatch.setattr(loss, "summed_loss", small_memory)
    parted = train(data, tmp_path / "b", dropout=0, max_updates=5)
    assert parted.curve[0]["valid_loss"] == pytest.approx(whole.curve[0]["valid_loss"], abs=1e-4)


@pytest.mark.parametrize(("unit", "size"), [("tokens", 23), ("sentences", 64)])
def test_batches_hold_each_pair_once_within_their_size(data, unit, size):
    pairs = Pairs(data, "train")
    batches = pairs.batches(size, unit, (1,))
    assert sorted(row for rows in batches for row in rows) == list(range(600))
    assert (
        size * 0.8
        < max(pairs.source.padded(rows).size if unit == "tokens" else len(rows) for rows in batches)
        <= size
    )


def test_the_thesis_s_schedule_warms_up_then_falls_by_the_square_root():
    config = replace(CONFIG, learning_rate=5e-4, warmup_updates=4000, schedule="inverse_sqrt")
    rates = [learning_rate(config, Progress(updates=n - 1), 10) for n in (1000, 4000, 16000)]
    assert rates == pytest.approx([1.25e-4, 5e-4, 2.5e-4])


@pytest.mark.parametrize("processes", [1, 2])
def test_two_threads_or_processes_match_one_on_the_same_batches(data, tmp_path, processes):
    # The last batch holds one sentence, so that a process has no share of it.
    settings = {"dropout": 0, "batch_unit": "sentences", "batch_size": 599, "max_updates": 6}
    one = train(data, tmp_path / "one", **settings)
    two = train(data, tmp_path / "two", device=Device("cpu", 2, processes=processes), **settings)
    for column in ("train_loss", "valid_loss"):
        wanted = [point[column] for point in one.curve]
        assert [point[column] for point in two.curve] == pytest.approx(wanted, abs=1e-4)
    assert one.curve[-1]["valid_loss"] < one.curve[0]["valid_loss"] - 0.01


def test_prefetching_changes_nothing_and_mixed_precision_little(data, tmp_path):
    plain, fetched, mixed = (
        train(data, tmp_path / str(options), device=replace(CPU, **options), max_updates=15)
        for options in ({}, {"prefetch": True}, {"mixed_precision": True})
    )
    assert fetched.curve[-1]["valid_loss"] == plain.curve[-1]["valid_loss"]
    assert 0 < abs(mixed.curve[-1]["valid_loss"] - plain.curve[-1]["valid_loss"]) < 0.05


def test_the_trainer_needs_only_torch_numpy_and_safetensors():
    code = (
        "import sys, numpy, safetensors.torch, torch; before = set(sys.modules); "
        "import nsmt_assets.backends.native.torch_engine, benchmarks.gpu; "
        "print({m.split('.')[0] for m in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    imported = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=ROOT)
    assert ast.literal_eval(imported) <= {"nsmt_assets", "benchmarks", "torch", "numpy"}


def test_the_docs_example_of_a_new_architecture_trains_and_searches(data, tmp_path, monkeypatch):
    text = (ROOT / "docs/development.md").read_text()
    module = ModuleType("nsmt_assets.backends.native.models.bag")
    vars(module).update({k: v for k, v in vars(seq2seq).items() if not k.startswith("__")})
    exec(re.search(r"class Bag.*?(?=```)", text, re.DOTALL)[0], vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setitem(ARCHITECTURES, "bag", Architecture("bag:Bag", family="lstm", attends=False))
    curve = train(data, tmp_path, "bag").curve
    assert curve[-1]["valid_loss"] < curve[0]["valid_loss"]
    assert all(load_engine("torch").search(tmp_path, sentences("test", 9), 3, 1.0, CPU))
