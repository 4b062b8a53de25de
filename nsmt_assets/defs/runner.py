"""Materialising what is stale, one Dagster run for each group of partitions."""

from collections.abc import Callable, Collection

import dagster as dg

from nsmt_assets.defs.assets import dagster_asset
from nsmt_assets.defs.resources import Store, partition_key
from nsmt_assets.errors import Cancelled
from nsmt_assets.store.graph import Ref
from nsmt_assets.store.planner import Planner
from nsmt_assets.store.selection import next_group
from nsmt_assets.study.plan import StudyPlan

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def run_pending(
    plan: StudyPlan,
    wanted: Collection[Ref],
    instance: dg.DagsterInstance,
    echo: Callable[[str], None],
) -> list[Ref]:
    """Gives the partitions that failed. A failure drops only what depends on it."""
    store = Store(plan, echo)
    graph, left, failed = store.graph, set(wanted), list[Ref]()
    assets = [dagster_asset(graph, asset) for asset in graph.assets.values()]
    while pending := Planner(graph, plan.folder).pending(left):
        group = next_group(graph, pending)
        result = dg.materialize(
            assets,
            selection=[dg.AssetKey.from_user_string(ref.asset) for ref in group],
            partition_key=partition_key(group[0]),
            resources={"store": store.as_resource()},
            instance=instance,
            run_config=_QUIET,
            raise_on_error=False,
        )
        if any(map(_was_interrupted, result.all_events)) or _is_cancelled(instance, result.run_id):
            raise Cancelled("The run was stopped. The next one carries on from here.")
        done = {
            event.asset_key.to_user_string()
            for event in result.get_asset_materialization_events()
            if event.asset_key
        }
        lost = {ref for ref in group if ref.asset not in done}
        failed += [ref for ref in group if ref in lost and not lost.intersection(graph.needs(ref))]
        left = {ref for ref in left.difference(group) if not lost.intersection(graph.needs(ref))}
    mark_stale_checkpoints(Planner(graph, plan.folder), instance)
    return failed


def _was_interrupted(event: dg.DagsterEvent) -> bool:
    error = getattr(event.event_specific_data, "error", None)
    return error is not None and error.cls_name in (
        "DagsterExecutionInterruptedError",
        "KeyboardInterrupt",
    )


def _is_cancelled(instance: dg.DagsterInstance, run_id: str) -> bool:
    stops = {dg.DagsterEventType.RUN_CANCELING, dg.DagsterEventType.RUN_CANCELED}
    return bool(instance.all_logs(run_id, of_type=stops))


def mark_stale_checkpoints(planner: Planner, instance: dg.DagsterInstance) -> None:
    """Show the manifests' view in the UI, since Dagster's own marks stop at the first child."""
    for ref in planner.graph.recipes:
        if not (planner.graph.asset(ref).trains and (built := planner.built(ref))):
            continue
        status, marker = planner.status(ref), built.folder / ".marked-stale"
        is_stale = status.state != "fresh"
        if is_stale != marker.exists():
            evaluation = dg.AssetCheckEvaluation(
                dg.AssetKey.from_user_string(ref.asset),
                "up_to_date",
                passed=not is_stale,
                description=status.reason,
                severity=dg.AssetCheckSeverity.WARN,
                partition=partition_key(ref),
            )
            instance.report_runless_asset_event(evaluation)
            marker.touch() if is_stale else marker.unlink()
