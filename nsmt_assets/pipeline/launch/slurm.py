"""Submitting a task to Slurm through submitit, and following it to its end."""

import shutil
import time
from pathlib import Path
from typing import Any

import submitit
from submitit.core.utils import FailedJobError, UncompletedJobError

from nsmt_assets.errors import Abandoned, NsmtError, is_a_stop
from nsmt_assets.files import digest
from nsmt_assets.pipeline.launch import sbatch
from nsmt_assets.pipeline.launch.node import OnNode, ResumableOnNode
from nsmt_assets.pipeline.launch.tasks import Task
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.store.locks import holding_some, periodic_report
from nsmt_assets.pipeline.study.machine import Slurm
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.progress import Report

_ENDED = frozenset(
    [
        "BOOT_FAIL",
        "CANCELLED",
        "COMPLETED",
        "DEADLINE",
        "FAILED",
        "NODE_FAIL",
        "OUT_OF_MEMORY",
        "PREEMPTED",
        "TIMEOUT",
    ]
)
_NOT_OUR_FAULT = ("PREEMPTED", "NODE_FAIL")
_FIXES = {"OUT_OF_MEMORY": " Raise slurm.memory.", "TIMEOUT": " Raise slurm.time."}
_MOST_SECONDS_BETWEEN_QUERIES = 30
_SECONDS_FOR_FILES_TO_SHOW = 10


class _Submission:
    """The Slurm job of one build. Its files lie in the build's scratch folder."""

    def __init__(self, job: Job, plan: StudyPlan, slurm: Slurm, uses_gpus: bool) -> None:
        self.job, self.plan, self.uses_gpus = job, plan, uses_gpus
        self.slurm = slurm if uses_gpus else sbatch.without_gpus(slurm)
        self.folder, self.progress = job.scratch / "slurm", job.scratch / "progress.txt"
        # The name tells a later run which partition a job builds, and from which inputs.
        self.partition = f"nsmt-{digest(str(job.scratch.parent))[:10]}-"
        self.name = self.partition + job.scratch.name.removeprefix("scratch-")[:10]
        self.id = ""
        self._read = 0

    def _result(self) -> Path:
        return self.folder / f"{self.id}_0_result.pkl"

    def pick_up(self) -> bool:
        """Whether an earlier run's job is still at work, or has finished it."""
        if (queue := sbatch.queued_jobs()) is None:
            raise NsmtError("Slurm's controller does not answer `squeue`. Try again when it does.")
        for found in queue:
            if found.name.startswith(self.partition) and found.state not in _ENDED:
                if found.name == self.name and found.state != "COMPLETING":
                    self.id = found.id
                elif found.name != self.name:
                    self.job.report(f"cancelling Slurm job {found.id}, whose inputs have changed")
                    sbatch.cancel(found.id)
                else:
                    time.sleep(1)
                    self.job.watcher.poll()
                    return self.pick_up()
        if self.id:
            return True
        for path in self.folder.glob("*_0_result.pkl"):
            self.id = path.name.partition("_")[0]
            try:
                self.outcome()
            except NsmtError:
                self.id = ""
        return bool(self.id)

    def submit(self, task: Task) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self._read = self.progress.stat().st_size if self.progress.exists() else 0
        compute = self.plan.study.compute.model_copy(
            update={"device": "cuda" if self.slurm.gpus else "cpu", "threads": self.slurm.cpus}
        )
        processes = self.plan.processes if task.trains and self.uses_gpus else 1
        kind = ResumableOnNode if task.trains else OnNode
        work = kind(task, compute, processes, self.progress)
        slurm = self.slurm
        if not task.trains:
            slurm = slurm.model_copy(update={"gpus": min(slurm.gpus, 1)})
        executor = sbatch.SlurmExecutor(self.folder, max_num_timeout=slurm.max_requeues)
        executor.uses_gpus = self.uses_gpus
        executor.update_parameters(**sbatch.parameters(slurm, self.name))
        try:
            self.id = executor.submit(work).job_id
        except FailedJobError as error:
            raise NsmtError(f"Slurm refused the job: {str(error).strip()}") from None

    def _relay(self, report: Report) -> None:
        if self.progress.exists():
            with self.progress.open("rb") as file:
                file.seek(self._read)
                for line in filter(lambda line: line.endswith(b"\n"), file):
                    self._read += len(line)
                    report(f"job {self.id}: {line.decode(errors='replace').strip()}")

    def wait(self) -> str | None:
        """Gives None once there is a result, else the state that the job ended in."""
        started, due, shown, ended_at = time.monotonic(), 0.0, "", None
        while True:
            has_result = self._result().exists()
            self._relay(self.job.report)
            if has_result:
                return None
            self.job.watcher.poll()
            if (now := time.monotonic()) > due and (queue := sbatch.queued_jobs()) is not None:
                due = now + min(1 + (now - started) / 20, _MOST_SECONDS_BETWEEN_QUERIES)
                found = next(
                    (q for q in queue if q.id == self.id), sbatch.Queued("", "GONE", "", "")
                )
                has_a_reason = found.state == "PENDING" and found.reason != "None"
                waits = f" ({found.reason})" if has_a_reason else ""
                if found.state + waits != shown and found.state != "COMPLETING":
                    shown = found.state + waits
                    self.job.report(f"job {self.id} is {found.state.lower()}{waits}")
                ended_at = (ended_at or now) if found.state in {*_ENDED, "GONE"} else None
                # A shared disk may show the result only some time after the job's end.
                if ended_at and now - ended_at > _SECONDS_FOR_FILES_TO_SHOW:
                    return found.state
            time.sleep(0.25)

    def log(self) -> str:
        path = self.folder / f"{self.id}_0_log.out"
        text = path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
        return (
            f"Its log is {path}, and ends:\n{text.strip()[-1500:]}" if text else "It left no log."
        )

    def outcome(self) -> Any:
        kind, value = submitit.core.utils.pickle_load(self._result())
        if kind != "success":
            fix = ""
            if UncompletedJobError.__name__ in value:
                fix = " It ran out of time: raise slurm.time or slurm.max_requeues."
            raise NsmtError(f"Slurm job {self.id} failed.{fix} {self.log()}")
        if isinstance(value, NsmtError):
            raise NsmtError(f"{value} (Slurm job {self.id})")
        return value


