"""Re-evaluation when data changes: a sensor and a schedule, which launch the same job."""

import json
import time

import dagster as dg
from filelock import FileLock

from nsmt_assets.defs.instance import close_killed_runs, dagster_home, run_lock
from nsmt_assets.defs.runner import run_pending
from nsmt_assets.errors import NsmtError
from nsmt_assets.files import digest
from nsmt_assets.pipeline.assets.graph import study_graph
from nsmt_assets.pipeline.store.graph import Ref
from nsmt_assets.pipeline.store.locks import is_held
from nsmt_assets.pipeline.store.planner import Planner
from nsmt_assets.pipeline.store.selection import automatic, unsettled
from nsmt_assets.pipeline.study.load import load_study
from nsmt_assets.pipeline.study.plan import StudyPlan

_SECONDS_BETWEEN_TICKS = 10


def _work(plan: StudyPlan) -> tuple[Planner, list[Ref]]:
    planner = Planner(study_graph(plan), plan.folder)
    return planner, automatic(planner, plan.study.automation.retrain)


def _decide(
    path: str, instance: dg.DagsterInstance, launched: str | None
) -> tuple[dg.RunRequest | dg.SkipReason, str | None]:
    """Also gives a signature of the work, so that a run that crashed is not launched again."""
    try:
        # Read anew each time, or an edited study would be rebuilt to its old settings.
        plan = load_study(path)
        close_killed_runs(plan, instance)
        if is_held(dagster_home(plan) / "refresh.lock"):
            return dg.SkipReason("A refresh is running."), launched
        planner, pending = _work(plan)
    except NsmtError as error:
        return dg.SkipReason(str(error)), launched
    if not pending:
        return dg.SkipReason("Nothing has changed."), None
    if busy := unsettled(planner, pending, time.time() - plan.study.automation.settle_seconds):
        return dg.SkipReason(f"{busy} may still be being written."), launched
    signature = digest([[ref, planner.fingerprint(ref)] for ref in pending])
    if signature == launched:
        return dg.SkipReason("A refresh was already launched for these changes."), launched
    return dg.RunRequest(), signature


def automation(plan: StudyPlan) -> dg.Definitions:
    path = str(plan.path)

    @dg.op
    def refresh_what_changed(context: dg.OpExecutionContext) -> None:
        current = load_study(path)
        with (
            FileLock(run_lock(current, context.run.run_id)),
            FileLock(dagster_home(current) / "refresh.lock"),
        ):
            # A run in another process has its own log, and no other thread may write to this one.
            failed = run_pending(
                current, _work(current)[1], context.instance, context.log.info, lambda line: None
            )
        if failed:
            raise dg.Failure(
                "Failed, and not tried again until an input changes: "
                f"{', '.join(map(str, failed))}",
                allow_retries=False,
            )

    @dg.job(executor_def=dg.in_process_executor)
    def refresh() -> None:
        """Rebuilds what changed data has made stale. Trains only under automation.retrain."""
        refresh_what_changed()

    @dg.sensor(
        job=refresh,
        minimum_interval_seconds=_SECONDS_BETWEEN_TICKS,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def data_changed(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Watches the content of corpora, test sets, reviews and outside outputs."""
        decision, signature = _decide(path, context.instance, json.loads(context.cursor or "null"))
        context.update_cursor(json.dumps(signature))
        return decision

    @dg.schedule(
        job=refresh,
        cron_schedule=plan.study.automation.schedule,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def scheduled_check(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """The sensor's check, at the study's times (UTC)."""
        return _decide(path, context.instance, None)[0]

    return dg.Definitions(jobs=[refresh], sensors=[data_changed], schedules=[scheduled_check])
