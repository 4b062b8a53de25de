"""What is said to Slurm's commands: sbatch, squeue and scancel."""

import getpass
import os
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

import submitit

from nsmt_assets.pipeline.study.machine import Slurm

_SECONDS_OF_WARNING = 180
_OF_AN_ALLOCATION = ("SLURM_", "SLURMD_", "SRUN_", "SUBMITIT_", "PMI_", "PMIX_")
_OF_THE_USER = {
    *("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS", "SLURM_JWT"),
    *("SLURM_ACCOUNT", "SLURM_QOS", "SLURM_MPI_TYPE"),
}


class SlurmExecutor(submitit.SlurmExecutor):
    """sbatch hands its environment on, and srun would take an allocation's sizes for the job's.

    submitit's `clean_env` also hides SLURM_CONF and the user's SBATCH_ACCOUNT, and does so from
    every thread.
    """

    uses_gpus = True
    """If not, the job does not get those of the user's SBATCH_ variables that ask for GPUs."""

    def _make_submission_command(self, submission_file_path: Path) -> list[str]:
        names = [n for n in os.environ if n.startswith(_OF_AN_ALLOCATION) and n not in _OF_THE_USER]
        if "SLURM_JOB_ID" in os.environ:
            names.append("CUDA_VISIBLE_DEVICES")
        if not self.uses_gpus:
            names += [n for n in os.environ if n.startswith("SBATCH_") and _is_for_gpus(n)]
        unset = [word for name in names for word in ("-u", name)]
        return ["env", *unset, *super()._make_submission_command(submission_file_path)]


class Queued(NamedTuple):
    id: str
    state: str
    name: str
    reason: str


def queued_jobs() -> list[Queued] | None:
    """The user's jobs, or None if the controller does not answer.

    submitit asks sacct, which fails on a cluster without accounting.
    """
    command = ["squeue", "--noheader", "--states=all", f"--user={getpass.getuser()}"]
    done = subprocess.run(
        [*command, "--format=%i\t%T\t%j\t%r"],
        env={name: value for name, value in os.environ.items() if not name.startswith("SQUEUE_")},
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    rows = (line.split("\t") for line in done.stdout.splitlines())
    return None if done.returncode else [Queued(*row) for row in rows if len(row) == 4]


def cancel(job_id: str) -> None:
    subprocess.run(["scancel", job_id], capture_output=True, check=False)


def _is_for_gpus(name: str) -> bool:
    """Tell whether an option, or the variable that stands for it, goes with a request for GPUs."""
    return any(word in name.lower() for word in ("gpu", "gres", "tres"))


def without_gpus(slurm: Slurm) -> Slurm:
    """Give the block as it holds for work that cannot use a GPU."""
    options = {key: value for key, value in slurm.options.items() if not _is_for_gpus(key)}
    resources = str(slurm.options.get("gres") or "").split(",")
    options["gres"] = ",".join(own for own in resources if not own.startswith("gpu"))
    if slurm.cpu_partition:
        # A constraint describes the nodes of the other partition.
        options.pop("constraint", None)
    partition = slurm.cpu_partition or slurm.partition
    return slurm.model_copy(update={"gpus": 0, "partition": partition, "options": options})


def parameters(slurm: Slurm, name: str) -> dict[str, Any]:
    given = {
        "job_name": name,
        "partition": slurm.partition,
        "account": slurm.account,
        "qos": slurm.qos,
        "gres": f"gpu:{slurm.gpus}" if slurm.gpus else None,
        "cpus_per_task": slurm.cpus,
        "mem": slurm.memory,
        "time": slurm.time,
        "signal_delay_s": min(_SECONDS_OF_WARNING, slurm.time * 15),
        "setup": slurm.setup,
        "stderr_to_stdout": True,
        # Since Slurm 22.05, srun does not inherit the job's number of cores.
        "srun_args": [f"--cpus-per-task={slurm.cpus}"],
        "additional_parameters": {"requeue": True}
        | {key.replace("-", "_"): value for key, value in slurm.options.items() if value},
    }
    return {key: value for key, value in given.items() if value}
