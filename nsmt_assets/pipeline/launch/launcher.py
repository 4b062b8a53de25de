"""Running a task where the study says."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from nsmt_assets.backends import subprocesses
from nsmt_assets.backends.device import Device
from nsmt_assets.pipeline.launch import devices
from nsmt_assets.pipeline.launch.tasks import Task, perform
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.study.plan import StudyPlan


def side_by_side(plan: StudyPlan) -> int:
    """How many tasks can run at once in other processes. None can on a CPU or a lone GPU."""
    if plan.study.slurm:
        return plan.study.slurm.max_jobs
    count = len(devices.cards(plan.study.compute))
    return count // plan.processes if count > 1 else 0


@contextmanager
def local_device(job: Job, plan: StudyPlan, uses_gpus: bool) -> Iterator[Device]:
    """For work that is too short for a Slurm job: a GPU in its turn, or else the CPU at once."""
    compute = plan.study.compute
    if plan.study.slurm or not (uses_gpus and devices.cards(compute)):
        yield devices.free_device(compute.model_copy(update={"device": "cpu"}))
        return
    with devices.queued_device(compute, 1, job.report, job.watcher.poll) as (device, _):
        yield device


def launch(job: Job, plan: StudyPlan, task: Task, uses_gpus: bool = True) -> Any:
    compute, processes = plan.study.compute, plan.processes if task.trains else 1
    if plan.study.slurm:
        from nsmt_assets.pipeline.launch.slurm import run_on_slurm

        return run_on_slurm(job, plan, task, uses_gpus)
    if not uses_gpus:
        compute, processes = compute.model_copy(update={"device": "cpu"}), 1
    queue = devices.queued_device(compute, processes, job.report, job.watcher.poll, False)
    with queue as (device, taken):
        if len(devices.cards(compute)) < 2:
            return perform(task, device, job.report)
        job.report(f"using GPU {', '.join(taken)}")
        cards = {"CUDA_VISIBLE_DEVICES": ",".join(taken)}
        return subprocesses.call(
            "nsmt_assets.pipeline.launch.tasks:perform", (task, device), job.report, [cards]
        )
