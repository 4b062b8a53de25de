"""Our Muon against torch's own, which is why we keep ours."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator

import torch

from benchmarks.places import ROOT
from benchmarks.timing import Measurement, medians, row
from nsmt_assets.backends.native.config import ModelConfig
from nsmt_assets.backends.native.models.architectures import build_model
from nsmt_assets.backends.native.presets import preset
from nsmt_assets.backends.native.training.muon import Muon, hidden_matrices

_STEPS = 20


def seconds_a_step(rival: str) -> float:
    torch.set_num_threads(1)
    config = ModelConfig("transformer", 4000, 4000, **preset("tuned")["transformer"]["model"])
    matrices = hidden_matrices(build_model(config))
    for weights in matrices:
        weights.grad = torch.randn_like(weights)
    optimiser = (
        Muon(matrices, weight_decay=0.05)
        if rival == "ours"
        else torch.optim.Muon(matrices, 0.0, 0.05, 0.85, ns_steps=3, adjust_lr_fn="match_rms_adamw")
    )
    optimiser.step()
    started = time.perf_counter()
    for _ in range(_STEPS):
        optimiser.step()
    return (time.perf_counter() - started) / _STEPS


def measure() -> Iterator[Measurement]:
    """The second row holds torch to AVX2, as on a processor without bfloat16."""
    only_avx2 = {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"}
    for name, limits in {"muon": {}, "muon_on_avx2": only_avx2}.items():

        def apart(rival: str, limits: dict[str, str] = limits) -> float:
            command = [sys.executable, "-m", "benchmarks.optimiser", rival]
            return float(subprocess.check_output(command, cwd=ROOT, env=os.environ | limits))

        found = medians({"ours": lambda: apart("ours"), "peer": lambda: apart("peer")})
        yield row(name, found, "s")


if __name__ == "__main__":
    print(seconds_a_step(sys.argv[1]))
