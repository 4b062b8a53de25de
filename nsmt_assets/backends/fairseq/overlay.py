"""fairseq in a folder of its own, laid over this environment's torch.

It cannot be a declared dependency: pip rejects its omegaconf, and its hydra pins an antlr under
which Dagster breaks.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from filelock import FileLock

from nsmt_assets import locations
from nsmt_assets.errors import NsmtError
from nsmt_assets.progress import Report

VERSION = "0.12.2"
_PACKAGES = [
    f"fairseq=={VERSION}",
    "hydra-core==1.0.7",
    "omegaconf==2.0.6",
    "antlr4-python3-runtime==4.8",
    "bitarray>=3,<4",
    "cffi>=1.17,<3",
    "pycparser",
]


def locate(report: Report) -> Path:
    """The folder, installed on first use."""
    built_for = f"{sys.implementation.cache_tag}-{sysconfig.get_platform()}"
    folder = locations.cache() / "fairseq" / f"{VERSION}-{built_for}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / "lock"):
            if not folder.exists():
                report(f"installing fairseq {VERSION} into {folder} (once; about a minute)")
                _install(folder)
    return folder


def environment(report: Report) -> dict[str, str]:
    paths = [str(locate(report)), *filter(None, [os.environ.get("PYTHONPATH")])]
    return {"PYTHONPATH": os.pathsep.join(paths)}


def _install(folder: Path) -> None:
    from uv import find_uv_bin

    if not any(map(shutil.which, ("g++", "c++", "clang++"))):
        raise NsmtError("fairseq is built from source, which needs a C++ compiler. Install g++.")
    with tempfile.TemporaryDirectory(dir=folder.parent) as aside:
        target = Path(aside, "overlay")
        options = [
            "--python",
            sys.executable,
            "--no-deps",
            "--compile-bytecode",
            "--link-mode=copy",
        ]
        done = subprocess.run(
            [find_uv_bin(), "pip", "install", *options, "--target", str(target), *_PACKAGES],
            cwd=aside,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if done.returncode:
            raise NsmtError(
                f"fairseq {VERSION} could not be installed. It needs a package index (set "
                "UV_DEFAULT_INDEX for a mirror), g++ and Python's headers. On a cluster, run "
                f"`nsmt fetch` where there is a network.\n{done.stderr.strip()[-1500:]}"
            )
        target.rename(folder)
