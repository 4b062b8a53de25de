"""What Dagster shows of each partition, read from its own database."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import dagster as dg

from nsmt_assets.defs.keys import UP_TO_DATE, asset_key, partition_key
from nsmt_assets.pipeline.store.graph import Asset, Graph
from nsmt_assets.pipeline.store.ref import Ref


@dataclass
class Shown:
    is_checked: bool = False
    """Whether its check `up_to_date` was ever planned or evaluated."""
    evaluation: dg.AssetCheckEvaluation | None = None
    """The last, if that is about the last materialisation. The UI hides any other."""
    is_planned: bool = False
    """Whether a run has since planned the check, and never came to it."""
    speaks_for_all: bool = False
    """Whether its check is the asset's latest, from which the UI takes the asset's colour."""
    materialisation: int | None = None
    """The storage id of the last."""
    is_running: bool = False
    is_failed: bool = False

    @property
    def build(self) -> str | None:
        """The generation that Dagster was last told of."""
        found = self.evaluation.metadata.get("build") if self.evaluation else None
        return str(found.value) if found else None


def shown(graph: Graph, instance: dg.DagsterInstance) -> dict[Ref, Shown]:
    found = {ref: Shown() for ref in graph.recipes}
    checking, attempts = list[tuple[Shown, str]](), list[tuple[Shown, str]]()
    for asset in graph.assets.values():
        key, partitions = asset_key(asset.key), {partition_key(r): found[r] for r in asset.refs}
        materialised, attempted = _materialisations(asset, instance)
        for name, own in partitions.items():
            own.materialisation = materialised.get(name)
            attempts += [(own, attempted[name])] if name in attempted else []
        checking += _read_checks(key, partitions, instance)
    ids = list({run_id for _, run_id in (*checking, *attempts)})
    records = instance.get_run_records(dg.RunsFilter(run_ids=ids)) if ids else []
    runs = {record.dagster_run.run_id: record.dagster_run for record in records}
    for own, run_id in (*checking, *attempts):
        own.is_running |= run_id in runs and not runs[run_id].is_finished
    for own, run_id in attempts:
        own.is_failed = run_id in runs and runs[run_id].status == dg.DagsterRunStatus.FAILURE
    return found


def _materialisations(
    asset: Asset, instance: dg.DagsterInstance
) -> tuple[Mapping[Any, int | None], Mapping[Any, str]]:
    """By partition: the last materialisation, and the run that has since planned one in vain."""
    key, log = asset_key(asset.key), instance.event_log_storage
    if asset.languages:
        done = log.get_latest_storage_id_by_partition(
            key, dg.DagsterEventType.ASSET_MATERIALIZATION
        )
        tried = log.get_latest_asset_partition_materialization_attempts_without_materializations(
            key
        )
        return done, {partition: run_id for partition, (run_id, _) in tried.items()}
    records = instance.fetch_materializations(key, limit=1).records
    last = records[0].storage_id if records else None
    planned = log.get_latest_planned_materialization_info(key)
    is_in_vain = planned and planned.storage_id > (last or 0)
    return {None: last}, {None: planned.run_id} if planned and is_in_vain else {}


def _read_checks(
    key: dg.AssetKey, partitions: Mapping[str | None, Shown], instance: dg.DagsterInstance
) -> list[tuple[Shown, str]]:
    """Read back to each partition's last evaluation. Gives the runs that planned a later one."""
    sought, planning = dict(partitions), []
    for position, record in enumerate(_history(key, 4 * len(partitions), instance)):
        if not (own := sought.get(record.partition)):
            continue
        own.is_checked = True
        own.speaks_for_all |= position == 0
        if not isinstance(evaluation := record.evaluation, dg.AssetCheckEvaluation):
            own.is_planned = True
            planning.append((own, record.run_id))
            continue
        target = evaluation.target_materialization_data
        if (target and target.storage_id) == own.materialisation:
            own.evaluation = evaluation
        del sought[record.partition]
        if not sought:
            break
    return planning


def _history(key: dg.AssetKey, size: int, instance: dg.DagsterInstance) -> Iterator[Any]:
    """Yield the records of the asset's check, the latest first."""
    read, cursor = instance.event_log_storage.get_asset_check_execution_history, None
    while page := read(dg.AssetCheckKey(key, UP_TO_DATE), size, cursor):
        yield from page
        cursor, size = page[-1].id, 4 * size
