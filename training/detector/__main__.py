"""Train the learned detector. data/detector/README.md shows the steps."""

import random
from collections.abc import Sequence
from pathlib import Path

import click
import torch

from nsmt_assets.subjects.detection.learned import WEIGHTS
from nsmt_assets.subjects.languages.registry import rules_for
from training.detector import preparing
from training.detector.fitting import Batch, batches, fit
from training.detector.instances import Instance
from training.detector.mixture import MIXTURE
from training.detector.network import Network, Shape
from training.detector.weights import load_trainable, save_weights
from training.process import set_up_process

_FOLDER = click.Path(file_okay=False, path_type=Path)
_SEED = 1
_SHARES_REPLAYED = {True: 0.6, False: 0.15}
"""By whether the source is people's labels of dropped subjects."""


@click.group()
def main() -> None:
    """Each command goes on from where it was stopped."""
    set_up_process()


@main.command()
@click.argument("data", type=_FOLDER)
@click.argument("work", type=_FOLDER)
def prepare(data: Path, work: Path) -> None:
    """Parse and encode DATA into WORK. It uses one core, so run several at once."""
    if lacking := [name for own in MIXTURE.values() for name in own if not any(data.glob(name))]:
        raise click.ClickException(f"{data} lacks {', '.join(lacking)}.")
    work.mkdir(parents=True, exist_ok=True)
    preparing.prepare(data, work)


@main.command()
@click.argument("work", type=_FOLDER)
def pretrain(work: Path) -> None:
    """Train on the public data in WORK, on two cores, and write WORK/public.safetensors."""
    public = [one for _, one in preparing.prepared(work) if not one.marks_sites]
    torch.manual_seed(_SEED)
    network = Network(Shape())
    fit(network, batches(public, random.Random(_SEED)), work / "public.pt")
    save_weights(network, work / "public.safetensors")


def _ordered(found: Sequence[tuple[str, Instance]], passes: int, share: float) -> list[Batch]:
    """Sites that no verb's ending shows are seen in each pass, and the others once. So are
    people's labels of dropped subjects, and some other public data, lest they be forgotten."""
    draw, once, repeated = random.Random(_SEED), list[Instance](), list[Instance]()
    for source, one in draw.sample(found, len(found)):
        wanted = share if one.marks_sites else _SHARES_REPLAYED[source.startswith("zeros")]
        if draw.random() < wanted:
            is_hard = one.marks_sites and not rules_for(source[:2]).verbs_agree
            (repeated if is_hard else once).append(one)
    return [b for at in range(passes) for b in batches([*once[at::passes], *repeated], draw)]


@main.command()
@click.argument("work", type=_FOLDER)
@click.option("--passes", default=3, help="Over our labels of Chinese, Japanese and Korean.")
@click.option("--share", default=1.0, help="Of our labelled lines, for a learning curve.")
@click.option("--out", type=click.Path(path_type=Path), default=WEIGHTS)
def train(work: Path, passes: int, share: float, out: Path) -> None:
    """Go on from the pretrained weights in WORK with our labels, on two cores."""
    ordered = _ordered(preparing.prepared(work), passes, share)
    torch.manual_seed(_SEED)
    network = load_trainable(work / "public.safetensors")
    fit(network, ordered, work / f"passes{passes}-share{share}.pt")
    save_weights(network, out)


if __name__ == "__main__":
    main()
