"""All that reaches past Dagster's public interface. Its minor version is pinned for this."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import dagster as dg
from dagster._core import remote_origin
from dagster._core.definitions.asset_checks.asset_check_evaluation import (
    AssetCheckEvaluationTargetMaterializationData,
)
from dagster._core.storage.event_log import SqlEventLogStorage
from dagster._core.storage.event_log.schema import AssetCheckExecutionsTable

LOCATION = "nsmt_assets.definitions"
"""The name of the code location, under `nsmt ui`, `dagster dev` and `dg dev` alike."""


def report_check(
    instance: dg.DagsterInstance,
    key: dg.AssetKey,
    partition: str | None,
    name: str,
    fields: Mapping[str, Any],
) -> None:
    """Evaluate a check of a partition's last materialisation, outside any run."""
    log, column = instance.event_log_storage, AssetCheckExecutionsTable.c
    if partition and isinstance(log, SqlEventLogStorage):
        # Dagster's table holds only one such evaluation of a partition, and refuses a second.
        with log.index_connection() as database:
            database.execute(
                AssetCheckExecutionsTable.delete().where(
                    column.asset_key == key.to_string(),
                    column.check_name == name,
                    column.partition == partition,
                    column.run_id == "",
                )
            )
    of_partition = dg.AssetRecordsFilter(key, asset_partitions=[partition] if partition else None)
    target = None
    for last in instance.fetch_materializations(of_partition, limit=1).records:
        target = AssetCheckEvaluationTargetMaterializationData(
            storage_id=last.storage_id, run_id=last.run_id, timestamp=last.timestamp
        )
    instance.report_runless_asset_event(
        dg.AssetCheckEvaluation(
            key, name, partition=partition, target_materialization_data=target, **fields
        )
    )


@contextmanager
def repeatable_from_the_ui(instance: dg.DagsterInstance, job: str) -> Iterator[None]:
    """Make a run in this process name its code location, without which Re-execute fails."""
    location = remote_origin.RegisteredCodeLocationOrigin(LOCATION)
    repository = remote_origin.RemoteRepositoryOrigin(location, "__repository__")
    origin = remote_origin.RemoteJobOrigin(repository, job)
    vars(instance)["create_run_for_job"] = partial(
        instance.create_run_for_job, remote_job_origin=origin
    )
    try:
        yield
    finally:
        del instance.create_run_for_job


def use_webserver(module: str) -> None:
    """Make `dagster dev`, in this process, start that module in place of its own webserver."""
    from dagster._cli import dev

    start = dev.open_ipc_subprocess

    def start_ours(parts: Sequence[str], **options: Any) -> Any:
        if list(parts[:3]) == [sys.executable, "-m", "dagster_webserver"]:
            parts = [sys.executable, "-m", module, *parts[3:]]
        return start(parts, **options)

    dev.open_ipc_subprocess = start_ours
