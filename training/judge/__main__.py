"""Train the judge. data/judge/README.md shows the steps."""

import random
from pathlib import Path

import click

from nsmt_assets.subjects.judge.learned import WEIGHTS
from training.judge import preparing
from training.judge.fitting import Recipe, fit
from training.judge.network import Shape
from training.judge.variants import with_variants
from training.judge.weights import load_networks, save_networks
from training.labels.lines import Part
from training.labels.store import STORED
from training.process import set_up_process

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.group()
def main() -> None:
    """Each command uses one core, and goes on from where it was stopped. Run several at once."""
    set_up_process()


@main.command()
@click.argument("data", type=_FOLDER)
@click.argument("detector", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("work", type=_FOLDER)
def prepare(data: Path, detector: Path, work: Path) -> None:
    """Parse and encode the labelled lines of DATA into WORK.

    DETECTOR is the detector's `public.safetensors`, which has not learnt from those lines.
    """
    work.mkdir(parents=True, exist_ok=True)
    for labels in sorted(STORED.glob("*.jsonl")):
        preparing.prepare(labels, data, detector, work)


@main.command()
@click.argument("work", type=_FOLDER)
@click.option("--seed", default=Recipe.seed)
@click.option("--epochs", default=Recipe.epochs)
@click.option("--dropout", default=Shape.dropout)
@click.option("--share", default=1.0, help="Of the labelled lines, for a learning curve.")
def train(work: Path, seed: int, epochs: int, dropout: float, share: float) -> None:
    """Train one network, and write it into WORK."""
    examples, vectors = preparing.prepared(work, Part.TRAIN)
    examples = random.Random(1).sample(examples, round(share * len(examples)))
    examples = list(with_variants(examples, vectors))
    name = f"seed{seed}-epochs{epochs}-dropout{dropout}-share{share}"
    recipe = Recipe(seed=seed, epochs=epochs, shape=Shape(dropout=dropout))
    network = fit(examples, vectors, recipe, work / f"{name}.pt")
    save_networks([network], work / f"{name}.safetensors")
    click.echo(work / f"{name}.safetensors")


@main.command()
@click.argument("networks", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def ship(networks: tuple[Path, ...]) -> None:
    """Make NETWORKS the judge, which averages their answers."""
    save_networks([own for path in networks for own in load_networks(path)], WEIGHTS)


main()
