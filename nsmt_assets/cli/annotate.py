"""Printing a user's text with its dropped pronouns restored."""

import json
from pathlib import Path

import click

from nsmt_assets.cli.options import PATH, encoding_option, field_option, read_input, say
from nsmt_assets.errors import NsmtError
from nsmt_assets.pipeline.opening import choose, open_study, require
from nsmt_assets.recovery.methods import ANY, BEST, METHODS
from nsmt_assets.text.fields import Choice, Chosen, Role, last_chosen
from nsmt_assets.text.languages import as_code


@click.command()
@click.argument("study")
@click.argument("file", type=PATH, default="-")
@click.option("--language", "--lang", help="Needed if the study recovers pronouns in several.")
@click.option(
    "--method", type=click.Choice(list(METHODS)), help="By default the best on held-out data."
)
@click.option("--categories", is_flag=True, help="Print *pro*, *PRO* and the like, not pronouns.")
@click.option("--json", "as_json", is_flag=True, help="One line of JSON for each line of input.")
@encoding_option
@field_option(Role.SOURCE)
def annotate(
    study: str,
    file: Path,
    language: str | None,
    method: str | None,
    categories: bool,
    as_json: bool,
    encoding: str | None,
    fields: Chosen,
) -> None:
    """Print FILE, or standard input, with its dropped pronouns restored in brackets."""
    from nsmt_assets.pipeline.store.graph import Ref
    from nsmt_assets.recovery import empties
    from nsmt_assets.recovery.annotator import Annotator

    plan, planner = open_study(study)
    if "recovery_models" not in planner.graph.assets:
        raise NsmtError(
            f"{plan.path} trains no recovery models. Add the line `recovery: {{}}`, then run "
            "`nsmt run STUDY --asset recovery_models`."
        )
    language = choose(
        "language",
        language and as_code(language),
        planner.graph.assets["recovery_models"].languages,
    )
    models = require(planner, Ref("recovery_models", language), say).folder / "models"
    lines = read_input(
        file, encoding, Choice(Role.SOURCE, last_chosen(fields, Role.SOURCE), language)
    )
    if plan.is_synthetic(language) and language not in plan.recovery.treebanks:
        say("These models were trained on synthetic data, and know only the starter grammar.")
    found = Annotator(models, plan.parsers(language).source, {ANY: method or BEST}).annotate(
        lines, say
    )
    wanted = [empties.ALL] if categories else [empties.PRONOUNS, empties.DROPPED]
    for line, own in zip(lines, found, strict=True):
        if as_json:
            click.echo(json.dumps({"text": line, "empties": [empty._asdict() for empty in own]}))
        else:
            click.echo(empties.in_brackets(line, own, wanted, language))
