"""The two jobs that span the study. A run has one partition, so each launches a run a group."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import dagster as dg
from filelock import FileLock

from nsmt_assets.defs.instance import dagster_home
from nsmt_assets.defs.reconcile import reconcile
from nsmt_assets.defs.resources import StudyStore
from nsmt_assets.defs.runner import run_pending
from nsmt_assets.defs.runs import RunOrigin
from nsmt_assets.defs.shown import Shown
from nsmt_assets.defs.step import Builder
from nsmt_assets.defs.watcher import PART_OF
from nsmt_assets.errors import Cancelled, NsmtError
from nsmt_assets.pipeline.store import selection
from nsmt_assets.pipeline.store.planner import Planner
from nsmt_assets.pipeline.store.ref import Ref

_LAUNCHED_BY = ("dagster/sensor_name", "dagster/schedule_name")


def _names(description: str) -> dg.Field:
    """A `dg.Config` would also take {env: NAME}, and the run's error would show that variable."""
    return dg.Field([str], default_value=[], description=f"{description} An empty list is all.")


_RUN_OPTIONS = {
    "languages": _names("Only these languages."),
    "architectures": _names("Only these architectures."),
    "experiments": _names("Only these experiments or outside systems."),
    "assets": _names("Only these assets, and what they need."),
    "force": dg.Field(
        bool, default_value=False, description="Rebuild what `assets` names, though it is fresh."
    ),
}


def automatic_work(
    builder: Builder, planner: Planner, seen: Mapping[Ref, Shown], retry: bool = False
) -> list[Ref]:
    """What a failed run never came to is Failed in Dagster, and counts as asked for."""
    return selection.automatic(
        planner,
        builder.plan.study.automation.retrain,
        busy={ref for ref in seen if seen[ref].is_running},
        asked={ref for ref in seen if seen[ref].is_failed},
        send_requests=builder.plan.study.automation.send_requests,
        retry=retry,
    )


def _origin(context: dg.OpExecutionContext) -> RunOrigin:
    tags = {name: tag for name, tag in context.run.tags.items() if name in _LAUNCHED_BY}
    return RunOrigin(context.instance, tags | {PART_OF: context.run.run_id})


def _build(
    context: dg.OpExecutionContext,
    builder: Builder,
    wanted: Collection[Ref],
    forced: Collection[Ref] = (),
) -> None:
    context.log.info(
        f"{len(builder.planner().pending(wanted, forced))} partitions to build at most"
    )
    builder = replace(builder, echo=context.log.info)
    try:
        # A run in another process has its own log, and no other thread may write to this one.
        failed = run_pending(builder, wanted, forced, _origin(context), lambda line: None)
    except Cancelled as stop:
        _end_with_terminated_part(context)
        raise dg.DagsterExecutionInterruptedError(str(stop)) from None
    except NsmtError as error:
        raise dg.Failure(str(error), allow_retries=False) from None
    if failed:
        causes = "\n".join(f"{ref} failed: {cause}" for ref, cause in failed.items())
        raise dg.Failure(causes, allow_retries=False)


def _end_with_terminated_part(context: dg.OpExecutionContext) -> None:
    """So that this run shows as cancelled too, and not as failed."""
    instance, run_id = context.instance, context.run.run_id
    parts = dg.RunsFilter(tags={PART_OF: run_id}, statuses=[dg.DagsterRunStatus.CANCELED])
    run = instance.get_run_by_id(run_id)
    if run and run.is_cancelable and instance.get_run_records(parts, limit=1):
        instance.report_run_canceling(run)


@dg.op
def refresh_what_changed(context: dg.OpExecutionContext, store: StudyStore) -> None:
    builder = store.builder()
    with FileLock(dagster_home(builder.plan) / "refresh.lock"):
        seen = reconcile(builder, context.instance)
        is_re_executed = context.run.parent_run_id is not None
        _build(context, builder, automatic_work(builder, builder.planner(), seen, is_re_executed))


@dg.op(config_schema=_RUN_OPTIONS)
def build_what_is_not_fresh(context: dg.OpExecutionContext, store: StudyStore) -> None:
    """Its config has the options of `nsmt run`."""
    options = dict(context.op_config)
    force, filters = options.pop("force"), selection.Filters(**options)
    try:
        wanted, forced = selection.requested(store.builder().planner(), filters, force)
    except NsmtError as error:
        raise dg.Failure(str(error), allow_retries=False) from None
    _build(context, store.builder(), wanted, forced)


@dg.job(executor_def=dg.in_process_executor)
def refresh() -> None:
    """Rebuilds what changed data has made stale. Trains only under automation.retrain."""
    refresh_what_changed()


@dg.job(executor_def=dg.in_process_executor)
def build_study() -> None:
    """Builds all that is missing or stale, trainings included, as `nsmt run` does."""
    build_what_is_not_fresh()
