"""The Dagster definitions of the study that NSMT_STUDY names (by default, the demo).

NSMT_ASSETS may name a Python file of further assets, which read the study through `StudyStore`.
"""

import os
from pathlib import Path

import dagster as dg

from nsmt_assets.defs.resources import StudyStore
from nsmt_assets.defs.study import study_definitions
from nsmt_assets.pipeline.study.load import load_study

__all__ = ["StudyStore", "defs"]


@dg.definitions
def defs() -> dg.Definitions:
    plan, own = load_study(os.environ.get("NSMT_STUDY", "demo")), os.environ.get("NSMT_ASSETS")
    return study_definitions(plan, os.environ.get("NSMT_REPORT_URL"), Path(own) if own else None)
