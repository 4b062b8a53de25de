"""The commands that work on a whole study: run, status, ui and sql."""

import json
import os
import socket
import sys
from collections import Counter
from typing import TYPE_CHECKING

import click

from nsmt_assets.cli.options import as_code, open_study, say
from nsmt_assets.errors import NsmtError
from nsmt_assets.results import formats

if TYPE_CHECKING:
    from nsmt_assets.pipeline.store.planner import Planner
    from nsmt_assets.pipeline.study.plan import StudyPlan

_SUMMARY = """
SELECT language, concat_ws(' / ', experiment, architecture) || if(bool_or(stale), ' (stale)', ''),
       round(max(value) FILTER (test_set = 'general' AND metric = 'bleu'), 1),
       round(max(value) FILTER (test_set = 'general' AND metric = 'chrf'), 1),
       round(100 * max(value) FILTER (test_set = 'null_subject' AND metric = 'correct'), 1),
       round(100 * max(value) FILTER (test_set = 'null_subject' AND metric = 'wrong'), 1),
       round(100 * max(value) FILTER (test_set = 'null_subject' AND metric = 'missing'), 1),
       round(100 * max(value) FILTER (test_set = 'gender' AND metric = 'she_of_gendered'
                                      AND n >= 10), 1)
FROM scores GROUP BY language, experiment, architecture ORDER BY language, min(rowid)
"""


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
    if force and not assets:
        raise NsmtError("--force needs --asset, to say what to rebuild.")
    chosen = selection.matching(planner.graph, filters)
    wanted = selection.with_needs(planner.graph, chosen)
    forced = selection.with_outdated(planner, chosen) if force else set()
    pending = planner.pending(wanted, forced)
    if dry_run:
        for ref in pending:
            status = planner.status(ref)
            click.echo(
                f"{ref}: "
                + (
                    "follows its inputs"
                    if status.state == "fresh"
                    else f"{status.state}, {status.reason}"
                )
            )
        trainings = sum(planner.graph.asset(ref).trains for ref in pending)
        click.echo(f"{len(pending)} partitions to build at most, {trainings} of them trainings.")
        for line in estimate.describe(plan, planner, pending) if trainings else ():
            click.echo(line)
    if warning := estimate.cpu_warning(plan, planner, pending):
        say(warning)
    if dry_run:
        return
    failed = []
    if pending:
        from nsmt_assets.defs.instance import open_instance
        from nsmt_assets.defs.runner import run_pending

        say(f"{len(pending)} partitions to build in {plan.folder}")
        with open_instance(plan) as instance:
            failed = run_pending(plan, wanted, instance, say, say, forced)
    else:
        click.echo("Everything is up to date.")
    _, planner = open_study(study)
    _print_results(plan, study)
    _warn_if_behind(planner)
    if failed:
        raise NsmtError("\n".join(f"{ref} failed: {planner.status(ref).reason}" for ref in failed))
    return


def _warn_if_behind(planner: "Planner") -> None:
    from nsmt_assets.pipeline.store.graph import Ref

    if planner.status(Ref("results_database")).state == "stale":
        say("Warning: the database is older than the study's data. `nsmt run` refreshes it.")


def _print_results(plan: "StudyPlan", study: str) -> None:
    from nsmt_assets.pipeline.assets.summaries import REPORT
    from nsmt_assets.results import database

    rows = (
        database.query(plan.folder / database.FILE, _SUMMARY)[1]
        if (plan.folder / database.FILE).exists()
        else []
    )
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
            ["lang", "system", "BLEU", "chrF", "correct%", "wrong%", "missing%", "she%"], rows
        )
    )
    click.echo(
        "BLEU and chrF are on the general test set, the verdicts on the null-subject set.\n"
        "she% is of the he and she outputs where the source is ambiguous, if there are ten.\n\n"
        f"Report:     {report if report.exists() else 'not built yet'}\n"
        f'Intervals:  nsmt sql {study} "SELECT * FROM thesis_figure_12"\n'
        f"Lineage:    nsmt ui {study}"
    )


