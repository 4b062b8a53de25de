"""The Dagster definitions of the study that NSMT_STUDY names (by default, the demo)."""

import os

import dagster as dg

from nsmt_assets.defs.assets import study_definitions
from nsmt_assets.defs.automation import automation
from nsmt_assets.pipeline.study.load import load_study


@dg.definitions
def defs() -> dg.Definitions:
    plan = load_study(os.environ.get("NSMT_STUDY", "demo"))
    return dg.Definitions.merge(study_definitions(plan), automation(plan))
