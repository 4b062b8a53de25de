"""Which runs are alive.

Dagster's run monitoring ends a run that never starts or never stops. But it cannot ask a local
process whether it lives, so its record of a killed run would say Started for ever.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import dagster as dg
from filelock import FileLock

from nsmt_assets.pipeline.store.locks import is_held
from nsmt_assets.pipeline.study.plan import StudyPlan

SERIES = "series-"
"""Begins the name of a lock that is held from the first of a series of runs to the last."""

_Status = dg.DagsterRunStatus
_UNFINISHED = [
    _Status.QUEUED,
    _Status.NOT_STARTED,
    _Status.STARTING,
    _Status.STARTED,
    _Status.CANCELING,
]


def _folder(plan: StudyPlan) -> Path:
    return plan.folder / "dagster" / "alive"


@contextmanager
def alive(plan: StudyPlan, name: str) -> Iterator[None]:
    """Hold a lock whose file, if the process is killed, stays behind unlocked."""
    path = _folder(plan) / f"{name}.lock"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path, is_singleton=True) as lock:
        try:
            yield
        finally:
            if lock.lock_counter == 1:
                path.unlink(missing_ok=True)


@contextmanager
def whole_run(plan: StudyPlan, run_id: str) -> Iterator[None]:
    """An error here is Dagster's own, which may have kept it from recording the run's end."""
    try:
        with alive(plan, run_id):
            yield
    except Exception:
        with suppress(OSError):
            (_folder(plan) / f"{run_id}.lock").touch()
        raise


def series_is_running(plan: StudyPlan) -> bool:
    return any(map(is_held, _folder(plan).glob(f"{SERIES}*.lock")))


def unfinished_runs(instance: dg.DagsterInstance) -> Sequence[dg.RunRecord]:
    return instance.get_run_records(dg.RunsFilter(statuses=_UNFINISHED))


def close_killed_runs(
    plan: StudyPlan, instance: dg.DagsterInstance, has_daemon: bool = True
) -> None:
    """A run that is being launched holds no lock yet. Without a daemon, none is being launched."""
    for record in unfinished_runs(instance):
        run, lock = record.dagster_run, _folder(plan) / f"{record.dagster_run.run_id}.lock"
        if run.status == _Status.QUEUED or is_held(lock):
            continue
        if has_daemon and not lock.exists():
            continue
        now = instance.get_run_by_id(run.run_id)
        if now and now.status == run.status == _Status.CANCELING:
            instance.report_run_canceled(run, "Its process was killed.")
        elif now and now.status == run.status:
            instance.report_run_failed(run, "Its process was killed.")
        lock.unlink(missing_ok=True)
