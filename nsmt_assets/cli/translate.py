"""Using one of a study's checkpoints: translating with it, and exporting it."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from nsmt_assets.backends.registry import DECODING_ENGINES
from nsmt_assets.cli.options import PATH, encoding_option, field_option, read_input, say
from nsmt_assets.errors import NsmtError
from nsmt_assets.text.fields import Choice, Chosen, Role, last_chosen


def _model_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--seed", help="By default the first."),
        click.option("--experiment", help="By default the baseline."),
        click.option("--architecture", help="By default the Transformer."),
        click.option("--language", "--lang", help="The source language, if the study has several."),
    ):
        command = option(command)
    return command


@click.command()
@click.argument("study")
@click.argument("file", type=PATH, default="-")
@_model_options
@click.option(
    "--engine",
    type=click.Choice(DECODING_ENGINES),
    help="By default int8 for a model of the torch engine, else the one that trained it.",
)
@click.option("--beam", type=click.IntRange(1, 100), help="By default the study's.")
@click.option(
    "--pronoun",
    type=click.Choice(["he/she", "he", "she", "they", "both", "context"]),
    help="What a placeholder model writes where the source tells no gender (by default he/she). "
    "`both` prints both variants, separated by a tab; `context` follows the previous line, "
    "else they.",
)
@encoding_option
@field_option(Role.SOURCE)
def translate(
    study: str,
    file: Path,
    engine: str | None,
    beam: int | None,
    pronoun: str | None,
    encoding: str | None,
    fields: Chosen,
    **chosen: Any,
) -> None:
    """Translate FILE, or standard input, line by line. A blank line ends a document."""
    from nsmt_assets.pipeline.translating import Model

    model = Model.of(study, report=say, **chosen)
    wanted = Choice(Role.SOURCE, last_chosen(fields, Role.SOURCE), model.direction[0])
    for line in model.translate(read_input(file, encoding, wanted), engine, beam, pronoun):
        click.echo(line)


@click.command()
@click.argument("study")
@click.argument("folder", type=PATH)
@_model_options
def export_model(study: str, folder: Path, **chosen: Any) -> None:
    """Write a Transformer into a new FOLDER for CTranslate2, with a script that translates."""
    from nsmt_assets.pipeline.translating import Model

    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise NsmtError(f"{folder} exists. Name a new or an empty folder.")
    model = Model.of(study, report=say, **chosen)
    if model.settings.reread or model.settings.tunes_reranking:
        raise NsmtError(
            f"{model.experiment} chooses among its translations, which takes this package. Export "
            "an experiment that does not."
        )
    folder.resolve().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.resolve().parent, prefix=".nsmt-") as aside:
        (written := Path(aside, "model")).mkdir()
        model.translator().export(written, model.search())
        written.replace(folder.resolve())
    click.echo(folder)
