"""One named Dagster run in this process."""

import re
import uuid
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import dagster as dg

from nsmt_assets.defs.assets import dagster_assets
from nsmt_assets.defs.keys import asset_key, partition_key
from nsmt_assets.defs.liveness import whole_run
from nsmt_assets.defs.resources import store_of
from nsmt_assets.defs.step import Builder
from nsmt_assets.errors import Cancelled
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan

STOPPED = "The run was stopped. The next one carries on from here."

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
_INTERRUPTS = ("DagsterExecutionInterruptedError", "KeyboardInterrupt")


@dataclass(frozen=True)
class RunOrigin:
    """Where runs are recorded, and the tags that say who launched them."""

    instance: dg.DagsterInstance
    tags: Mapping[str, str]

    def execute(
        self, job: dg.JobDefinition, plan: StudyPlan, ops: Any = None, partition: str | None = None
    ) -> dg.ExecuteInProcessResult:
        run_id = str(uuid.uuid4())
        with whole_run(plan, run_id):
            result = job.execute_in_process(
                run_config=_QUIET | {"ops": ops or {}},
                instance=self.instance,
                partition_key=partition,
                raise_on_error=False,
                run_id=run_id,
                tags=self.tags,
            )
        errors = (getattr(event.event_specific_data, "error", None) for event in result.all_events)
        stops = {dg.DagsterEventType.RUN_CANCELING, dg.DagsterEventType.RUN_CANCELED}
        if any(error and error.cls_name in _INTERRUPTS for error in errors) or (
            self.instance.get_records_for_run(run_id, of_type=stops).records
        ):
            raise Cancelled(STOPPED)
        return result

    def report(
        self, marks: Sequence[dg.AssetCheckEvaluation], plan: StudyPlan, fault: str | None = None
    ) -> None:
        """In a run, since Dagster's table holds only one runless evaluation of each partition."""

        @dg.op(out={})
        def compare_with_the_study() -> Iterator[dg.AssetCheckEvaluation]:
            yield from marks
            if fault:
                raise dg.Failure(fault, allow_retries=False)

        @dg.job
        def update_checks() -> None:
            compare_with_the_study()

        self.execute(update_checks, plan)


@dataclass
class AssetRuns:
    builder: Builder
    origin: RunOrigin

    @cached_property
    def _definitions(self) -> dg.Definitions:
        assets = dagster_assets(self.builder.graph)
        return dg.Definitions(assets, resources={"store": store_of(self.builder)})

    def materialise(self, group: list[Ref], forced: Collection[Ref] = ()) -> dict[Ref, str | None]:
        """Gives those of the group that were not built, and the cause where it was their own."""
        ends = "_to_".join(dict.fromkeys(ref.asset for ref in (group[0], group[-1])))
        verb = "record" if self.builder.only_records else "build"
        name = f"{verb}_{re.sub(r'[^A-Za-z0-9]', '_', ends)}"
        job = dg.define_asset_job(name, [asset_key(ref.asset) for ref in group])
        definitions = dg.Definitions.merge(self._definitions, dg.Definitions(jobs=[job]))
        ops = {
            asset_key(ref.asset).to_python_identifier(): {"config": {"force": True}}
            for ref in group
            if ref in forced
        }
        result = self.origin.execute(
            definitions.resolve_job_def(name), self.builder.plan, ops, partition_key(group[0])
        )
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
