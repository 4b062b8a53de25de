"""What reaches sbatch, which here is a script that keeps its environment and its job."""

import os

from nsmt_assets.pipeline.launch import sbatch
from nsmt_assets.pipeline.study.machine import Slurm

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
