"""The Dagster instance in a study's folder, which the command line and the UI share."""

import re
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import Any, TextIO, cast

import dagster as dg
from filelock import FileLock

from nsmt_assets.defs.keys import asset_key
from nsmt_assets.defs.liveness import close_killed_runs
from nsmt_assets.errors import DISK_IS_FULL, NsmtError, is_a_full_disk
from nsmt_assets.files import written_aside
from nsmt_assets.pipeline.store import ownership
from nsmt_assets.pipeline.study.plan import StudyPlan

_MARK = "# nsmt keeps this file in step with slurm.max_jobs, until you edit it.\n"
_QUIET = """\
telemetry: {enabled: false}
nux: {enabled: false}
compute_logs: {module: dagster._core.storage.noop_compute_log_manager, class: NoOpComputeLogManager}
"""


def _settings(trainings: int) -> str:
    return f"""{_MARK}{_QUIET}\
python_logs: {{python_log_level: INFO}}
run_monitoring: {{enabled: true, poll_interval_seconds: 30}}
concurrency:
  runs: {{max_concurrent_runs: {trainings + 2}}}
  pools: {{granularity: run, default_limit: {trainings}}}
"""


def _settings_of_0_1_0(backfills: int) -> str:
    mark = "# Written for slurm.max_jobs. Remove this line to keep your own limits.\n"
    return f"""{mark if backfills > 2 else ""}{_QUIET}\
concurrency:
  runs:
    max_concurrent_runs: {backfills + 2}
    tag_concurrency_limits: [{{key: dagster/backfill, limit: {backfills}}}]
"""


def _is_unedited(settings: str) -> bool:
    limit = re.search(r"limit: (\d+)", settings)
    forms = (_settings, _settings_of_0_1_0)
    return limit is not None and any(settings == form(int(limit[1])) for form in forms)


def dagster_home(plan: StudyPlan) -> Path:
    """Created if need be. Settings that the user has edited stay."""
    folder = plan.folder / "dagster"
    folder.mkdir(parents=True, exist_ok=True)
    path, slurm = folder / "dagster.yaml", plan.study.slurm
    wanted = _settings(max(slurm.max_jobs if slurm else 0, 2))
    now = path.read_text(encoding="utf-8") if path.exists() else None
    if now != wanted and (now is None or _is_unedited(now)):
        with written_aside(path) as aside:
            aside.write_text(wanted, encoding="utf-8")
    return folder


class _WithoutStatements:
    """Before it raises, Dagster prints the SQL of each event that a full disk has refused."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        is_noise = text.startswith("Exception while writing logger call") and is_a_full_disk(text)
        return len(text) if is_noise else self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def open_instance(plan: StudyPlan, has_daemon: bool = True) -> Iterator[dg.DagsterInstance]:
    """Also turns a fault of Dagster's database, within the block, into a short message."""
    ownership.claim(plan.folder, plan.path)
    folder = dagster_home(plan)
    try:
        # Two first runs at once would both create Dagster's tables.
        with FileLock(folder / "creating.lock"):
            instance = dg.DagsterInstance.from_config(str(folder))
            close_killed_runs(plan, instance, has_daemon)
            instance.get_asset_keys(limit=1)
        with instance, redirect_stderr(cast(TextIO, _WithoutStatements(sys.stderr))):
            yield instance
    except Exception as error:
        if not (fault := _database_fault(error)):
            raise
        if is_a_full_disk(fault):
            raise NsmtError(DISK_IS_FULL) from None
        raise NsmtError(
            f"Dagster's database in {folder} cannot be used ({fault}). If the disk is full, free "
            "some space and run again. If not, delete that folder: only the runs' logs are lost."
        ) from None


def _database_fault(error: BaseException | None) -> sqlite3.Error | None:
    while error and not isinstance(error, sqlite3.Error):
        error = error.__cause__ or error.__context__
    return error if isinstance(error, sqlite3.Error) else None


def forget(plan: StudyPlan, assets: Iterable[str]) -> None:
    """Drop them from the UI's catalogue."""
    with open_instance(plan) as instance:
        instance.wipe_assets([key for key in map(asset_key, assets) if instance.has_asset_key(key)])
