"""Target symbols a second, against fairseq's trainer on the same model and batches."""

import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace

from benchmarks.models import CPU, apart, job_of, preset
from benchmarks.preparing import prepared
from benchmarks.timing import Measurement, medians, row
from nsmt_assets.backends.fairseq.convert import converted_config
from nsmt_assets.backends.native.cost import flops_a_symbol, peak_flops
from nsmt_assets.backends.native.engine import TrainingJob
from nsmt_assets.backends.native.training.dataset import Pairs

_BATCHES = 7


def _against_fairseq(name: str, job: TrainingJob) -> Measurement:
    batches = apart("in_process:fairseq_batches", job, CPU, _BATCHES)
    same = replace(job, model=converted_config(job.model))
    rivals = {
        "ours": lambda: apart("in_process:speed", "torch", same, CPU, batches),
        "peer": lambda: apart("in_process:speed", "fairseq", job, CPU, batches),
        "peak": lambda: peak_flops.__wrapped__(CPU, True),
    }
    if name == "train_lstm":
        rivals["own_layout"] = lambda: apart("in_process:speed", "torch", job, CPU, batches)
    found = medians(rivals)
    shares = {
        f"{side}_share_of_peak": found[side] * flops_a_symbol(same.model) / found["peak"]
        for side in ("ours", "peer")
    }
    own = {"own_layout": found["own_layout"]} if "own_layout" in found else {}
    return row(name, found, "tokens/s", peak_gflops=found["peak"] / 1e9, **shares, **own)


def _contended(job: TrainingJob) -> Measurement:
    """Here the peer is our own speed with the cores to ourselves."""
    batches = Pairs(job.data, "train").batches(job.training.batch_size, "tokens", (1,))[:_BATCHES]

    def alone() -> float:
        return apart("in_process:speed", "torch", job, CPU, batches)

    def beside_a_busy_process() -> float:
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
            try:
                return alone()
            finally:
                busy.kill()

    found = medians({"ours": beside_a_busy_process, "peer": alone})
    return row("train_contended", found, "tokens/s")


def measure() -> Iterator[Measurement]:
    for name, architecture in (("lstm", "lstm_attention"), ("transformer", "transformer")):
        yield _against_fairseq(f"train_{name}", job_of(preset("small"), architecture, prepared()))
    yield _contended(job_of(preset("small"), "transformer", prepared()))
