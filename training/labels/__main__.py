"""Writes sheets to label, and stores their answers. README.md shows the steps."""

import json
from pathlib import Path

import click

from training.labels.answers import read_answers
from training.labels.corpora import read_corpus
from training.labels.sheets import draw, draw_more, lay_out, reserved_sources
from training.labels.store import STORED, read_labels, write_labels

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.group()
def main() -> None:
    """Make labels."""


@main.command()
@click.argument("data", type=_FOLDER)
@click.argument("corpus")
@click.argument("out", type=_FOLDER)
@click.option("--lines", default=10_000, help="About how many lines to draw.")
@click.option("--outputs", default=5, help="The most outputs of one line.")
@click.option("--more", is_flag=True, help="Other outputs of the training lines that have sites.")
def sheets(data: Path, corpus: str, out: Path, lines: int, outputs: int, more: bool) -> None:
    """Write sheets of what has no labels yet in CORPUS into OUT."""
    everything = read_corpus(corpus, data)
    labelled = [own for path in STORED.glob(f"{corpus}.*") for own in read_labels(path)]
    if more:
        asked = draw_more(everything, labelled, outputs)
    else:
        numbers = {own.number for own in labelled}
        done = {line.source for line in everything if line.number in numbers}
        asked = draw(everything, done | reserved_sources(data, corpus[:2]), lines, outputs)
    name = f"{corpus}.{'more' if more else ''}"
    first = len(list(STORED.glob(f"{name}[0-9]*"))) + 1
    for at, (text, own) in enumerate(lay_out(everything, asked), first):
        (out / f"{name}{at:02}.sheet").write_text(text, encoding="utf-8")
        key = {line.number: systems for line, systems in own}
        (out / f"{name}{at:02}.key").write_text(json.dumps(key))
    click.echo(f"{corpus}: {len(asked)} lines on sheets {first} to {at}")


@main.command()
@click.argument("data", type=_FOLDER)
@click.argument("answers", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def store(data: Path, answers: Path) -> None:
    """Check and store ANSWERS: NAME.answers beside NAME.sheet, or NAME.second for a second look."""
    lines = {line.number: line for line in read_corpus(answers.name.split(".")[0], data)}
    key = json.loads(answers.with_suffix(".key").read_text())
    asked = [(lines[int(number)], tuple(systems)) for number, systems in key.items()]
    try:
        labelled = read_answers(answers.read_text(encoding="utf-8"), asked)
    except ValueError as error:
        raise click.ClickException(f"Nothing was stored.\n{error}") from None
    folder = STORED / "second" if answers.suffix == ".second" else STORED
    write_labels(folder / f"{answers.stem}.jsonl", labelled)
    click.echo(f"Stored {len(labelled)} lines, {sum(len(own.sites) for own in labelled)} sites.")


main()
