"""One Dagster run in this process."""

import uuid
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import dagster as dg

from nsmt_assets.defs.asset_jobs import job_for
from nsmt_assets.defs.assets import asset_definitions
from nsmt_assets.defs.internals import repeatable_from_the_ui
from nsmt_assets.defs.keys import asset_key, partition_key
from nsmt_assets.defs.liveness import whole_run
from nsmt_assets.defs.resources import store_of
from nsmt_assets.defs.step import Builder
from nsmt_assets.errors import Cancelled
from nsmt_assets.pipeline.store.ref import Ref

STOPPED = "The run was stopped. The next one carries on from here."

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
_INTERRUPTS = ("DagsterExecutionInterruptedError", "KeyboardInterrupt")


@dataclass(frozen=True)
class RunOrigin:
    """Where runs are recorded, and the tags that say who launched them."""

    instance: dg.DagsterInstance
    tags: Mapping[str, str]


@dataclass
class AssetRuns:
    builder: Builder
    origin: RunOrigin

    @cached_property
    def _definitions(self) -> dg.Definitions:
        return asset_definitions(self.builder, store_of(self.builder))

    def materialise(self, group: list[Ref], forced: Collection[Ref] = ()) -> dict[Ref, str | None]:
        """Gives those of the group that were not built, and the cause where it was their own."""
        result = self._execute(group, forced)
        done = {event.asset_key for event in result.get_asset_materialization_events()}
        lost = {r: self.builder.causes.get(r) for r in group if asset_key(r.asset) not in done}
        if lost and not any(lost.values()):
            events = [
                event for event in result.all_events if event.is_failure or event.is_job_failure
            ]
            error = getattr(events[0].event_specific_data, "error", None)
            while error and error.cause:
                error = error.cause
            lost[next(iter(lost))] = (error.message if error else str(events[0].message)).strip()
        return lost

    def _execute(self, group: list[Ref], forced: Collection[Ref]) -> dg.ExecuteInProcessResult:
        instance, run_id = self.origin.instance, str(uuid.uuid4())
        job = job_for(self.builder.graph, [ref.asset for ref in group])
        ops = {
            asset_key(ref.asset).to_python_identifier(): {"config": {"force": True}}
            for ref in group
            if ref in forced
        }
        with whole_run(self.builder.plan, run_id), repeatable_from_the_ui(instance, job):
            result = self._definitions.resolve_job_def(job).execute_in_process(
                run_config=_QUIET | {"ops": ops},
                instance=instance,
                partition_key=partition_key(group[0]),
                asset_selection=[asset_key(ref.asset) for ref in group],
                raise_on_error=False,
                run_id=run_id,
                tags=self.origin.tags,
            )
        errors = (getattr(event.event_specific_data, "error", None) for event in result.all_events)
        stops = {dg.DagsterEventType.RUN_CANCELING, dg.DagsterEventType.RUN_CANCELED}
        if any(error and error.cls_name in _INTERRUPTS for error in errors) or (
            instance.get_records_for_run(run_id, of_type=stops).records
        ):
            raise Cancelled(STOPPED)
        return result
