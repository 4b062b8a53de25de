"""The banner above Dagster's pages: what is stale or has failed, why, and what to press."""

import os
from functools import cache
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from nsmt_assets.defs.internals import LOCATION
from nsmt_assets.defs.step import Builder, open_builder
from nsmt_assets.errors import NsmtError
from nsmt_assets.locations import BUNDLED
from nsmt_assets.phrases import counted, listed
from nsmt_assets.pipeline.store.causes import changed_files
from nsmt_assets.pipeline.store.job import State
from nsmt_assets.pipeline.store.ref import Ref

ADDRESS = "/nsmt/banner"


@cache
def _macros() -> Any:
    files = FileSystemLoader(BUNDLED / "ui")
    environment = Environment(loader=files, autoescape=True, undefined=StrictUndefined)
    return environment.get_template("banner.html.jinja").module


def frame(nonce: str) -> str:
    """The banner's place in a page, with the script that keeps it filled."""
    return str(_macros().frame(ADDRESS, nonce))


def contents(study: str) -> str:
    """What the banner says now. It is empty unless something is stale or has failed."""
    try:
        return _describe(open_builder(study))
    except NsmtError as error:
        return str(_macros().unreadable(error))


def _link(ref: Ref) -> tuple[str, str]:
    return str(ref), f"/assets/{quote(ref.asset)}?view=checks"


def _describe(study: Builder) -> str:
    planner, graph = study.planner(), study.graph
    failed = [ref for ref in graph.recipes if planner.status(ref).state == State.FAILED]
    stale = [ref for ref in graph.recipes if planner.status(ref).state == State.STALE]
    if not (failed or stale):
        return ""
    models = [ref for ref in stale if graph.asset(ref).trains]
    counts = [counted(len(models), "model")] if models else []
    if others := len(stale) - len(models):
        counts.append(counted(others, "other result" if models else "result"))
    files = [os.path.relpath(path, study.plan.path.parent) for path in changed_files(planner)]
    reason = planner.status(stale[0]).reason if stale else ""
    return str(
        _macros().contents(
            failures=[(*_link(ref), planner.status(ref).reason) for ref in failed],
            counts=listed(counts),
            cause=f"{listed(files, 3)} changed" if files else reason,
            stale=list(map(_link, models or stale)),
            launchpad=f"/locations/{LOCATION}/jobs/build_study/playground",
        )
    )
