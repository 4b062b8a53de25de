"""Floors under the figures of docs/metrics.md, where the real data is at hand."""

import os
import shlex
import subprocess
import sys

import pytest

from nsmt_assets_tests.studies import SHARED, needs_shared

pytestmark = [needs_shared, pytest.mark.accuracy]


def check(tool, *arguments):
    environment = os.environ | {"NSMT": shlex.join([sys.executable, "-m", "nsmt_assets"])}
    command = [sys.executable, "-B", SHARED / "tools" / tool, *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("language", "f1"), [("it", 0.88), ("es", 0.85), ("el", 0.90), ("fi", 0.87)]
)
def test_detector_against_gold_trees(language, f1):
    check(
        "check_detector.py",
        language,
        SHARED / f"data/treebanks/{language}.conllu.gz",
        "--min-f1",
        f1,
        "--min-agreement",
        0.93,
    )


@pytest.mark.parametrize("language", ["it", "es", "el", "fi"])
def test_scorer_against_planted_errors(language):
    check(
        "check_scorer.py",
        language,
        SHARED / f"data/tatoeba/{language}-en.tsv.gz",
        "--min",
        0.9,
        "--min-inner",
        0.88,
    )
