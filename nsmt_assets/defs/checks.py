"""The check `up_to_date`, through which Dagster shows what the planner says of each partition.

Nothing remembers what was marked. What Dagster shows is read from its own database, compared with
the planner, and the differences are written.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby
from typing import Any

import dagster as dg

from nsmt_assets.defs.keys import UP_TO_DATE
from nsmt_assets.defs.shown import Shown
from nsmt_assets.pipeline.store.job import Built, State, Status
from nsmt_assets.pipeline.store.planner import Planner
from nsmt_assets.pipeline.store.ref import Ref

MEANING = "Passes where `nsmt status` says fresh. Otherwise its description says what has changed."

_CODE_OR_MARKUP = re.compile(r"(`[^`]*`)|[\\<*]|(?<=\])\(")


def as_markdown(reason: str) -> str:
    """A reason quotes the user's text, in which the UI would find tags and links."""
    return _CODE_OR_MARKUP.sub(lambda found: found[1] or f"\\{found[0]}", reason)


def check_fields(status: Status, build: str | None) -> dict[str, Any]:
    is_fresh = status.state == State.FRESH
    return {
        "passed": is_fresh,
        "description": as_markdown(
            status.reason if is_fresh else f"{status.state}: {status.reason}"
        ),
        # The lineage stays green after a mere warning.
        "severity": dg.AssetCheckSeverity.ERROR,
        "metadata": {"state": status.state.value} | ({"build": build} if build else {}),
    }


def results(planner: Planner, ref: Ref, built: Built) -> dict[str, dict[str, Any]]:
    """The fields of each of a built partition's checks, by the check's name."""
    passed = {
        name: {"passed": True, "description": as_markdown(finding)}
        for name, finding in built.manifest.checks.items()
        if name in planner.graph.asset(ref).checks
    }
    return passed | {UP_TO_DATE: check_fields(planner.status(ref), built.manifest.generation)}


def unrecorded(planner: Planner, seen: Mapping[Ref, Shown]) -> list[Ref]:
    """What is built, but was wiped in Dagster, was never heard of there, or is wrongly Failed."""
    return [
        ref
        for ref, own in seen.items()
        if (built := planner.built(ref))
        and not own.is_running
        and (
            planner.status(ref).state != State.FAILED
            if own.is_failed
            else own.build != built.manifest.generation
        )
    ]


def _says(own: Shown, status: Status, exactly: bool) -> bool:
    if own.is_planned or not own.evaluation:
        return False
    wanted = check_fields(status, None)
    if exactly:
        return own.evaluation.description == wanted["description"]
    return own.evaluation.passed == wanted["passed"]


def to_correct(
    seen: Mapping[Ref, Shown], status_of: Callable[[Ref], Status], exactly: bool = True
) -> Iterator[Ref]:
    """Yield the partitions whose check must be evaluated again, in the order in which to do so.

    An asset is drawn in the colour of its latest evaluation, so that is to be a failing one if
    there is any. Unless `exactly`, a check may keep an earlier reason for being stale.
    """
    for _, refs in groupby(seen, lambda ref: ref.asset):
        partitions = list(refs)
        known = [
            ref
            for ref in partitions
            if (seen[ref].is_checked or status_of(ref).state == State.FAILED)
            and not seen[ref].is_running
        ]
        failing = [ref for ref in known if status_of(ref).state != State.FRESH]
        wrong = [ref for ref in known if not _says(seen[ref], status_of(ref), exactly)]
        passing, last = [r for r in wrong if r not in failing], [r for r in wrong if r in failing]
        is_hidden = passing or not any(seen[ref].speaks_for_all for ref in failing)
        yield from passing
        yield from last or (failing[:1] if is_hidden else [])
