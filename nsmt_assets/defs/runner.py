"""Materialising what is stale, one Dagster run for each group of partitions."""

import signal
import uuid
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

import dagster as dg

from nsmt_assets.backends import interruption, subprocesses
from nsmt_assets.defs.liveness import SERIES, alive
from nsmt_assets.defs.reconcile import UnreadableStudyError, reconcile, reread
from nsmt_assets.defs.runs import STOPPED, AssetRuns, RunOrigin
from nsmt_assets.defs.step import Builder
from nsmt_assets.errors import Cancelled, NsmtError, is_a_stop
from nsmt_assets.pipeline.assets.database import check_targets
from nsmt_assets.pipeline.assets.graph import study_graph
from nsmt_assets.pipeline.assets.notices import notices
from nsmt_assets.pipeline.launch.launcher import side_by_side
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.store.selection import next_group
from nsmt_assets.pipeline.study.plan import StudyPlan

_Echo = Callable[[str], None]
_Lost = dict[Ref, str | None]

_LONG_CENSUS = 2000
"""Sentences. Fewer take about as long as writing the report twice."""


def run_pending(
    builder: Builder,
    wanted: Collection[Ref],
    forced: Collection[Ref],
    origin: RunOrigin,
    echo_aside: _Echo,
) -> dict[Ref, str]:
    """Gives the partitions that failed, and why. A failure drops only what depends on it.

    Where there are several GPUs or Slurm jobs, each is followed by a process of its own, since
    Dagster deadlocks on runs in several threads. Other threads call `echo_aside` with their news.
    """
    check_targets(builder.plan, builder.planner().pending(wanted, forced))
    with alive(builder.plan, f"{SERIES}{uuid.uuid4().hex}"):
        try:
            failed = _run(AssetRuns(builder, origin), set(wanted), forced, echo_aside)
        except Cancelled:
            _reconcile(builder, origin.instance)
            raise
        _reconcile(builder, origin.instance)
    for notice in notices(builder.plan, builder.planner()):
        builder.echo(f"Warning: {notice}")
    return failed


def _reconcile(builder: Builder, instance: dg.DagsterInstance) -> None:
    with suppress(UnreadableStudyError):
        reconcile(reread(builder, instance), instance)


def _run(runs: AssetRuns, left: set[Ref], forced: Collection[Ref], echo: _Echo) -> dict[Ref, str]:
    builder, graph, failed = runs.builder, runs.builder.graph, dict[Ref, str]()
    launches = any(graph.asset(ref).launches for ref in builder.planner().pending(left, forced))
    width = side_by_side(builder.plan) if launches else 0
    running: dict[Future[_Lost], list[Ref]] = {}
    has_reported = False

    def settle(group: list[Ref], lost: _Lost) -> None:
        failed.update({ref: cause for ref, cause in lost.items() if cause})
        left.difference_update(group, [r for r in left if lost.keys() & graph.needs(r)])

    with interruption.on_signals(), ThreadPoolExecutor(width or 1) as threads:
        try:
            while (pending := builder.planner().pending(left, forced)) or running:
                busy = [ref for group in running.values() for ref in group]
                if not (running or has_reported) and (early := _early_summaries(builder, pending)):
                    # What fails here is tried again, and reported, once the census is done.
                    _run(runs, set(early), forced, echo)
                    builder.echo("Only the census and the pronoun counts are left to add.")
                    has_reported = True
                group = next_group(graph, pending, busy, width - len(running) if width else None)
                if group and width and graph.asset(group[0]).launches:
                    running[threads.submit(_in_a_process, runs, group, forced, echo)] = group
                elif group:
                    settle(group, runs.materialise(group, forced))
                # In short waits, since Ctrl+C does not always break into an endless one.
                while not group and running and not wait(running, 0.5, FIRST_COMPLETED).done:
                    pass
                for future in wait(running, 0).done:
                    settle(running.pop(future), future.result())
        except BaseException as error:
            # After a mere mishap here, Slurm's jobs go on, for the next run to pick up.
            interruption.ask(signal.SIGTERM if is_a_stop(error) else signal.SIGHUP)
            if isinstance(error, KeyboardInterrupt):
                raise Cancelled(STOPPED) from None
            raise
    return failed


def _early_summaries(builder: Builder, pending: list[Ref]) -> list[Ref]:
    """The database and the report, if they would otherwise wait only for a long census."""
    graph, planner = builder.graph, builder.planner()
    summaries = [ref for ref in pending if graph.asset(ref).summarises]
    surveys = [ref for ref in pending if graph.asset(ref).can_wait]
    if len(summaries) + len(surveys) < len(pending):
        return []
    corpora = filter(None, (planner.built(own) for ref in surveys for own in graph.parents(ref)))
    sizes = [corpus.manifest.tables["pairs"]["rows"] for corpus in corpora]
    is_long = min(max(sizes, default=0), builder.plan.study.census_size) > _LONG_CENSUS
    return summaries if is_long else []


def _in_a_process(runs: AssetRuns, group: list[Ref], forced: Collection[Ref], echo: _Echo) -> _Lost:
    try:
        arguments = (
            runs.builder.plan,
            group,
            forced,
            runs.origin.instance.get_ref(),
            runs.origin.tags,
        )
        return subprocesses.call(f"{__name__}:materialise_aside", arguments, echo, [{}])
    except Cancelled:
        raise
    except NsmtError as error:
        echo(f"{group[0]} failed: {error}")
        return dict.fromkeys(group) | {group[0]: str(error)}


def materialise_aside(
    plan: StudyPlan,
    group: list[Ref],
    forced: Collection[Ref],
    shared: Any,
    tags: Mapping[str, str],
    echo: _Echo,
) -> _Lost:
    with dg.DagsterInstance.from_ref(shared) as instance:
        runs = AssetRuns(Builder(plan, study_graph(plan), echo), RunOrigin(instance, tags))
        lost = runs.materialise(group, forced)
    interruption.stop_if_asked()
    return lost
