"""The check `up_to_date`, through which Dagster shows what the planner says of each partition.

Nothing remembers what was marked. What Dagster shows is read from its own database, compared with
the planner, and the differences are written.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import dagster as dg

from nsmt_assets.defs.keys import asset_key, partition_key
from nsmt_assets.pipeline.store.graph import Graph
from nsmt_assets.pipeline.store.job import Status
from nsmt_assets.pipeline.store.planner import Planner
from nsmt_assets.pipeline.store.ref import Ref

UP_TO_DATE = "up_to_date"
MEANING = "Passes where `nsmt status` says fresh. Otherwise its description says what has changed."

_CODE_OR_MARKUP = re.compile(r"(`[^`]*`)|[\\<*]|(?<=\])\(")


def as_markdown(reason: str) -> str:
    """A reason quotes the user's text, in which the UI would find tags and links."""
    return _CODE_OR_MARKUP.sub(lambda found: found[1] or f"\\{found[0]}", reason)


def check_fields(status: Status, build: str | None) -> dict[str, Any]:
    is_mild = status.state in ("fresh", "stale")
    return {
        "passed": status.state == "fresh",
        "description": as_markdown(status.reason),
        "severity": dg.AssetCheckSeverity.WARN if is_mild else dg.AssetCheckSeverity.ERROR,
        "metadata": {"state": status.state} | ({"build": build} if build else {}),
    }


@dataclass
class Shown:
    """What Dagster shows of one partition."""

    is_checked: bool = False
    """Whether its check was ever planned or evaluated."""
    latest: dg.AssetCheckEvaluation | None = None
    """None also where the last run planned the check, and never came to it."""
    anchor: dg.AssetCheckEvaluation | None = None
    """The evaluation that came with its last materialisation."""
    attempts: set[str] = field(default_factory=set)
    """The runs that have planned to materialise it since, and have not."""
    is_running: bool = False
    is_failed: bool = False

    @property
    def build(self) -> str | None:
        """The generation that Dagster was last told of."""
        found = self.anchor.metadata.get("build") if self.anchor else None
        return str(found.value) if found else None

    @property
    def target(self) -> Any:
        """The last materialisation. The UI hides an evaluation that does not name it."""
        return self.anchor.target_materialization_data if self.anchor else None

    def says(self, status: Status, exactly: bool) -> bool:
        if not self.latest or self.latest.target_materialization_data != self.target:
            return False
        if not exactly:
            return self.latest.passed == (status.state == "fresh")
        state = self.latest.metadata.get("state")
        said = (state and state.value, self.latest.description)
        return said == (status.state, as_markdown(status.reason))


def shown(graph: Graph, instance: dg.DagsterInstance) -> dict[Ref, Shown]:
    """Each step plans this check, so its history also tells what is running or has failed."""
    found = {ref: Shown() for ref in graph.recipes}
    last = {
        record.asset_entry.asset_key: record.asset_entry.last_materialization_record
        for record in instance.get_asset_records()
    }
    for asset in graph.assets.values():
        partitions = {partition_key(ref): found[ref] for ref in asset.refs}
        _read_history(asset_key(asset.key), partitions, instance)
    attempts = list({run_id for own in found.values() for run_id in own.attempts})
    runs = instance.get_run_records(dg.RunsFilter(run_ids=attempts)) if attempts else []
    running = {record.dagster_run.run_id for record in runs if not record.dagster_run.is_finished}
    failed = {r.dagster_run.run_id for r in runs if r.dagster_run.status.value == "FAILURE"}
    for own in found.values():
        own.is_running, own.is_failed = bool(own.attempts & running), bool(own.attempts & failed)
    for asset in graph.assets.values():
        event, owns = last.get(asset_key(asset.key)), [found[ref] for ref in asset.refs]
        known = [own.target.storage_id for own in owns if own.target]
        is_foreign = event and event.storage_id > max(known, default=0)
        if is_foreign and not any(own.is_running for own in owns):
            # Reported by hand, say. It has hidden the checks of whichever partitions it names.
            for own in owns:
                own.anchor = None
    return found


def _read_history(
    key: dg.AssetKey, partitions: Mapping[str | None, Shown], instance: dg.DagsterInstance
) -> None:
    """From its end, as far as each partition's last materialisation."""
    history = instance.event_log_storage.get_asset_check_execution_history
    sought, cursor, size = dict(partitions), None, 4 * len(partitions)
    while sought:
        page = history(dg.AssetCheckKey(key, UP_TO_DATE), size, cursor)
        for record in page:
            if not (own := sought.get(record.partition)):
                continue
            said = record.evaluation
            evaluation = said if isinstance(said, dg.AssetCheckEvaluation) else None
            if not own.is_checked:
                own.is_checked, own.latest = True, evaluation
            if not evaluation:
                own.attempts.add(record.run_id)
            elif record.event and record.event.step_key == key.to_python_identifier():
                own.anchor = evaluation
                del sought[record.partition]
        if len(page) < size:
            return
        cursor, size = page[-1].id, 4 * size


def unrecorded(planner: Planner, seen: Mapping[Ref, Shown]) -> list[Ref]:
    """What is built, but was wiped in Dagster, was never heard of there, or is wrongly Failed."""
    return [
        ref
        for ref, own in seen.items()
        if (built := planner.built(ref))
        and not own.is_running
        and (
            planner.status(ref).state != "failed"
            if own.is_failed
            else own.build != built.manifest.generation
        )
    ]


def corrections(
    seen: Mapping[Ref, Shown], status_of: Callable[[Ref], Status], exactly: bool = True
) -> Iterator[dg.AssetCheckEvaluation]:
    """Unless `exactly`, a check may keep an earlier reason for being stale."""
    for ref, own in seen.items():
        status = status_of(ref)
        is_untouched = not own.is_checked and status.state != "failed"
        if not (is_untouched or own.is_running or own.says(status, exactly)):
            yield dg.AssetCheckEvaluation(
                asset_key(ref.asset),
                UP_TO_DATE,
                partition=partition_key(ref),
                target_materialization_data=own.target,
                **check_fields(status, own.build),
            )
