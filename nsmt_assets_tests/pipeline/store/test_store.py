import errno
import json
import os
import signal
import threading
import time

import pytest

from nsmt_assets import NsmtError
from nsmt_assets.pipeline.launch import devices
from nsmt_assets.pipeline.store.graph import Asset, Graph, Recipe
from nsmt_assets.pipeline.store.job import Watcher
from nsmt_assets.pipeline.store.leftovers import leftovers
from nsmt_assets.pipeline.store.planner import Planner
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.store.selection import automatic, unsettled
from nsmt_assets.pipeline.store.store import materialise
from nsmt_assets.pipeline.study.machine import Compute

DATA, MODEL, SCORE = Ref("data"), Ref("model"), Ref("score")


class Toy:
    """A user's file, a model trained on its upper-cased text, and a score."""

    def __init__(self, folder):
        self.root, self.file, self.builds, self.fault = folder / "home", folder / "input", [], None
        self.file.write_text("one")
        recipes = {
            DATA: Recipe(self.build, files={"file": self.file}),
            MODEL: Recipe(self.build, {"in": DATA}),
            SCORE: Recipe(self.build, {"in": MODEL}),
        }
        self.graph = Graph(
            Asset(r.asset, "", "g", "python", recipes.get, trains=r == MODEL, evaluates=r == SCORE)
            for r in recipes
        )

    def build(self, job):
        self.builds.append(job.ref)
        text = (job.inputs["in"].folder / "out" if job.inputs else self.file).read_text()
        (job.folder / "out").write_text(text.upper())
        job.check("not_empty", bool(text), "the text is empty")
        if self.fault:
            self.fault()

    def run(self, *refs):
        for ref in refs or (DATA, MODEL, SCORE):
            materialise(self.graph, self.root, ref, "run", print)

    @property
    def planner(self):
        return Planner(self.graph, self.root)

    def states(self):
        return [self.planner.status(ref).state for ref in (DATA, MODEL, SCORE)]

    def output(self, ref):
        return (self.planner.built(ref).folder / "out").read_text()


@pytest.fixture
def toy(tmp_path):
    made = Toy(tmp_path)
    made.run()
    made.builds.clear()
    return made


def test_a_touched_file_changes_nothing_and_an_unchanged_result_stops_the_rebuild(toy):
    toy.file.touch()
    assert toy.states() == ["fresh"] * 3
    toy.file.write_text("ONE")
    assert toy.states() == ["stale"] * 3
    toy.run()
    assert (toy.builds, toy.states()) == ([DATA], ["fresh"] * 3)


def test_nothing_is_built_past_a_failed_check_and_the_old_result_stands(toy):
    toy.file.write_text("")
    with pytest.raises(NsmtError, match="not_empty failed"):
        toy.run(DATA)
    with pytest.raises(NsmtError, match="data failed"):
        toy.run(SCORE)
    assert (toy.states(), toy.output(DATA)) == (["failed", "stale", "stale"], "ONE")
    toy.file.write_text("one")
    assert toy.states() == ["fresh"] * 3


def test_a_full_disk_leaves_the_old_result(toy):
    def full():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    toy.file.write_text("two")
    toy.fault = full
    with pytest.raises(OSError, match="No space"):
        toy.run(DATA)
    assert "disk is full" in toy.planner.status(DATA).reason
    assert toy.output(DATA) == "ONE"
    toy.fault = None
    toy.run()
    assert toy.output(SCORE) == "TWO"


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_killed_build_counts_for_nothing_and_frees_its_lock(toy):
    toy.file.write_text("two")
    if not (child := os.fork()):
        toy.fault = lambda: os.kill(os.getpid(), signal.SIGKILL)
        try:
            toy.run(DATA)
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
    assert (toy.states()[0], toy.output(DATA)) == ("stale", "ONE")
    toy.run()
    assert toy.output(SCORE) == "TWO"
    assert sum(path.is_dir() for path in toy.planner.place(DATA).iterdir()) == 1


def test_a_deleted_file_makes_its_partition_missing_and_a_newer_format_is_refused(toy):
    (toy.planner.built(SCORE).folder / "out").unlink()
    assert toy.states() == ["fresh", "fresh", "missing"]
    path = toy.planner.place(DATA) / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 99}))
    with pytest.raises(NsmtError, match="Upgrade"):
        toy.states()


