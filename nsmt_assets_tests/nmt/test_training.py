import random
from dataclasses import replace

import pytest
import torch

from nsmt_assets.nmt import trainer
from nsmt_assets.nmt.architectures import ARCHITECTURES
from nsmt_assets.nmt.config import EOS, ModelConfig, TrainConfig
from nsmt_assets.nmt.dataset import Pairs, write_sentences
from nsmt_assets.nmt.engine import Device, TrainingJob, load_engine
from nsmt_assets.nmt.schedule import Progress, learning_rate

CPU = Device("cpu", 1)
CONFIG = TrainConfig(
    1, 200, "tokens", 0.01, 20, "linear", 0.1, 0.01, 1.0, patience=50, max_updates=40
)


def sentences(seed, count):
    draw = random.Random(seed)
    return [[*draw.choices(range(3, 9), k=draw.randint(2, 4)), EOS] for _ in range(count)]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """The task is to copy the source."""
    folder = tmp_path_factory.mktemp("data")
    for split, count in (("train", 600), ("valid", 30)):
        for side in ("source", "target"):
            write_sentences(folder, f"{split}.{side}", sentences(split, count))
    return folder


def train(data, folder, architecture="transformer", report=print, dropout=0.1, **settings):
    folder.mkdir(exist_ok=True)
    model = ModelConfig(architecture, 9, 9, 1, 32, dropout, True, 32, 2, pre_norm=False)
    return load_engine("torch").train(
        TrainingJob(model, replace(CONFIG, **settings), data, folder, folder), CPU, report
    )


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_each_architecture_learns_to_copy(data, tmp_path, architecture):
    train(data, tmp_path, architecture, dropout=0, max_updates=350)
    unseen = sentences("test", 50)
    outputs = load_engine("torch").search(tmp_path, unseen, 3, 1.0, CPU)
    assert sum(output == source[:-1] for output, source in zip(outputs, unseen, strict=True)) >= 45


@pytest.mark.parametrize("architecture", ["lstm_attention", "transformer"])
def test_a_run_resumed_within_an_epoch_equals_an_unbroken_one(
    data, tmp_path, architecture, monkeypatch
):
    whole = train(data, tmp_path / "whole", architecture)
    update = trainer.Trainer._update

    def dies(self, *arguments):
        if self.at.updates == 23:
            raise KeyboardInterrupt
        update(self, *arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trainer, "_SECONDS_BETWEEN_SAVES", 0)
        patch.setattr(trainer.Trainer, "_update", dies)
        train(data, tmp_path / "broken", architecture)
    messages = []
    resumed = train(data, tmp_path / "broken", architecture, messages.append)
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
    loss = trainer.summed_loss

    def small_memory(model, source, *rest):
        if model.training and len(source) > 15:
            raise torch.OutOfMemoryError
        return loss(model, source, *rest)

    monkeypatch.setattr(trainer, "summed_loss", small_memory)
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
