import json
import os
import subprocess
import sys

from nsmt_assets_tests.studies import ROOT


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
