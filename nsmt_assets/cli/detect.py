"""`nsmt detect`, and the options that it shares with `nsmt score`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from nsmt_assets.cli.options import PATH, encoding_option, field_option, read_input, say
from nsmt_assets.cli.progress import shown_progress
from nsmt_assets.cli.score_inputs import Inputs
from nsmt_assets.results import formats
from nsmt_assets.text.fields import Chosen, Role

_Command = Callable[..., None]


def parser_options(needs_language: bool) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for option in [
            encoding_option,
            click.option("--parser-command", help="A command that reads text and prints CoNLL-U."),
            click.option("--parser", help="A spaCy pipeline's name or folder."),
            click.option(
                "--lang",
                "--language",
                "language",
                required=needs_language,
                help="The source's: it, es, el, fi, zh, ja or ko; any other is unvalidated.",
            ),
        ]:
            command = option(command)
        return command

    return decorate


def warn_unvalidated(results: list[dict[str, Any]], language: str) -> None:
    if results and not results[0]["validated"]:
        from nsmt_assets.metrics.accuracy import why_unvalidated

        say(f"Warning: {why_unvalidated(language)}")


@click.command()
@click.argument("file", type=PATH, default="-")
@parser_options(needs_language=True)
@field_option(Role.SOURCE)
@click.option(
    "--conllu", is_flag=True, help="FILE holds gold trees. Assumed for a name with .conllu."
)
@click.option("--docs", type=PATH, help="Each line's document, so that earlier lines are read too.")
@click.option("--json", "as_json", is_flag=True, help="One line of JSON for each line of input.")
def detect(
    file: Path,
    language: str,
    parser: str | None,
    parser_command: str | None,
    encoding: str | None,
    fields: Chosen,
    conllu: bool,
    docs: Path | None,
    as_json: bool,
) -> None:
    """Find each finite clause of FILE, and its kind of subject."""
    from nsmt_assets import api
    from nsmt_assets.parsing.spacy_loading import spare_torch
    from nsmt_assets.parsing.treebank import read_conllu

    if conllu or ".conllu" in file.suffixes:
        trees = "\n".join(read_input(file, encoding))
        inputs = Inputs(
            file, encoding, [sentence.text for sentence in read_conllu(trees, file)], fields=fields
        )
    else:
        trees, inputs = None, Inputs.of_source(file, encoding, language, fields)
    lines = inputs.sources
    (documents,) = inputs.labels_to_the_end({Role.DOCUMENTS: docs})
    if not parser:
        spare_torch()
    with shown_progress() as progress:
        results = api.detect(
            lines,
            language,
            documents=documents,
            parser=parser,
            parser_command=parser_command,
            conllu=trees,
            progress=progress,
        )
    warn_unvalidated(results, language)
    for number, result in enumerate(results, start=1):
        if as_json:
            click.echo(json.dumps(result))
            continue
        click.echo(f"{number}: {formats.printable(result['text'])}")
        for clause in result["clauses"]:
            readings = (
                " or ".join(f"{person} {count}" for person, count in clause["readings"])
                or "unknown"
            )
            verb = formats.printable(result["text"][clause["start"] : clause["end"]])
            click.echo(
                f"    {verb:<16} "
                f"{click.style(clause['subject'].ljust(11), bold=clause['subject'] == 'null')} "
                f"{readings}"
            )
    if not as_json:
        kinds = [clause["subject"] for result in results for clause in result["clauses"]]
        click.echo(f"\n{kinds.count('null'):,} null subjects in {len(kinds):,} finite clauses")
