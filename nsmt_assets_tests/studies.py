"""A small study on disk, and ways to drive it as a user would."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import pytest
import yaml
from click.testing import CliRunner

from nsmt_assets.cli.main import main
from nsmt_assets.starter import generate

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(
    not (SHARED / "data").is_dir(), reason="the real corpora in ../shared are absent"
)

OWN_TEST_SET = (
    "it\ten\tsites\n"
    "Abbiamo letto il libro.\tWe read the book.\t\n"
    "Compro <script>alert(1)</script> oggi.\tI buy <script>alert(1)</script> today.\tCompro:1sg\n"
    "=Vendi la casa?\t=Do you sell the house?\tnone\n"
    "Ha aperto la porta.\tShe opened the door.\t\n"
)
STUDY = {
    "name": "small",
    "corpora": {"it": {"path": "it.tsv"}, "es": {"source": "train.es", "target": "train.en"}},
    "vocabulary_size": 150,
    "splits": {"valid": 20, "general": 25, "null_subject": 30, "gender": 10},
    "census_size": 60,
    "compute": {"threads": 1},
    "automation": {"settle_seconds": 2},
    "model": {"width": 32, "feed_forward": 32, "dropout": 0.1},
    "training": {"batch_size": 300, "max_updates": 60, "warmup_updates": 10, "learning_rate": 0.01},
    "decoding": {"beam": 2},
    "architectures": ["transformer"],
    "test_sets": {"mine": {"it": {"path": "mine.tsv"}}},
    "experiments": {
        "baseline": {"architectures": ["lstm", "transformer"]},
        "balanced": {"she_share": 0.5, "languages": ["it"], "seeds": [1, 2]},
        "control": {"control_for": "balanced", "languages": ["it"]},
        "swapped": {"counterfactual": True, "languages": ["it"]},
        "blank": {
            "placeholder": True,
            "languages": ["it"],
            "vocabulary_size": 500,
            "model": {"width": 64, "dropout": 0},
            "training": {"max_updates": 350, "warmup_updates": 50, "learning_rate": 0.005},
        },
    },
    "systems": {
        "perfect": {"outputs": {"it": {"null_subject": "perfect.txt"}}, "date": "2026-01-02"},
        "they": {"command": "sed 's/.*/They sing./'", "languages": ["it"]},
    },
}


def nsmt(*arguments, stdin=None, env=None):
    """Runs in this process, where the parsers are already loaded. A traceback fails the test."""
    return CliRunner().invoke(
        main, list(map(str, arguments)), input=stdin, env=env, catch_exceptions=False
    )


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.2)
    return found


class Workspace:
    def __init__(self, folder):
        self.folder, self.file = folder, folder / "study.yaml"
        self.home, self.env = folder / "home" / "small", {"NSMT_HOME": str(folder / "home")}

    def create(self):
        self.folder.mkdir()
        italian, spanish = generate.corpus("it", 1100), generate.corpus("es", 700)
        italian.select(it="foreign", en="english").write_csv(self.folder / "it.tsv", separator="\t")
        (self.folder / "train.es").write_text("\n".join(spanish["foreign"]) + "\n")
        (self.folder / "train.en").write_text("\n".join(spanish["english"]) + "\n")
        (self.folder / "mine.tsv").write_text(OWN_TEST_SET)
        self.edit()

    def edit(self, **changes):
        self.file.write_text(yaml.safe_dump(STUDY | changes, sort_keys=False))

    def append(self, name, text):
        with (self.folder / name).open("a") as file:
            file.write(text)

    def nsmt(self, command, *arguments, stdin=None):
        return nsmt(command, self.file, *arguments, stdin=stdin, env=self.env)

    def ok(self, command, *arguments, stdin=None):
        result = self.nsmt(command, *arguments, stdin=stdin)
        assert result.exit_code == 0, result.output
        return result

    def start(self, command, *arguments, **options):
        """In a process of its own."""
        words = [sys.executable, "-m", "nsmt_assets", command, str(self.file), *arguments]
        return subprocess.Popen(
            words, env=os.environ | self.env, text=True, start_new_session=True, **options
        )

    def states(self):
        rows = json.loads(self.ok("status", "--json").stdout)
        return {(row["asset"], *(row["partition"] or {}).values()): row["state"] for row in rows}

    def not_fresh(self):
        return {key for key, state in self.states().items() if state != "fresh"}

    def sql(self, query):
        with duckdb.connect(self.home / "results.duckdb", read_only=True) as connection:
            return connection.execute(query).fetchall()

    def generations(self):
        """By asset and partition, the build that stands."""
        paths = (self.home / "assets").rglob("@*/manifest.json")
        return {
            p.parent.relative_to(self.home / "assets").as_posix(): json.loads(p.read_text())[
                "generation"
            ]
            for p in paths
        }

    def path(self, partition, name):
        return self.home / "assets" / partition / self.generations()[partition] / name

    def rebuilt_since(self, before):
        return {
            key for key, generation in self.generations().items() if before.get(key) != generation
        }


LABELLED = {
    "name": "small",
    "corpora": {"it": {"path": "it.tsv"}, "es": {"starter": 300}},
    "vocabulary_size": 300,
    "splits": {"valid": 20, "general": 40, "null_subject": 30, "gender": 0, "documents": True},
    "census_size": 20,
    "compute": {"threads": 1},
    "model": {"width": 48, "feed_forward": 48, "dropout": 0},
    "training": {
        "batch_size": 300,
        "max_updates": 250,
        "warmup_updates": 30,
        "learning_rate": 0.008,
    },
    "decoding": {"beam": 3},
    "architectures": ["transformer"],
    "recovery": {"languages": ["it"], "sample": 400, "methods": ["patterns_minimal", "crf_tags"]},
    "test_sets": {"mine": {"it": {"path": "mine.tsv"}}},
    "experiments": {
        "baseline": {},
        "dps": {"annotate": "pronouns", "languages": "it"},
        "dps_oracle": {"checkpoint_of": "dps", "oracle": True},
        "judged": {"checkpoint_of": "dps", "recover": "judge"},
        "reread": {"checkpoint_of": "dps", "reread": 4},
        "marked": {
            "annotate": ["pro", "PRO"],
            "training_labels": "recovered",
            "recover": {"pro": "patterns_minimal"},
            "context": 1,
            "languages": "it",
            "training": {"max_updates": 10},
        },
        "rebuilt": {
            "reconstruct": "both",
            "start_from": "baseline",
            "languages": "it",
            "training": {"max_updates": 40, "learning_rate": 0.002},
        },
        "two": {"second_encoder": True, "languages": "it", "training": {"max_updates": 10}},
        "back": {"direction": "from_english", "languages": "it"},
    },
}


class LabelledWorkspace(Workspace):
    def create(self):
        self.folder.mkdir()
        pairs = generate.corpus("it", 1200)
        pairs.select(it="foreign", en="english", doc=(pairs["line"] - 1) // 10).write_csv(
            self.folder / "it.tsv", separator="\t"
        )
        (self.folder / "mine.tsv").write_text("it\ten\nHa aperto la porta.\tHe opened the door.\n")
        self.file.write_text(yaml.safe_dump(LABELLED, sort_keys=False))
