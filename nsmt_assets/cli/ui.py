"""`nsmt ui`: Dagster's webserver and daemon for one study."""

import os
from pathlib import Path

import click

from nsmt_assets import locations
from nsmt_assets.cli.options import say
from nsmt_assets.pipeline.opening import open_study


@click.command()
@click.argument("study")
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="Another is for a container: the UI has no login.",
)
@click.option(
    "--report-port",
    type=click.IntRange(1, 65535),
    help="Where the report is served. By default, any free port.",
)
@click.option(
    "--assets",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    envvar="NSMT_ASSETS",
    help="A Python file with Dagster assets of your own, to show below the study's.",
)
def ui(study: str, port: int, host: str, report_port: int | None, assets: Path | None) -> None:
    """Start Dagster's UI and daemon, by default on this machine's loopback address only."""
    from nsmt_assets.cli.report_server import serving
    from nsmt_assets.defs import services
    from nsmt_assets.defs.instance import dagster_home
    from nsmt_assets.pipeline.assets.summaries import REPORT

    plan, _ = open_study(study)
    with (
        services.sole_ui(plan, host, port),
        serving(plan.folder / REPORT, host, report_port or 0) as report_url,
    ):
        settings = {
            "NSMT_STUDY": str(plan.path),
            "NSMT_HOME": str(locations.home()),
            "NSMT_ASSETS": str(assets.absolute()) if assets else "",
            "NSMT_REPORT_URL": report_url,
            "DAGSTER_HOME": str(dagster_home(plan)),
        }
        say(f"The UI will be at http://{host}:{port}. Stop it with Ctrl+C.")
        say(f"The report, once built, is at {report_url}.")
        if not (host.startswith("127.") or host == "localhost"):
            say("Warning: the UI has no login. Whoever reaches it can start and stop runs.")
        services.serve(plan, host, port, os.environ | settings, say)
