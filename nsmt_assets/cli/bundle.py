"""`nsmt bundle`: a study's results, for a reviewer."""

from pathlib import Path

import click

from nsmt_assets.cli.options import PATH
from nsmt_assets.pipeline.opening import open_study


@click.command()
@click.argument("study")
@click.argument("file", type=PATH)
def bundle(study: str, file: Path) -> None:
    """Write FILE.zip with the study's settings, versions, checksums, outputs and results."""
    from nsmt_assets.pipeline.bundling import write_bundle

    write_bundle(*open_study(study), file)
    click.echo(file)
