"""What reaches sbatch, which here is a script that keeps its environment and its job."""

import os
import pickle
from pathlib import Path
from types import SimpleNamespace

import pytest

from nsmt_assets.errors import NsmtError
from nsmt_assets.pipeline.launch import launcher, sbatch
from nsmt_assets.pipeline.launch.tasks import Task
from nsmt_assets.pipeline.store.job import Watcher
from nsmt_assets.pipeline.study.machine import Slurm
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.pipeline.study.schema import Study

KEPT = {"SLURM_CONF": "/etc/other.conf", "SBATCH_ACCOUNT": "mine", "NSMT_CACHE": "/shared/cache"}
INHERITED = {
    "SLURM_JOB_ID": "7",
    "SLURM_MEM_PER_CPU": "100",
    "SLURM_CPU_BIND": "mask_cpu:0x30",
    "SLURM_RESTART_COUNT": "2",
    "SLURMD_NODENAME": "node1",
    "CUDA_VISIBLE_DEVICES": "3",
}


def test_a_job_gets_the_user_s_variables_but_not_those_of_an_allocation(tmp_path, monkeypatch):
    for name in ("sbatch", "srun"):
        (tmp_path / name).write_text(
            f'#!/bin/sh\nenv >{tmp_path}/env\ncp "$1" {tmp_path}/job\necho Submitted batch job 8\n'
        )
        (tmp_path / name).chmod(0o755)
    for name, value in (KEPT | INHERITED | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}).items():
        monkeypatch.setenv(name, value)
    executor = sbatch.SlurmExecutor(tmp_path / "logs")
    executor.update_parameters(**sbatch.parameters(Slurm(options={"comment": "a b\n"}), "name"))
    assert executor.submit(print).job_id == "8"
    seen = dict(line.partition("=")[::2] for line in (tmp_path / "env").read_text().splitlines())
    assert KEPT.items() <= seen.items()
    assert not INHERITED.keys() & seen.keys()
    assert INHERITED.items() <= os.environ.items()
    assert "#SBATCH --comment='a b'" in (tmp_path / "job").read_text().splitlines()


@pytest.fixture
def submitted(tmp_path, monkeypatch):
    """Gives a training's options and environment, as an sbatch that refuses it saw them."""
    scripts = {"sbatch": f'env >{tmp_path}/env\ncp "$1" {tmp_path}/job\nexit 1', "squeue": ""}
    for name, text in {**scripts, "srun": ""}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("NSMT_HOME", str(tmp_path))
    monkeypatch.setenv("SBATCH_GPUS_PER_NODE", "1")
    (tmp_path / "s").mkdir()

    def submit(architecture, **slurm):
        plan = StudyPlan(Study(name="s", corpora={"it": {"starter": 1}}, slurm=slurm), Path())
        job = SimpleNamespace(scratch=tmp_path / "scratch", report=print, watcher=Watcher())
        backend = plan.backend(None, "it", architecture)
        with pytest.raises(NsmtError, match="Slurm refused"):
            launcher.launch(job, plan, Task("train", (backend,)), backend.uses_device)
        lines = (tmp_path / "job").read_text().splitlines()
        options = {line.removeprefix("#SBATCH ") for line in lines if line.startswith("#SBATCH")}
        (work,) = (job.scratch / "slurm").glob("*.pkl")
        return options, (tmp_path / "env").read_text(), pickle.loads(work.read_bytes()).function

    return submit


def test_only_work_that_can_use_a_gpu_asks_for_one(submitted):
    slurm = {"gpus": 2, "partition": "big", "options": {"mem-per-gpu": "8G", "constraint": "a100"}}
    options, environment, work = submitted("transformer", **slurm)
    assert {"--gres=gpu:2", "--mem-per-gpu=8G"} <= options
    assert ("SBATCH_GPUS" in environment, work.compute.device, work.processes) == (True, "cuda", 2)
    options, environment, work = submitted("phrase", **slurm)
    assert not [option for option in options if "gpu" in option.partition("=/")[0]]
    assert {"--partition=big", "--constraint=a100"} <= options
    assert ("SBATCH_GPUS" in environment, work.compute.device, work.processes) == (False, "cpu", 1)


def test_such_work_can_have_a_partition_of_its_own(submitted):
    given = {"gres": "gpu:a100:1,tmp:10G", "constraint": "a100"}
    options, _, _ = submitted("phrase", partition="big", cpu_partition="small", options=given)
    assert {"--partition=small", "--gres=tmp:10G"} <= options
    assert "--constraint=a100" not in options
