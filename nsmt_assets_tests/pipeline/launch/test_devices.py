"""No GPU runs here: torch's count of cards is replaced."""

import os
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

from nsmt_assets.backends import subprocesses
from nsmt_assets.errors import NsmtError
from nsmt_assets.pipeline.launch import devices, launcher
from nsmt_assets.pipeline.launch.tasks import Task
from nsmt_assets.pipeline.store.job import Watcher
from nsmt_assets.pipeline.study.machine import Compute
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.pipeline.study.schema import Study


@pytest.fixture
def three_cards(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,5,7")


def test_tasks_take_different_cards_and_wait_when_none_is_free(three_cards):
    def queue(count, report=print):
        return devices.queued_device(Compute(), count, report, lambda: None, False)

    waiting, got = threading.Event(), []

    def third():
        with queue(1, lambda message: waiting.set()) as (_, cards):
            got.extend(cards)

    thread = threading.Thread(target=third, daemon=True)
    with queue(2) as (device, first):
        with queue(1) as (_, second):
            thread.start()
            assert waiting.wait(30) and not got
        thread.join(30)
    assert (device.name, first, second, got) == ("cuda", ["4", "5"], ["7"], ["7"])


def test_asking_for_more_cards_than_there_are_is_refused(three_cards):
    with pytest.raises(NsmtError, match="4 GPUs, but torch sees 3"):
        devices.free_device(Compute(), 4)


def test_a_task_runs_in_a_process_that_sees_only_its_own_card(three_cards, monkeypatch):
    plan = StudyPlan(Study(name="s", corpora={"it": {"starter": 1}}), Path())
    job, call = SimpleNamespace(report=print, watcher=Watcher()), subprocesses.call
    monkeypatch.setattr(
        subprocesses, "call", lambda _, *rest: call(f"{__name__}:visible_cards", *rest)
    )
    with devices.queued_device(Compute(), 1, print, lambda: None, False):
        assert launcher.launch(job, plan, Task("train", ())) == "5"
    assert launcher.side_by_side(plan) == 3


def visible_cards(task, device, report):
    return os.environ["CUDA_VISIBLE_DEVICES"]


def crash(report):
    report("about to")
    raise ZeroDivisionError("the cause")


def test_a_crash_in_a_child_shows_its_cause():
    messages = []
    with pytest.raises(NsmtError, match="ZeroDivisionError: the cause"):
        subprocesses.call(f"{__name__}:crash", (), messages.append, [{}])
    assert messages == ["about to"]
