"""A study as Dagster definitions, with any assets of the user's own below ours."""

import importlib.util
import sys
import warnings
from pathlib import Path

import dagster as dg

from nsmt_assets.defs.assets import asset_definitions
from nsmt_assets.defs.automation import automation
from nsmt_assets.defs.jobs import build_study, refresh
from nsmt_assets.defs.resources import store_at
from nsmt_assets.defs.step import Builder
from nsmt_assets.errors import NsmtError
from nsmt_assets.pipeline.assets.graph import study_graph
from nsmt_assets.pipeline.study.plan import StudyPlan


@dg.io_manager
def _pickles(context: dg.InitResourceContext) -> dg.IOManager:
    """Keeps what your own assets return, in the storage folder of Dagster's instance."""
    # Dagster's default lets a run's config choose the folder, and loading a pickle runs code.
    return dg.FilesystemIOManager().create_io_manager(context)


def study_definitions(plan: StudyPlan, report_url: str | None, own: Path | None) -> dg.Definitions:
    # Dagster passes this parameter itself, when it resolves the sensor's jobs.
    warnings.filterwarnings("ignore", "Parameter `owners` of initializer", dg.BetaWarning)
    known = Builder(plan, study_graph(plan))
    ours = dg.Definitions(
        jobs=[build_study, refresh],
        resources={"io_manager": _pickles},
        # A step costs seconds in a process of its own, and devices are guarded by locks anyway.
        executor=dg.in_process_executor,
    )
    assets = asset_definitions(known, store_at(plan.path), report_url)
    users = _own(own) if own else dg.Definitions()
    return dg.Definitions.merge(assets, ours, automation(known, assets.jobs or []), users)


def _own(path: Path) -> dg.Definitions:
    spec = importlib.util.spec_from_file_location("nsmt_own_assets", path)
    if not (spec and spec.loader and path.is_file()):
        raise NsmtError(f"{path} is no Python file. Give the .py file that defines your assets.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.parent))
    spec.loader.exec_module(module)
    follows = dg.AutomationConditionSensorDefinition(
        "own_assets", target=dg.AssetSelection.all(), default_status=dg.DefaultSensorStatus.RUNNING
    )
    return dg.Definitions(
        assets=dg.load_assets_from_modules([module]),
        asset_checks=dg.load_asset_checks_from_modules([module]),
        sensors=[follows],
    )
