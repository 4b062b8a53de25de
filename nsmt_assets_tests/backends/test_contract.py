"""What every backend that a study can train must do, on a toy language of three-word sentences."""

import pickle
import shutil
import signal
import subprocess
import sys

import pytest

from nsmt_assets.backends import registry
from nsmt_assets.backends.backend import Search, Source
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.trainable import CHECKPOINT_FORMAT, Request, Training
from nsmt_assets.corpus import clean
from nsmt_assets.corpus.segmentation.base import SegmentationTask, learn_segmenter
from nsmt_assets.files import write_json
from nsmt_assets_tests.backends.toys import HELD_OUT, save_small_t5, toy_text
from nsmt_assets_tests.studies import ROOT

CPU, SEARCH = Device("cpu", 1), Search(beam=2)
TRAINING = {"batch_size": 160, "max_updates": 200, "warmup_updates": 15, "learning_rate": 0.01}
DIES_AT_ITS_FIRST_VALIDATION = """
import os, pickle, sys
backend, training, device = pickle.load(sys.stdin.buffer)
def report(message):
    if "validation" in message:
        os.killpg(0, 9)
backend.train(training, device, report)
"""


@pytest.mark.parametrize("kind", registry.TRAINABLE, ids=lambda kind: kind.engine)
def test_it_learns_survives_a_kill_and_translates_alike_after_a_reload(kind, tmp_path):
    for name in ("segmentation", "scratch", "output"):
        (tmp_path / name).mkdir()
    backend = kind(
        Request(
            "it",
            kind.architectures()[-1],
            model={"width": 32, "feed_forward": 32, "dropout": 0},
            training=TRAINING | {"max_epochs": None, "patience": 99},
            options={"model": str(save_small_t5(tmp_path / "t5"))} if kind.options else {},
        )
    )
    assert not list(backend.faults())
    assert backend.cost(100, 400, None, CPU).seconds > 0
    text = toy_text(tmp_path / "segmentation")
    learn_segmenter(
        "bpe", SegmentationTask(clean.word_counts(text.pairs), 200, 1, print), text.segmentation
    )
    assert backend.prepare(text, tmp_path / "data").target_symbols
    training = Training(tmp_path / "data", tmp_path / "scratch", tmp_path / "output")

    killed = subprocess.run(
        [sys.executable, "-c", DIES_AT_ITS_FIRST_VALIDATION],
        input=pickle.dumps((backend, training, CPU)),
        cwd=ROOT,
        start_new_session=True,
        check=False,
    )
    assert killed.returncode == -signal.SIGKILL
    messages = []
    assert backend.train(training, CPU, messages.append).curve
    assert any(message.startswith("resuming") for message in messages)

    write_json(
        training.output / "checkpoint.json", {"format": CHECKPOINT_FORMAT, "engine": kind.engine}
    )
    sources = [*(Source(text) for text, _ in HELD_OUT), Source("")]
    outputs = backend.translator(training.output, CPU, print).translate(sources, SEARCH)
    right = [output == wanted for output, (_, wanted) in zip(outputs, HELD_OUT, strict=False)]
    assert (sum(right) >= 0.8 * len(right), outputs[-1]) == (True, ""), outputs

    moved = training.output.rename(tmp_path / "moved è")
    for name in ("data", "scratch", "segmentation", "t5"):
        shutil.rmtree(tmp_path / name, ignore_errors=True)
    assert all((moved / name).is_file() for name in (kind.weights_file, kind.seen_file))
    again = backend.inspector(moved, CPU, print)
    assert again.translate(sources, SEARCH) == outputs
    logs = again.log_probabilities(sources, [(0, HELD_OUT[0][1]), (0, HELD_OUT[-1][1])])
    assert logs is None or logs[1] < logs[0] < 0
