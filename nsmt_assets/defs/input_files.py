"""The user's files as external assets, so that the lineage starts at the data."""

import os
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import dagster as dg

from nsmt_assets.defs.checks import as_markdown
from nsmt_assets.defs.keys import asset_key
from nsmt_assets.defs.resources import StudyStore
from nsmt_assets.defs.step import Builder
from nsmt_assets.files import digest
from nsmt_assets.pipeline.store.causes import changed_files
from nsmt_assets.pipeline.store.planner import Planner
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.store.seal import file_digest

UNCHANGED = "unchanged"
_GROUP = "input_files"


def file_keys(study: Builder) -> dict[Path, dg.AssetKey]:
    """Name each file that the study reads after its path from the study file."""
    keys, taken = dict[Path, dg.AssetKey](), set[str]()
    for path in dict.fromkeys(
        p for own in study.graph.recipes.values() for p in own.files.values()
    ):
        parts = Path(os.path.relpath(path, study.plan.path.parent)).parts
        names = [re.sub(r"[^A-Za-z0-9_.-]", "_", part) for part in parts if part != ".."]
        # Dagster tells its inputs apart by letters and digits alone.
        identifier = re.sub(r"\W", "_", "_".join(names))
        if identifier in taken:
            names.insert(0, digest(parts)[:6])
        taken.add(identifier)
        keys[path] = dg.AssetKey([_GROUP, *names])
    return keys


def file_assets(study: Builder) -> dg.Definitions:
    keys = file_keys(study)
    meaning = "Passes unless a stale result was built from an earlier version of the file."

    @dg.multi_asset_check(
        specs=[
            dg.AssetCheckSpec(UNCHANGED, asset=key, description=meaning) for key in keys.values()
        ],
        can_subset=True,
    )
    def check_input_files(
        context: dg.AssetCheckExecutionContext, store: StudyStore
    ) -> Iterator[dg.AssetCheckResult]:
        changed = changed_files(store.builder().planner())
        for path, key in keys.items():
            if dg.AssetCheckKey(key, UNCHANGED) in context.selected_asset_check_keys:
                yield dg.AssetCheckResult(
                    asset_key=key, check_name=UNCHANGED, **_finding(path, changed)
                )

    specs = [
        dg.AssetSpec(
            key,
            description=as_markdown(f"A file that the study reads: {path}"),
            group_name=_GROUP,
            kinds={"file"},
        )
        for path, key in keys.items()
    ]
    return dg.Definitions(assets=specs, asset_checks=[check_input_files] if keys else [])


def _finding(path: Path, changed: Mapping[Path, Ref]) -> dict[str, Any]:
    if not path.exists():
        return {"passed": False, "description": "The file is gone."}
    if path in changed:
        return {"passed": False, "description": f"It changed after {changed[path]} was built."}
    return {"passed": True, "description": "No result is stale because of it."}


def observe_files(study: Builder, planner: Planner, instance: dg.DagsterInstance) -> None:
    """Tell Dagster of each file whose content or check has changed. It forgets those not read."""
    changed, keys = changed_files(planner), file_keys(study)
    known = {*keys.values(), *map(asset_key, study.graph.assets)}
    if unread := [key for key in instance.get_asset_keys(prefix=[_GROUP]) if key not in known]:
        instance.wipe_assets(unread)
    for path, key in keys.items():
        content = file_digest(path)
        is_new = content is not None and content != _last_content(key, instance)
        if is_new:
            # With a data version, Dagster would take one language's file for a change in all.
            facts = _facts(path) | {"sha256": content}
            instance.report_runless_asset_event(dg.AssetObservation(key, metadata=facts))
            instance.report_runless_asset_event(dg.AssetMaterialization(key, metadata=facts))
        finding = _finding(path, changed)
        record = instance.get_latest_asset_check_evaluation_record(dg.AssetCheckKey(key, UNCHANGED))
        said = getattr(record and record.evaluation, "description", None)
        if is_new or said != finding["description"]:
            instance.report_runless_asset_event(dg.AssetCheckEvaluation(key, UNCHANGED, **finding))


def _last_content(key: dg.AssetKey, instance: dg.DagsterInstance) -> object:
    last = instance.get_latest_materialization_event(key)
    facts = last.asset_materialization.metadata if last and last.asset_materialization else {}
    return facts["sha256"].value if "sha256" in facts else None


def _facts(path: Path) -> dict[str, Any]:
    state = path.stat()
    return {
        "path": dg.MetadataValue.path(path),
        "bytes": state.st_size,
        "modified": dg.MetadataValue.timestamp(datetime.fromtimestamp(state.st_mtime, UTC)),
    }
