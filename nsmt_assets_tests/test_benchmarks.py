import json
import os
import subprocess
import sys

import pytest

from nsmt_assets.pipeline.study.load import load_study
from nsmt_assets_tests.studies import ROOT


def test_each_benchmark_can_be_imported():
    names = [file.stem for file in (ROOT / "benchmarks").glob("[a-z]*.py")]
    # It needs fairseq, which only a process of its own can import.
    names.remove("fairseq_peer")
    code = f"from benchmarks import {', '.join(names)}"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=False).returncode == 0


@pytest.mark.parametrize("file", sorted((ROOT / "benchmarks").glob("*.yaml")), ids=lambda f: f.stem)
def test_each_study_of_the_results_is_valid_and_has_models(file):
    plan = load_study(str(file))
    assert list(plan.backends())


def test_the_gpu_benchmark_can_be_rehearsed_on_the_cpu():
    options = ["--rehearse", "--options", "mixed_precision", "prefetch"]
    found = json.loads(
        subprocess.check_output(
            [sys.executable, "-m", "benchmarks.gpu", *options],
            cwd=ROOT,
            env=os.environ | {"OMP_NUM_THREADS": "1"},
        )
    )
    assert found["transformer"] == {"largest_relative_loss_difference": 0, "same_translations": 1}
    assert list(found["tokens_a_second"])[::3] == ["plain", "ours + mixed_precision + prefetch"]
