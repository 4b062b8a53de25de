"""Where the benchmarks read and write."""

import os
from pathlib import Path

ROOT = Path(__file__).parents[1]
OUT = ROOT / "benchmarks" / "out"


def data(name: str) -> Path:
    """A corpus that docs/results.md lists. None of them is in the repository."""
    given = os.environ.get("NSMT_BENCH_DATA")
    folders = [Path(given)] if given else [ROOT / "benchmarks/data", ROOT.parent / "shared/data"]
    for folder in folders:
        if (folder / name).exists():
            return (folder / name).resolve()
    raise SystemExit(f"{folders[0] / name} is missing. docs/results.md says what to put there.")