@pytest.mark.parametrize("is_sealed", [True, False])
def test_a_file_altered_under_its_old_size_and_time_is_noticed_and_built_again(toy, is_sealed):
    path = toy.planner.built(DATA).folder / "out"
    path.touch()
    assert toy.states() == ["fresh"] * 3
    if not is_sealed:
        path.with_name(".seal.json").unlink()
    before = path.stat()
    time.sleep(0.02)
    path.write_text("OWN")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert toy.states() == ["missing", "stale", "stale"]
    assert automatic(toy.planner, retrain=False) == [DATA]
    toy.run()
    assert (toy.builds, toy.output(DATA)) == ([DATA], "ONE")


def test_a_manifest_that_was_cut_short_costs_nothing(toy):
    os.truncate(toy.planner.place(MODEL) / "manifest.json", 10)
    assert toy.states() == ["fresh"] * 3


def test_a_running_child_keeps_the_files_of_a_parent_that_is_rebuilt(toy):
    toy.file.write_text("two")
    toy.run(DATA)
    read = toy.planner.built(DATA).folder

    def rebuild_parent():
        toy.fault = None
        toy.file.write_text("three")
        toy.run(DATA)
        assert (read / "out").read_text() == "TWO"

    toy.fault = rebuild_parent
    toy.run(MODEL)
    assert (toy.states(), toy.output(MODEL)) == (["fresh", "stale", "stale"], "TWO")
    assert not read.exists()


def test_a_file_that_changes_while_it_is_read_leaves_the_result_stale_after_an_undo(toy):
    toy.file.write_text("two")
    toy.fault = lambda: toy.file.write_text("three")
    toy.run(DATA)
    toy.file.write_text("two")
    assert toy.states()[0] == "stale"


def test_automation_does_not_restart_what_the_user_terminated(toy):
    class Terminated(Watcher):
        def was_terminated(self):
            return True

    def stop():
        raise KeyboardInterrupt

    toy.file.write_text("two")
    toy.run(DATA)
    toy.fault = stop
    for watcher, expected in [(Watcher(), [MODEL, SCORE]), (Terminated(), [])]:
        with pytest.raises(KeyboardInterrupt):
            materialise(toy.graph, toy.root, MODEL, "run", print, watcher)
        assert automatic(toy.planner, retrain=True) == expected
    assert not list(leftovers(toy.planner))
    toy.file.write_text("three")
    assert automatic(toy.planner, retrain=True) == [DATA, MODEL, SCORE]
    toy.fault = None
    toy.run(DATA)
    assert [found.why for found in leftovers(toy.planner)] == ["unfinished work on earlier inputs"]


def test_automation_trains_only_on_request_and_does_not_retry_a_failure(toy, tmp_path):
    assert automatic(toy.planner, retrain=True) == []
    toy.file.write_text("two")
    assert automatic(toy.planner, retrain=False) == [DATA]
    assert automatic(toy.planner, retrain=True) == [DATA, MODEL, SCORE]
    written = toy.file.stat().st_ctime
    assert (
        unsettled(toy.planner, [DATA], written - 1),
        unsettled(toy.planner, [DATA], written + 1),
    ) == (toy.file, None)
    toy.file.write_text("")
    with pytest.raises(NsmtError):
        toy.run(DATA)
    assert automatic(toy.planner, retrain=True) == []


def test_automation_scores_a_new_checkpoint_but_starts_no_new_study(tmp_path):
    toy = Toy(tmp_path)
    assert automatic(toy.planner, retrain=True) == []
    toy.run(DATA, MODEL)
    assert automatic(toy.planner, retrain=False) == [SCORE]


def test_trainings_queue_for_the_cores(monkeypatch):
    monkeypatch.setattr(devices, "cores", lambda: [0, 1])
    waiting, started = threading.Event(), threading.Event()

    def second():
        with devices.queued_device(Compute(threads=2), 1, lambda message: waiting.set(), print):
            started.set()

    one = Compute(threads=1)
    with devices.queued_device(one, 1, print, print), devices.queued_device(one, 1, print, print):
        threading.Thread(target=second, daemon=True).start()
        assert waiting.wait(30)
        assert not started.is_set()
    assert started.wait(30)
