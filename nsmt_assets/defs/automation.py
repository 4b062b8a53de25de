"""Re-evaluation when data changes: a sensor and a schedule, which launch the same job."""

import time
from collections.abc import Iterable
from itertools import takewhile
from typing import Any

import dagster as dg
from filelock import FileLock

from nsmt_assets.defs.instance import dagster_home
from nsmt_assets.defs.jobs import automatic_work, refresh
from nsmt_assets.defs.liveness import close_killed_runs, series_is_running, unfinished_runs
from nsmt_assets.defs.reconcile import UnreadableStudyError, reconcile, reread
from nsmt_assets.defs.shown import Shown
from nsmt_assets.defs.step import Builder
from nsmt_assets.files import digest
from nsmt_assets.pipeline.store.job import State
from nsmt_assets.pipeline.store.manifest import MANIFEST
from nsmt_assets.pipeline.store.planner import Planner
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.store.seal import stamp
from nsmt_assets.pipeline.store.selection import unsettled

_SECONDS_BETWEEN_TICKS = 10
_SECONDS_TO_CREATE_A_RUN = 60
_ATTEMPTS = 3
_WORK = "nsmt/work"

_Decision = dg.RunRequest | dg.SkipReason


def _decide(known: Builder, instance: dg.DagsterInstance) -> _Decision:
    close_killed_runs(known.plan, instance)
    try:
        study = reread(known, instance)
    except UnreadableStudyError as error:
        return dg.SkipReason(str(error))
    rival, is_quiet = _rival(study, instance), not unfinished_runs(instance)
    seen = reconcile(study, instance, exactly=is_quiet and not rival)
    if rival:
        return dg.SkipReason(rival)
    planner = study.planner()
    if not (pending := automatic_work(study, planner, seen)):
        return dg.SkipReason(_left_to_a_person(study, planner) or "Nothing has changed.")
    if not is_quiet and all(study.graph.asset(ref).summarises for ref in pending):
        return dg.SkipReason("The database and the report wait for the runs in progress.")
    rested = time.time() - study.plan.study.automation.settle_seconds
    if busy := unsettled(planner, pending, rested):
        return dg.SkipReason(f"{busy} may still be being written.")
    work = [_state(planner, ref, seen[ref]) for ref in pending]
    return _launch_once(study, instance, digest([stamp(study.plan.path), work]))


def _left_to_a_person(study: Builder, planner: Planner) -> str | None:
    """Say what is not fresh, although there is nothing for automation to do."""
    graph, settings = study.graph, study.plan.study.automation
    states = {ref: planner.status(ref).state for ref in graph.recipes}
    if failed := [ref for ref in states if states[ref] == State.FAILED]:
        return (
            f"{failed[0]} failed: {planner.status(failed[0]).reason} It is tried again when one of "
            "its inputs changes, or when you re-execute its run."
        )
    for ref, state in states.items():
        if graph.asset(ref).sends_requests and not settings.send_requests and state != State.FRESH:
            return (
                f"{ref} would send requests to an endpoint. Materialise it, use `nsmt run`, or set "
                "automation.send_requests."
            )
    if stale := [ref for ref in states if states[ref] == State.STALE]:
        may_train = graph.asset(stale[0]).trains and not settings.retrain
        advice = ", or set automation.retrain" if may_train else ""
        return (
            f"{stale[0]} is stale: {planner.status(stale[0]).reason}. Launch build_study{advice}."
        )
    return None


def _rival(study: Builder, instance: dg.DagsterInstance) -> str | None:
    """Between two runs of a series, a refresh would take over the next one's work."""
    jobs = {record.dagster_run.job_name for record in unfinished_runs(instance)}
    if refresh.name in jobs:
        return "A refresh is running."
    if "build_study" in jobs or series_is_running(study.plan):
        return "The study is being built."
    if any(backfill.status.value == "REQUESTED" for backfill in instance.get_backfills(limit=20)):
        return "A backfill is running."
    return None


def _state(planner: Planner, ref: Ref, shown: Shown) -> list[object]:
    """The same for as long as nothing is done to the partition or its files."""
    built = planner.built(ref)
    return [
        ref,
        planner.fingerprint(ref),
        [stamp(path) for path in planner.graph.recipes[ref].files.values()],
        built.manifest.generation if built else stamp(planner.place(ref) / MANIFEST),
        shown.materialisation,
    ]


def _launch_once(study: Builder, instance: dg.DagsterInstance, signature: str) -> _Decision:
    """A refresh that was killed is launched again, but not for ever."""
    records = instance.get_run_records(dg.RunsFilter(job_name=refresh.name), _ATTEMPTS)
    runs = [record.dagster_run for record in records]
    tried = list(takewhile(lambda run: run.tags.get(_WORK) == signature, runs))
    if tried and tried[0].status == dg.DagsterRunStatus.CANCELED:
        return dg.SkipReason("The refresh for these changes was terminated. Launch it by hand.")
    if len(tried) == _ATTEMPTS:
        return dg.SkipReason(f"{_ATTEMPTS} refreshes have left this undone. See their logs.")
    # The daemon creates the run a moment later. Until then only this note shows the request.
    home, request = dagster_home(study.plan), f"{signature} {runs[0].run_id if runs else ''}"
    with FileLock(home / "requested.lock"):
        note = home / "requested.txt"
        is_recent = note.exists() and time.time() - note.stat().st_mtime < _SECONDS_TO_CREATE_A_RUN
        if (is_recent and note.read_text() == request) or any(not r.is_finished for r in runs):
            return dg.SkipReason("A refresh was already launched for these changes.")
        note.write_text(request)
    return dg.RunRequest(job_name=refresh.name, tags={_WORK: signature})


def automation(known: Builder, stages: Iterable[Any]) -> dg.Definitions:
    @dg.sensor(
        # A refresh runs the stages' jobs, so each asset's page is to name the sensor.
        jobs=[refresh, *stages],
        minimum_interval_seconds=_SECONDS_BETWEEN_TICKS,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def data_changed(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Watches the study and its files, updates each check up_to_date, and launches refresh.

        That trains only under automation.retrain.
        """
        return _decide(known, context.instance)

    @dg.schedule(
        job_name=refresh.name,
        cron_schedule=known.plan.study.automation.schedule,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def scheduled_check(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """The sensor's check, at the study's times (UTC)."""
        return _decide(known, context.instance)

    return dg.Definitions(sensors=[data_changed], schedules=[scheduled_check])
