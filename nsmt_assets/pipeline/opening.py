"""Opening a study, and choosing among what it has built. Nothing heavy is imported until then."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from nsmt_assets.errors import NsmtError, unknown
from nsmt_assets.pipeline.store.job import State
from nsmt_assets.progress import Report

if TYPE_CHECKING:
    from nsmt_assets.pipeline.store.job import Built
    from nsmt_assets.pipeline.store.planner import Planner
    from nsmt_assets.pipeline.store.ref import Ref
    from nsmt_assets.pipeline.study.plan import StudyPlan


def open_study(name: str) -> tuple["StudyPlan", "Planner"]:
    from nsmt_assets.pipeline.assets.graph import study_graph
    from nsmt_assets.pipeline.store import ownership
    from nsmt_assets.pipeline.store.planner import Planner
    from nsmt_assets.pipeline.study.load import load_study

    plan = load_study(name)
    ownership.check(plan.folder, plan.path)
    return plan, Planner(study_graph(plan), plan.folder)


def choose(option: str, given: str | None, valid: Sequence[str], default: str | None = None) -> str:
    """The option's value. It may be left out where there is one choice, or a default."""
    chosen = given or (default if default in valid else valid[0] if len(valid) == 1 else None)
    if chosen is None:
        raise NsmtError(f"Choose with --{option}: {', '.join(valid) or 'this study has none'}.")
    if chosen not in valid:
        raise NsmtError(f"--{option}: {unknown(option, chosen, valid)}")
    return chosen


def require(planner: "Planner", ref: "Ref", report: Report) -> "Built":
    """A built partition, with a warning if it is stale."""
    built, status = planner.built(ref), planner.status(ref)
    if built is None:
        raise NsmtError(
            f"{ref} has not been built ({status.reason}). `nsmt run STUDY --asset {ref.asset}` "
            "builds it."
        )
    if status.state != State.FRESH:
        report(f"Warning: {ref} is {status.state}: {status.reason}")
    return built
