"""Bringing what Dagster shows into line with the study's folder."""

from collections.abc import Callable

from filelock import FileLock

from nsmt_assets.defs import checks
from nsmt_assets.defs.instance import dagster_home
from nsmt_assets.defs.runs import AssetRuns, RunOrigin
from nsmt_assets.defs.step import Builder
from nsmt_assets.errors import NsmtError
from nsmt_assets.pipeline.assets.graph import study_graph
from nsmt_assets.pipeline.store import ownership
from nsmt_assets.pipeline.store.job import Status
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.store.selection import next_group
from nsmt_assets.pipeline.study.load import load_study


class UnreadableStudyError(NsmtError):
    """The checks already say so."""


def reread(known: Builder, origin: RunOrigin) -> Builder:
    """The study as its file is now. If that cannot be read, every check fails and says why."""
    try:
        plan = load_study(str(known.plan.path))
        ownership.check(plan.folder, plan.path)
        return Builder(plan, study_graph(plan), only_records=True)
    except NsmtError as error:
        status = Status("unknown", f"Nothing is refreshed until this is fixed: {error}")
    with FileLock(dagster_home(known.plan) / "checks.lock"):
        seen = checks.shown(known.graph, origin.instance)
        # So that the fault has a place to show, even in a study that was never run.
        seen[Ref("report")].is_checked = True
        if marks := list(checks.corrections(seen, lambda ref: status)):
            origin.report(marks, known.plan, status.reason)
    raise UnreadableStudyError(status.reason)


def update_checks(
    study: Builder, origin: RunOrigin, exactly: bool = True
) -> dict[Ref, checks.Shown]:
    """Gives what Dagster showed before."""
    with FileLock(dagster_home(study.plan) / "checks.lock"):
        # Dagster first: what a run is building is then left alone, though it ends meanwhile.
        seen = checks.shown(study.graph, origin.instance)
        if marks := list(checks.corrections(seen, study.planner().status, exactly)):
            origin.report(marks, study.plan)
    return seen


def reconcile(known: Builder, origin: RunOrigin, echo: Callable[[str], None]) -> None:
    """Only a materialisation clears Failed or undoes a wipe, so what is stored is emitted again."""
    study = reread(known, origin)
    seen = update_checks(study, origin)
    if not (left := checks.unrecorded(study.planner(), seen)):
        return
    echo(f"Updating Dagster's record of {len(left)} stored partition(s).")
    runs = AssetRuns(study, origin)
    while group := next_group(study.graph, left):
        runs.materialise(group)
        left = [ref for ref in left if ref not in group]
