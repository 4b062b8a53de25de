"""scripts/install-torch, with an environment whose pip and uv only record what they are asked."""

import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "scripts/install-torch"
INSTALLED = "nvidia-cublas==13.1 numpy==2.0 torch==2.13.0 torchmetrics==1.0"


def install(venv, build, uv_status=0):
    (venv / "bin").mkdir()
    listing = f'case "$*" in *freeze) printf "%s\\n" {INSTALLED};; esac'
    for name, rest in (("python", listing), ("uv", f"exit {uv_status}")):
        (venv / "bin" / name).write_text(f'#!/bin/sh\necho "$*" >>{venv}/asked\n{rest}\n')
        (venv / "bin" / name).chmod(0o755)
    done = subprocess.run([SCRIPT, build, venv], capture_output=True, text=True, check=False)
    return done, (venv / "asked").read_text().splitlines() if done.returncode != 2 else []


@pytest.mark.parametrize("build", ["cpu", "cu126"])
def test_a_build_replaces_the_old_one_and_its_libraries(tmp_path, build):
    done, asked = install(tmp_path, build)
    assert done.returncode == 0
    assert asked[-2].endswith("uninstall --yes nvidia-cublas torch")
    assert asked[-1].endswith(f"--constraint constraints.txt --torch-backend {build} torch")


def test_nothing_is_removed_if_the_build_cannot_be_had(tmp_path):
    done, asked = install(tmp_path, "cu126", uv_status=1)
    assert done.returncode == 1
    assert not any("uninstall" in line for line in asked)


def test_an_unknown_build_is_refused(tmp_path):
    assert "must be cpu, cuda or cu126" in install(tmp_path, "cu99")[0].stderr
