"""Time and memory of a `thesis` study up to its first update: python -m benchmarks.scale PAIRS"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import yaml

from benchmarks.large_corpus import large_corpus
from benchmarks.places import OUT


def _peak_bytes(pid: int) -> int:
    status = Path(f"/proc/{pid}/status").read_text()
    return 1024 * int(status.partition("VmHWM:")[2].split()[0])


def main(pairs: int) -> None:
    source, target = large_corpus("it", pairs)
    study = {
        "name": f"scale_{pairs}",
        "corpora": {"it": {"source": str(source), "target": str(target)}},
        "size": "thesis",
        "architectures": ["lstm_attention"],
        "training": {"max_updates": 1},
    }
    (OUT / "scale.yaml").write_text(yaml.safe_dump(study))
    shutil.rmtree(OUT / "home" / f"scale_{pairs}", ignore_errors=True)
    command = [sys.executable, "-m", "nsmt_assets", "run", str(OUT / "scale.yaml")]
    environment, started = os.environ | {"NSMT_HOME": str(OUT / "home")}, time.monotonic()
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as run:
        for line in run.stderr or ():
            if "built in" in line or "update 1," in line or "failed" in line:
                seconds, peak = time.monotonic() - started, _peak_bytes(run.pid) / 1e9
                print(f"{seconds:5.0f} s, peak {peak:.2f} GB  {line.strip()}", flush=True)
            if "update 1," in line:
                run.kill()


if __name__ == "__main__":
    main(int(sys.argv[1]))