@click.command()
@click.argument("study")
@click.option(
    "--json", "as_json", is_flag=True, help="A list of {asset, partition, state, reason}."
)
def status(study: str, as_json: bool) -> None:
    """Say what is fresh, stale, missing or failed, and why."""
    _, planner = open_study(study)
    statuses = {ref: planner.status(ref) for ref in planner.graph.recipes}
    if as_json:
        listed = [
            {"asset": ref.asset, "partition": ref.partition, "state": s.state, "reason": s.reason}
            for ref, s in statuses.items()
        ]
        return click.echo(json.dumps(listed, ensure_ascii=False, indent=1))
    groups: dict[tuple[str, str, str], list[str]] = {}
    for ref, found in statuses.items():
        groups.setdefault((ref.asset, found.state, found.reason), []).append(
            "/".join((ref.partition or {}).values())
        )
    rows = [
        [
            asset,
            "all"
            if len(partitions) == len(planner.graph.assets[asset].refs)
            else " ".join(partitions),
            state,
            reason,
        ]
        for (asset, state, reason), partitions in groups.items()
    ]
    click.echo(formats.as_table(["asset", "partitions", "state", "reason"], rows, wrap=True))
    return click.echo(
        ", ".join(
            f"{count} {state}"
            for state, count in Counter(s.state for s in statuses.values()).items()
        )
    )


@click.command()
@click.argument("study")
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="Another is for a container: the UI has no login.",
)
def ui(study: str, port: int, host: str) -> None:
    """Start Dagster's UI and daemon, by default on this machine's loopback address only."""
    from nsmt_assets import locations
    from nsmt_assets.defs.instance import dagster_home, open_instance

    plan, _ = open_study(study)
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        raise NsmtError(
            f"Port {port} cannot be used on {host} ({error.strerror}). Choose another with --port."
        ) from None
    open_instance(plan).dispose()
    settings = {
        "NSMT_STUDY": str(plan.path),
        "NSMT_HOME": str(locations.home()),
        "DAGSTER_HOME": str(dagster_home(plan)),
    }
    say(f"The UI will be at http://{host}:{port}. Stop it with Ctrl+C.")
    if not (host.startswith("127.") or host == "localhost"):
        say("Warning: the UI has no login. Whoever reaches this address can start and stop runs.")
    arguments = [
        "dev",
        "-m",
        "nsmt_assets.definitions",
        "--host",
        host,
        "--port",
        str(port),
        "--log-level",
        "warning",
    ]
    # `dg dev`, which Dagster now recommends, needs a project folder that a study does not have.
    quiet = "ignore:Function `dev_command` is superseded"
    os.execve(
        sys.executable,
        [sys.executable, "-W", quiet, "-m", "dagster", *arguments],
        os.environ | settings,
    )


@click.command()
@click.argument("study")
@click.argument("query")
@click.option("--csv", "form", flag_value="csv", help="Print CSV, at full precision.")
@click.option("--markdown", "form", flag_value="markdown", help="Print a Markdown table.")
@click.option("--latex", "form", flag_value="latex", help="Print a LaTeX tabular.")
def sql(study: str, query: str, form: str | None) -> None:
    """Run a read-only query on the study's results."""
    from nsmt_assets.results import database

    plan, planner = open_study(study)
    columns, rows = database.query(plan.folder / database.FILE, query)
    printers = {"csv": formats.as_csv, "markdown": formats.as_markdown, "latex": formats.as_latex}
    click.echo(
        printers[form](columns, rows) if form in printers else formats.as_table(columns, rows),
        nl=False,
    )
    _warn_if_behind(planner)
    if form not in printers and any(map(plan.is_synthetic, plan.languages)):
        say("This study's data is synthetic.")
