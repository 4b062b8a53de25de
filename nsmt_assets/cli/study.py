"""The commands that only read a study: status and sql."""

import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nsmt_assets.cli.options import say
from nsmt_assets.pipeline.opening import open_study
from nsmt_assets.pipeline.store.job import State
from nsmt_assets.results import formats

if TYPE_CHECKING:
    from nsmt_assets.pipeline.store.planner import Planner


def warn_if_behind(planner: "Planner") -> None:
    from nsmt_assets.pipeline.store.ref import Ref

    if fault := planner.damage(Ref("results_database")):
        say(f"Warning: the database is not up to date: {fault}. `nsmt run` writes it again.")
    elif planner.status(Ref("results_database")).state == State.STALE:
        say("Warning: the database is older than the study's data. `nsmt run` refreshes it.")


@click.command()
@click.argument("study")
@click.option(
    "--json", "as_json", is_flag=True, help="A list of {asset, partition, state, reason}."
)
def status(study: str, as_json: bool) -> None:
    """Say what is fresh, stale, missing or failed, and why."""
    from nsmt_assets.pipeline.assets.notices import notices

    plan, planner = open_study(study)
    _print_statuses(planner, as_json)
    for notice in notices(plan, planner):
        say(f"Warning: {notice}")


def _print_statuses(planner: "Planner", as_json: bool) -> None:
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
@click.argument("query")
@click.option("--csv", "form", flag_value="csv", help="Print CSV, at full precision.")
@click.option("--markdown", "form", flag_value="markdown", help="Print a Markdown table.")
@click.option("--latex", "form", flag_value="latex", help="Print a LaTeX tabular, for booktabs.")
def sql(study: str, query: str, form: str | None) -> None:
    """Run a read-only query on the study's results. STUDY may also be a database file."""
    from nsmt_assets.pipeline.assets import queries

    printers = {"csv": formats.as_csv, "markdown": formats.as_markdown, "latex": formats.as_latex}
    printer = printers.get(form or "", formats.as_table)
    if queries.is_a_database(Path(study)):
        columns, rows, is_synthetic = queries.query_file(Path(study), query)
        click.echo(printer(columns, rows), nl=False)
    else:
        plan, planner = open_study(study)
        click.echo(printer(*queries.query(plan.folder, query)), nl=False)
        warn_if_behind(planner)
        is_synthetic = any(map(plan.is_synthetic, plan.languages))
    if form not in printers and is_synthetic:
        say("This study's data is synthetic.")
