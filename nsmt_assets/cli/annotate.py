"""`nsmt annotate`: a user's text with its dropped subjects written in."""

import json
from pathlib import Path

import click

from nsmt_assets.cli.options import PATH, encoding_option, field_option, read_input, say
from nsmt_assets.cli.progress import shown_progress
from nsmt_assets.cli.score_inputs import Inputs
from nsmt_assets.errors import NsmtError
from nsmt_assets.locations import BUNDLED
from nsmt_assets.pipeline.opening import choose, open_study, require
from nsmt_assets.recovery import empties
from nsmt_assets.recovery.methods import ANY, BEST, METHODS
from nsmt_assets.text.fields import Choice, Chosen, Role, last_chosen
from nsmt_assets.text.languages import as_code

_STANDARD_INPUT = Path("-")


@click.command()
@click.argument("study", required=False)
@click.argument("file", type=PATH, required=False)
@click.option("--language", "--lang", help="The source's: it, es, el, fi, zh, ja or ko.")
@click.option("--docs", type=PATH, help="Each line's document. By default a blank line ends one.")
@click.option("--unrelated", is_flag=True, help="Read each line by itself, with no earlier ones.")
@click.option("--speakers", type=PATH, help="Who says each line.")
@click.option(
    "--min-probability",
    type=click.FloatRange(0, 1),
    help="How sure a subject must be.  [default: 0.5; in Chinese 0.2]",
)
@click.option("--brackets", is_flag=True, help="Put what is written in between brackets.")
@click.option(
    "--method",
    type=click.Choice(list(METHODS)),
    help="Of a study's recovery models. By default the best on held-out data.",
)
@click.option("--categories", is_flag=True, help="Print *pro*, *PRO* and the like, not pronouns.")
@click.option("--json", "as_json", is_flag=True, help="One line of JSON for each line of input.")
@encoding_option
@field_option(Role.SOURCE)
def annotate(
    study: str | None,
    file: Path | None,
    language: str | None,
    docs: Path | None,
    unrelated: bool,
    speakers: Path | None,
    min_probability: float | None,
    brackets: bool,
    method: str | None,
    categories: bool,
    as_json: bool,
    encoding: str | None,
    fields: Chosen,
) -> None:
    """Print FILE, or standard input, with its dropped subjects written in.

    With a STUDY, its recovery models find the pronouns, and these are put in brackets.

    \b
      nsmt annotate --lang ja chat.ja > annotated.ja
      nsmt annotate mine.yaml chat.ja
    """
    wanted = [empties.ALL] if categories else [empties.PRONOUNS, empties.DROPPED]
    if study and (file or _names_a_study(study)):
        if docs or unrelated or speakers or min_probability is not None:
            raise click.UsageError(
                "--docs, --unrelated, --speakers and --min-probability are for use without a study."
            )
        path = file or _STANDARD_INPUT
        language, lines, found = _by_study(study, path, language, method, encoding, fields)
        for line, own in zip(lines, found, strict=True):
            stored = json.dumps({"text": line, "empties": [empty._asdict() for empty in own]})
            click.echo(stored if as_json else empties.in_brackets(line, own, wanted, language))
        return
    if not language:
        raise click.UsageError("Name the source's language with --lang, as in --lang ja.")
    if method or (docs and unrelated):
        raise click.UsageError(
            "--method needs a study." if method else "Choose one of --docs and --unrelated."
        )
    from nsmt_assets.api.annotating import subjects_in
    from nsmt_assets.parsing.spacy_loading import spare_torch
    from nsmt_assets.recovery.writing_in import written_in

    path, language = Path(study or _STANDARD_INPUT), as_code(language)
    inputs = Inputs.of_source(path, encoding, language, fields)
    lines = inputs.sources
    documents, talkers = inputs.labels_to_the_end({Role.DOCUMENTS: docs, Role.SPEAKERS: speakers})
    named = [None] * len(lines) if unrelated else documents if docs or any(documents) else None
    spare_torch()
    with shown_progress() as progress:
        subjects = subjects_in(lines, language, named, talkers, min_probability, progress)
    for line, some in zip(lines, subjects, strict=True):
        if as_json:
            found_here = [{**s.empty._asdict(), "probability": s.probability} for s in some]
            annotated = written_in(line, some, language)
            click.echo(json.dumps({"text": line, "annotated": annotated, "empties": found_here}))
        elif brackets or categories:
            click.echo(empties.in_brackets(line, [s.empty for s in some], wanted, language))
        else:
            click.echo(written_in(line, some, language))


def _names_a_study(name: str) -> bool:
    """Tell whether a lone argument is a study, and not the text."""
    is_bundled = (BUNDLED / "studies" / f"{name}.yaml").is_file() and not Path(name).is_file()
    return is_bundled or Path(name).suffix.lower() in (".yaml", ".yml")


def _by_study(
    study: str,
    file: Path,
    language: str | None,
    method: str | None,
    encoding: str | None,
    fields: Chosen,
) -> tuple[str, list[str], list[list[empties.Empty]]]:
    """Give the language, the file's lines, and what the study's models find in each."""
    from nsmt_assets.api.annotating import documents_by_blank_lines
    from nsmt_assets.pipeline.store.ref import Ref
    from nsmt_assets.recovery.annotator import Annotator

    plan, planner = open_study(study)
    if "recovery_models" not in planner.graph.assets:
        raise NsmtError(
            f"{plan.path} trains no recovery models. Add the line `recovery: {{}}`, then run "
            "`nsmt run STUDY --asset recovery_models`. Or leave the study out, and give --lang."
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
    annotator = Annotator(models, plan.parsers(language).source, {ANY: method or BEST})
    return language, lines, annotator.annotate(lines, documents_by_blank_lines(lines), report=say)
