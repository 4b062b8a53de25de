"""The Dagster instance in a study's folder, which the command line and the UI share."""

import re
import time
from pathlib import Path

import dagster as dg
from filelock import FileLock

from nsmt_assets.files import written_aside
from nsmt_assets.pipeline.store.locks import is_held
from nsmt_assets.pipeline.study.plan import StudyPlan

_SETTINGS = """\
telemetry: {enabled: false}
nux: {enabled: false}
compute_logs: {module: dagster._core.storage.noop_compute_log_manager, class: NoOpComputeLogManager}
concurrency:
  runs:
    max_concurrent_runs: RUNS
    tag_concurrency_limits: [{key: dagster/backfill, limit: BACKFILLS}]
"""


def _settings(backfills: int) -> str:
    mark = "# Written for slurm.max_jobs. Remove this line to keep your own limits.\n"
    text = _SETTINGS.replace("RUNS", str(backfills + 2)).replace("BACKFILLS", str(backfills))
    return mark * (backfills > 2) + text


def dagster_home(plan: StudyPlan) -> Path:
    """Created if need be. Settings that the user has edited stay."""
    folder = plan.folder / "dagster"
    (folder / "alive").mkdir(parents=True, exist_ok=True)
    path, slurm = folder / "dagster.yaml", plan.study.slurm
    backfills = max(slurm.max_jobs if slurm else 0, 2)
    now = path.read_text(encoding="utf-8") if path.exists() else None
    written = re.search(r"limit: (\d+)", now or "")
    is_ours = written and now == _settings(int(written[1]))
    if now != _settings(backfills) and (now is None or is_ours):
        with written_aside(path) as aside:
            aside.write_text(_settings(backfills), encoding="utf-8")
    return folder


def open_instance(plan: StudyPlan) -> dg.DagsterInstance:
    folder = dagster_home(plan)
    # Two first runs at once would both create Dagster's tables.
    with FileLock(folder / "creating.lock"):
        instance = dg.DagsterInstance.from_config(str(folder))
        close_killed_runs(plan, instance)
        instance.get_asset_keys(limit=1)
    return instance


def run_lock(plan: StudyPlan, run_id: str) -> Path:
    """Held for as long as the run's process lives."""
    return dagster_home(plan) / "alive" / f"{run_id}.lock"


def close_killed_runs(plan: StudyPlan, instance: dg.DagsterInstance) -> None:
    """A killed run would show as running for ever, and keep its place in the daemon's queue."""
    for record in instance.get_run_records(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED])):
        lock = run_lock(plan, record.dagster_run.run_id)
        if lock.exists() and not is_held(lock) and time.time() - lock.stat().st_mtime > 2:
            instance.report_run_failed(record.dagster_run, "Its process was killed.")
            lock.unlink(missing_ok=True)
