"""Materialising what is stale, one Dagster run for each group of partitions."""

import signal
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

import dagster as dg

from nsmt_assets.backends import interruption, subprocesses
from nsmt_assets.defs.assets import dagster_asset
from nsmt_assets.defs.resources import Store, partition_key
from nsmt_assets.errors import Cancelled, NsmtError, is_a_stop
from nsmt_assets.pipeline.launch.launcher import side_by_side
from nsmt_assets.pipeline.store.graph import Ref
from nsmt_assets.pipeline.store.planner import Planner
from nsmt_assets.pipeline.store.selection import next_group
from nsmt_assets.pipeline.study.plan import StudyPlan

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
_STOPPED = "The run was stopped. The next one carries on from here."


def run_pending(
    plan: StudyPlan,
    wanted: Collection[Ref],
    instance: dg.DagsterInstance,
    echo: Callable[[str], None],
    echo_aside: Callable[[str], None],
    forced: Collection[Ref] = (),
) -> list[Ref]:
    """Gives the partitions that failed. A failure drops only what depends on it.

    Where there are several GPUs or Slurm jobs, each is followed by a process of its own, since
    Dagster deadlocks on runs in several threads. Other threads call `echo_aside` with their news.
    """
    store = Store(plan, echo)
    store.forced.update(forced)
    graph, left, failed = store.graph, set(wanted), list[Ref]()
    assets = [dagster_asset(graph, asset) for asset in graph.assets.values()]
    launches = any(
        graph.asset(ref).launches for ref in Planner(graph, plan.folder).pending(left, forced)
    )
    width = side_by_side(plan) if launches else 0
    running: dict[Future[set[Ref]], list[Ref]] = {}

    def settle(group: list[Ref], lost: set[Ref]) -> None:
        failed.extend(r for r in group if r in lost and not lost.intersection(graph.needs(r)))
        left.difference_update(group, [r for r in left if lost.intersection(graph.needs(r))])

    with interruption.on_signals(), ThreadPoolExecutor(width or 1) as threads:
        try:
            while (pending := Planner(graph, plan.folder).pending(left, forced)) or running:
                busy = [ref for group in running.values() for ref in group]
                group = next_group(graph, pending, busy, width - len(running) if width else None)
                if group and width and graph.asset(group[0]).launches:
                    running[threads.submit(_in_a_process, plan, group, instance, echo_aside)] = (
                        group
                    )
                elif group:
                    settle(group, _materialise(assets, group, store, instance))
                # In short waits, since Ctrl+C does not always break into an endless one.
                while not group and running and not wait(running, 0.5, FIRST_COMPLETED).done:
                    pass
                for future in wait(running, 0).done:
                    settle(running.pop(future), future.result())
        except BaseException as error:
            # After a mere mishap here, Slurm's jobs go on, for the next run to pick up.
            interruption.ask(signal.SIGTERM if is_a_stop(error) else signal.SIGHUP)
            if isinstance(error, KeyboardInterrupt):
                raise Cancelled(_STOPPED) from None
            raise
    mark_stale_checkpoints(Planner(graph, plan.folder), instance)
    return failed


def _in_a_process(
    plan: StudyPlan, group: list[Ref], instance: dg.DagsterInstance, echo: Callable[[str], None]
) -> set[Ref]:
    try:
        arguments = plan, group, instance.get_ref()
        return subprocesses.call(f"{__name__}:materialise_aside", arguments, echo, [{}])
    except Cancelled:
        raise
    except NsmtError as error:
        echo(f"{group[0]} failed: {error}")
        return set(group)


def materialise_aside(
    plan: StudyPlan, group: list[Ref], shared: Any, echo: Callable[[str], None]
) -> set[Ref]:
    store = Store(plan, echo)
    assets = [dagster_asset(store.graph, asset) for asset in store.graph.assets.values()]
    with dg.DagsterInstance.from_ref(shared) as instance:
        lost = _materialise(assets, group, store, instance)
    interruption.stop_if_asked()
    return lost


def _materialise(
    assets: list[dg.AssetsDefinition], group: list[Ref], store: Store, instance: dg.DagsterInstance
) -> set[Ref]:
    """Gives those of the group that were not built."""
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
        raise Cancelled(_STOPPED)
    events = result.get_asset_materialization_events()
    done = {event.asset_key.to_user_string() for event in events if event.asset_key}
    return {ref for ref in group if ref.asset not in done}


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