def run_on_slurm(job: Job, plan: StudyPlan, task: Task, uses_gpus: bool) -> Any:
    slurm = plan.study.slurm
    assert slurm
    if not all(map(shutil.which, ("sbatch", "squeue", "srun"))):
        raise NsmtError(
            "The study has a `slurm` block, but sbatch is not on PATH. Run it on the cluster's "
            "login node, or remove the block."
        )
    # Here, since a compute node may have no network.
    task.prepare(job.report)
    folder, submission = plan.folder / "slurm", _Submission(job, plan, slurm, uses_gpus)
    folder.mkdir(exist_ok=True)
    slots = {str(number): folder / f"{number}.lock" for number in range(slurm.max_jobs)}
    waiting = periodic_report(
        "waiting, since slurm.max_jobs are running", job.report, job.watcher.poll
    )
    with holding_some(folder / "queue.lock", slots, 1, waiting):
        try:
            return _see_through(submission, task)
        except BaseException as error:
            # Only a cancellation ends the job. After any other mishap the next run picks it up.
            if submission.id and is_a_stop(error) and not isinstance(error, Abandoned):
                sbatch.cancel(submission.id)
            raise


def _see_through(submission: _Submission, task: Task) -> Any:
    job, left = submission.job, submission.slurm.max_requeues
    if submission.pick_up():
        job.report(f"picked up Slurm job {submission.id}")
    else:
        submission.submit(task)
        job.report(f"submitted Slurm job {submission.id}; its log is in {submission.folder}")
    while state := submission.wait():
        if not left or not (state in _NOT_OUR_FAULT or (state == "TIMEOUT" and task.trains)):
            raise NsmtError(
                f"Slurm job {submission.id} ended as {state}.{_FIXES.get(state, '')} "
                f"{submission.log()}"
            )
        left -= 1
        submission.submit(task)
        job.report(f"submitted Slurm job {submission.id} to carry on")
    result = submission.outcome()
    job.note(slurm_job=submission.id)
    for log in submission.folder.glob("*_log.out"):
        job.keep_log(log, "slurm.log")
    return result
