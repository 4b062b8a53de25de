"""Bringing what Dagster shows into line with the study's folder. It takes no run."""

from collections.abc import Callable, Mapping

import dagster as dg
from filelock import FileLock

from nsmt_assets.defs import checks, metadata
from nsmt_assets.defs.input_files import observe_files
from nsmt_assets.defs.instance import dagster_home
from nsmt_assets.defs.internals import report_check
from nsmt_assets.defs.keys import UP_TO_DATE, asset_key, partition_key
from nsmt_assets.defs.shown import Shown, shown
from nsmt_assets.defs.step import Builder, open_builder
from nsmt_assets.errors import NsmtError
from nsmt_assets.pipeline.store.job import State, Status
from nsmt_assets.pipeline.store.planner import Planner
from nsmt_assets.pipeline.store.ref import Ref


class UnreadableStudyError(NsmtError):
    """The checks already say so."""


def _lock(study: Builder) -> FileLock:
    return FileLock(dagster_home(study.plan) / "checks.lock")


def reread(known: Builder, instance: dg.DagsterInstance) -> Builder:
    """Read the study as its file is now. If that fails, every check fails and says why."""
    try:
        return open_builder(str(known.plan.path))
    except NsmtError as error:
        status = Status(State.UNKNOWN, f"Nothing is refreshed until this is fixed: {error}")
    with _lock(known):
        seen = shown(known.graph, instance)
        # So that the fault has a place to show, even in a study that was never run.
        seen[Ref("report")].is_checked = True
        _correct(seen, lambda ref: status, True, instance)
    raise UnreadableStudyError(status.reason)


def reconcile(
    study: Builder, instance: dg.DagsterInstance, exactly: bool = True
) -> dict[Ref, Shown]:
    """Update the checks, the input files and the materialisations. Gives what was shown before."""
    with _lock(study):
        # Dagster first: what a run is building is then left alone, though it ends meanwhile.
        before, planner = shown(study.graph, instance), study.planner()
        observe_files(study, planner, instance)
        unrecorded = checks.unrecorded(planner, before)
        for ref in unrecorded:
            _record(ref, planner, instance)
        seen = shown(study.graph, instance) if unrecorded else before
        _correct(seen, (study.planner() if unrecorded else planner).status, exactly, instance)
    return before


def _correct(
    seen: Mapping[Ref, Shown],
    status_of: Callable[[Ref], Status],
    exactly: bool,
    instance: dg.DagsterInstance,
) -> None:
    for ref in checks.to_correct(seen, status_of, exactly):
        fields = checks.check_fields(status_of(ref), seen[ref].build)
        report_check(instance, asset_key(ref.asset), partition_key(ref), UP_TO_DATE, fields)


def _record(ref: Ref, planner: Planner, instance: dg.DagsterInstance) -> None:
    """Only a materialisation clears Failed or undoes a wipe, so what is stored is emitted again."""
    built, key, partition = planner.built(ref), asset_key(ref.asset), partition_key(ref)
    assert built
    instance.report_runless_asset_event(
        dg.AssetMaterialization(
            key,
            metadata=metadata.describe(built, worked=False),
            partition=partition,
            tags={"dagster/data_version": metadata.data_version(built)},
        )
    )
    for name, fields in checks.results(planner, ref, built).items():
        report_check(instance, key, partition, name, fields)
