"""`nsmt run`: building what is missing or stale."""

from typing import TYPE_CHECKING

import click

from nsmt_assets.cli.options import as_code, open_study, say
from nsmt_assets.cli.study import warn_if_behind
from nsmt_assets.errors import NsmtError
from nsmt_assets.results import formats

if TYPE_CHECKING:
    from nsmt_assets.pipeline.store.graph import Ref
    from nsmt_assets.pipeline.store.planner import Planner
    from nsmt_assets.pipeline.study.plan import StudyPlan

_SUMMARY = """
WITH seen AS (
    SELECT *, rowid AS place, test_set IN ('general', 'null_subject', 'gender') AS is_drawn,
           bool_or(test_set IN ('general', 'null_subject')) OVER () AS has_drawn
    FROM scores
)
SELECT language,
       concat_ws(' / ', experiment, architecture) || if(has_drawn, '', ' on ' || min(test_set))
           || CASE WHEN bool_or(stale) THEN ' (stale)'
                   WHEN max(in_training) > 0 THEN ' (seen lines left out)' ELSE '' END,
       round(100 * max(value) FILTER (on_verdicts AND metric = 'restored'), 1),
       round(100 * max(value) FILTER (on_verdicts AND metric = 'wrong'), 1),
       round(100 * max(value) FILTER (on_verdicts AND metric = 'missing'), 1),
       round(max(value) FILTER (on_words AND metric = 'bleu'), 1),
       round(max(value) FILTER (on_words AND metric = 'chrf'), 1),
       round(100 * max(value) FILTER (
           (test_set = 'gender' OR NOT has_drawn) AND metric = 'she_of_gendered' AND n >= 10
       ), 1)
FROM (
    SELECT *, test_set = 'null_subject' OR NOT has_drawn AS on_verdicts,
           test_set = 'general' OR NOT has_drawn AS on_words
    FROM seen WHERE is_drawn OR NOT has_drawn
)
GROUP BY language, experiment, architecture, has_drawn, if(has_drawn, NULL, test_set)
ORDER BY language, if(has_drawn, NULL, test_set), min(place)
"""
"""A row for each system on the sets drawn from the corpus. Without those, on each test set."""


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
    "--dry-run", is_flag=True, help="List what would be built and why, and estimate the hours."
)
def run(
    study: str,
    languages: tuple[str, ...],
    architectures: tuple[str, ...],
    experiments: tuple[str, ...],
    assets: tuple[str, ...],
    force: bool,
    dry_run: bool,
) -> None:
    """Materialise what is missing or stale."""
    from nsmt_assets.pipeline.launch import estimate
    from nsmt_assets.pipeline.store import selection

    plan, planner = open_study(study)
    filters = selection.Filters(
        [as_code(code) for code in languages], architectures, experiments, assets
    )
    wanted, forced = selection.requested(planner, filters, force)
    pending = planner.pending(wanted, forced)
    if dry_run:
        for ref in pending:
            status = planner.status(ref)
            if status.state != "fresh":
                click.echo(f"{ref}: {status.state}, {status.reason}")
            else:
                click.echo(f"{ref}: {'forced' if ref in forced else 'follows its inputs'}")
        trainings = sum(planner.graph.asset(ref).trains for ref in pending)
        click.echo(f"{len(pending)} partitions to build at most, {trainings} of them trainings.")
        for line in estimate.describe(plan, planner, pending) if trainings else ():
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
    _print_results(plan, study)
    warn_if_behind(open_study(study)[1])
    if failed:
        raise NsmtError("\n".join(f"{ref} failed: {cause}" for ref, cause in failed.items()))


def _build(
    plan: "StudyPlan", planner: "Planner", wanted: set["Ref"], forced: set["Ref"]
) -> dict["Ref", str]:
    """Even with nothing to build, since an undo may have left Dagster's checks behind."""
    from nsmt_assets.defs.instance import open_instance
    from nsmt_assets.defs.runner import run_pending
    from nsmt_assets.defs.runs import Venue
    from nsmt_assets.defs.step import Builder

    with open_instance(plan) as instance:
        venue = Venue(instance, {"user": "nsmt run"})
        return run_pending(Builder(plan, planner.graph, say), wanted, forced, venue, say)


def _print_results(plan: "StudyPlan", study: str) -> None:
    from nsmt_assets.pipeline.assets import queries
    from nsmt_assets.pipeline.assets.summaries import REPORT

    rows = queries.query(plan.folder, _SUMMARY)[1] if queries.exists(plan.folder) else []
    if not rows:
        return
    report = plan.folder / REPORT
    synthetic = [code for code in plan.languages if plan.is_synthetic(code)]
    click.echo(
        f"\nResults of {plan.study.name}"
        + f" (synthetic data: {', '.join(synthetic)})" * bool(synthetic)
    )
    click.echo(
        formats.as_table(
            ["lang", "system", "restored%", "wrong%", "missing%", "BLEU", "chrF", "she%"], rows
        )
    )
    if plan.drawn_test_sets():
        click.echo(
            "The verdicts are on the null-subject test set, BLEU and chrF on the general one."
        )
    click.echo(
        "restored% is the share of dropped subjects that the translation gets right.\n"
        "she% is of the he and she outputs where the source is ambiguous, if there are ten.\n\n"
        f"Report:     {report if report.exists() else 'not built yet'}\n"
        f'Intervals:  nsmt sql {study} "SELECT * FROM scores"\n'
        f"Lineage:    nsmt ui {study}"
    )
