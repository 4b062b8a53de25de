"""`nsmt run`: building what is missing or stale."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from nsmt_assets.cli.options import PATH, say
from nsmt_assets.cli.study import warn_if_behind
from nsmt_assets.errors import BELOW_THRESHOLD
from nsmt_assets.pipeline.opening import open_study
from nsmt_assets.pipeline.store.job import State
from nsmt_assets.text.languages import as_code

if TYPE_CHECKING:
    from nsmt_assets.pipeline.store.planner import Planner
    from nsmt_assets.pipeline.store.ref import Ref
    from nsmt_assets.pipeline.study.plan import StudyPlan


class _ThresholdMissedError(click.ClickException):
    exit_code = BELOW_THRESHOLD


@click.command()
@click.argument("study")
@click.option(
    "--language",
    "--lang",
    "languages",
    multiple=True,
    help="Only this language. Each filter repeats.",
)
@click.option("--architecture", "architectures", multiple=True, help="Only this architecture.")
@click.option(
    "--experiment", "experiments", multiple=True, help="Only this experiment or outside system."
)
@click.option("--asset", "assets", multiple=True, help="Only this asset, and what it needs.")
@click.option("--force", is_flag=True, help="Rebuild what --asset names, though it is fresh.")
@click.option(
    "--dry-run", is_flag=True, help="List what would be built and why, with hours and requests."
)
@click.option("--errors", type=PATH, help="Write a row for each error, as .xlsx or .csv.")
def run(
    study: str,
    languages: tuple[str, ...],
    architectures: tuple[str, ...],
    experiments: tuple[str, ...],
    assets: tuple[str, ...],
    force: bool,
    dry_run: bool,
    errors: Path | None,
) -> None:
    """Materialise what is missing or stale. Exit with 3 if a system misses the study's gate."""
    from nsmt_assets.cli import run_summary, score_outputs
    from nsmt_assets.pipeline.assets.requests import expected_requests
    from nsmt_assets.pipeline.launch import estimate
    from nsmt_assets.pipeline.store import selection

    plan, planner = open_study(study)
    files = [path for recipe in planner.graph.recipes.values() for path in recipe.files.values()]
    score_outputs.check_targets({"--errors": errors}, files)
    filters = selection.Filters(
        [as_code(code) for code in languages], architectures, experiments, assets
    )
    wanted, forced = selection.requested(planner, filters, force)
    pending = planner.pending(wanted, forced)
    if dry_run:
        for ref in pending:
            status = planner.status(ref)
            if status.state != State.FRESH:
                click.echo(f"{ref}: {status.state}, {status.reason}")
            else:
                click.echo(f"{ref}: {'forced' if ref in forced else 'follows its inputs'}")
        trainings = sum(planner.graph.asset(ref).trains for ref in pending)
        click.echo(f"{len(pending)} partitions to build at most, {trainings} of them trainings.")
        if trainings:
            for line in estimate.describe(plan, planner, pending):
                click.echo(line)
        for line in expected_requests(plan, planner, pending):
            click.echo(line)
    if warning := estimate.cpu_warning(plan, planner, pending):
        say(warning)
    if dry_run:
        return
    if pending:
        say(f"{len(pending)} partitions to build in {plan.folder}")
    else:
        click.echo("Everything is up to date.")
    failed = _build(plan, planner, wanted, forced)
    run_summary.print_results(plan, study)
    if errors:
        run_summary.write_errors(plan, errors)
    warn_if_behind(open_study(study)[1])
    if failed:
        raise _failure(failed)


def _failure(failed: dict["Ref", str]) -> click.ClickException:
    from nsmt_assets.pipeline.assets.gate import GATE
    from nsmt_assets.pipeline.store.job import CheckFailedError

    message = "\n".join(f"{ref} failed: {why}" for ref, why in failed.items())
    if all(r.asset == GATE and why.startswith(CheckFailedError.LEAD) for r, why in failed.items()):
        return _ThresholdMissedError(message)
    return click.ClickException(message)


def _build(
    plan: "StudyPlan", planner: "Planner", wanted: set["Ref"], forced: set["Ref"]
) -> dict["Ref", str]:
    """Even with nothing to build, since an undo may have left Dagster's checks behind."""
    from nsmt_assets.defs.instance import open_instance
    from nsmt_assets.defs.runner import run_pending
    from nsmt_assets.defs.runs import RunOrigin
    from nsmt_assets.defs.step import Builder

    with open_instance(plan) as instance:
        origin = RunOrigin(instance, {"user": "nsmt run"})
        return run_pending(Builder(plan, planner.graph, say), wanted, forced, origin, say)
