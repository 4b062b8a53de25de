"""Whatever is edited, undone, run, killed or cut short, all that speak of staleness agree.

NSMT_TEST_SEEDS=50 tries more sequences.
"""

import os
import random
import shutil
import signal
import subprocess

import dagster as dg
import pytest

from nsmt_assets_tests.watching import MODEL, PAIR, SCORES, TinyWorkspace, assert_agreement

EDITS = {
    "corpus": ("it.tsv", PAIR.encode(), MODEL),
    "bad row": ("it.tsv", b"Citt\xe0.\tCity.\n", MODEL),
    "test set": ("mine.tsv", b"Vendiamo la casa.\tWe sell the house.\n", SCORES),
    "setting": ("study.yaml", b"per_language: {it: {training: {max_updates: 6}}}\n", MODEL),
}
RESULTS = [
    "SELECT test_set, line, source, output FROM sentences ORDER BY ALL",
    "SELECT test_set, metric, value, ci_low, ci_high, n, stale FROM scores ORDER BY ALL",
    "SELECT updates, train_loss, valid_loss FROM learning_curves ORDER BY ALL",
]


class User:
    def __init__(self, study, dagster, seed):
        self.study, self.dagster, self.random = study, dagster, random.Random(seed)
        self.texts = {name: (study.folder / name).read_bytes() for name, *_ in EDITS.values()}
        self.edits, self.request = [], None

    def tick(self, rest=False):
        """A request waits for the next refresh, as it would for a slow daemon."""
        answer = self.dagster.tick(rest)
        if isinstance(answer, dg.RunRequest):
            self.request = answer
        elif "already launched" not in answer:
            self.request = None

    def write(self):
        for name, text in self.texts.items():
            added = (EDITS[edit][1] for edit in self.edits if EDITS[edit][0] == name)
            (self.study.folder / name).write_bytes(text + b"".join(added))

    def edit(self):
        was_fresh = not self.study.not_fresh()
        self.edits.append(self.random.choice([edit for edit in EDITS if edit not in self.edits]))
        self.write()
        assert not was_fresh or EDITS[self.edits[-1]][2] in self.study.not_fresh()

    def undo(self):
        if self.edits:
            self.edits.remove(self.random.choice(self.edits))
        self.write()

    def run(self):
        asset = self.random.choice(["train_split", "checkpoint", "metrics"])
        result = self.study.nsmt("run", "--asset", asset, "--asset", "results_database")
        assert result.exit_code == ("bad row" in self.edits), result.output
        assert_agreement(self.study, self.dagster)

    def refresh(self):
        self.tick(rest=True)
        if self.request:
            self.dagster.launch("refresh", tags=self.request.tags, raise_on_error=False)
        assert self.study.states()["results_database",] == "fresh"
        answer = self.dagster.tick(rest=False)
        assert (answer == "Nothing has changed.") == (not self.study.not_fresh()), answer
        assert answer == "Nothing has changed." or " failed: " in answer or " is stale: " in answer

    def kill(self):
        forced = ("--force", "--asset", "raw_corpus", "--asset", "clean_corpus", "--asset", "sites")
        with self.study.start("run", *forced, stderr=subprocess.PIPE) as victim:
            for _ in range(self.random.randint(2, 3)):
                victim.stderr.readline()
            os.killpg(victim.pid, signal.SIGKILL)

    def truncate(self):
        # Not a held-out set: drawn anew, it depends on the corpus at that moment.
        places = sorted(
            key for key in self.study.generations() if "_test/" not in key and "valid" not in key
        )
        place = self.random.choice(places)
        folder = self.study.path(place, "")
        files = [*folder.rglob("*.parquet"), *folder.glob("*.safetensors")]
        path = self.random.choice(sorted(files) or [self.study.home / "report.html"])
        os.truncate(path, path.stat().st_size // 2)
        assert self.study.states()[place.rpartition("/")[0], *_partition(place)] != "fresh"


def _partition(place):
    name = place.rpartition("@")[2]
    return [] if name == "all" else name.split(".")


@pytest.mark.parametrize("seed", range(int(os.environ.get("NSMT_TEST_SEEDS", 1))))
def test_all_agree_after_each_step_and_the_end_is_that_of_a_fresh_build(tiny, seed, tmp_path):
    with tiny.in_dagster() as dagster:
        user = User(tiny, dagster, seed)
        steps = ["edit", "edit", "undo", "run", "refresh", "kill", "truncate", "truncate", "run"]
        user.random.shuffle(steps)
        for step in ["edit", *steps]:
            getattr(user, step)()
            print(step, user.edits)
            user.tick()
            assert_agreement(tiny, dagster)
            assert all(run.is_finished for run in dagster.runs())
        user.edits = [edit for edit in user.edits if edit != "bad row"]
        user.write()
        tiny.ok("run")
        assert (tiny.not_fresh(), dagster.not_green(), dagster.not_materialised()) == (
            set(),
            set(),
            {},
        )
    fresh = TinyWorkspace(tmp_path / "fresh")
    shutil.copytree(tiny.folder, fresh.folder, ignore=shutil.ignore_patterns("home"))
    fresh.ok("run", "--asset", "metrics", "--asset", "results_database")
    assert list(map(tiny.sql, RESULTS)) == list(map(fresh.sql, RESULTS))
