"""Measuring rivals in turn, so that a change in the machine's speed reaches all alike."""

import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.places import ROOT

Measurement = dict[str, Any]


def medians(rivals: Mapping[str, Callable[[], float]], rounds: int = 3) -> dict[str, float]:
    taken = [{name: measure() for name, measure in rivals.items()} for _ in range(rounds)]
    return {name: median(figures[name] for figures in taken) for name in rivals}


def seconds_of(command: list[object], cwd: Path = ROOT, **options: Any) -> float:
    started = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, cwd=cwd, **options)
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr.decode(errors='replace')[-3000:]}")
    return time.perf_counter() - started


def row(name: str, found: Mapping[str, float], unit: str, **more: Any) -> Measurement:
    """A ratio above 1 means that we are ahead."""
    ours, peer = found["ours"], found["peer"]
    ratio = peer / ours if unit == "s" else ours / peer
    return {"name": name, "ours": ours, "peer": peer, "ratio": ratio, "unit": unit, **more}
