"""Fit the probes, and measure them. data/probes/README.md shows the steps."""

from pathlib import Path

import click
import numpy as np

from nsmt_assets.parsing import probes
from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.parsing.weight_files import write_weights
from nsmt_assets.subjects.context.nouns import labelled_nouns, noun_states
from nsmt_assets.subjects.judge.vectors import key_of
from training.judge.preparing import prepared
from training.labels.lines import Part
from training.probes.meaning import fit_meaning, retrieved
from training.probes.nouns import cross_validated, fit_nouns


def _pairs(work: Path, part: Part) -> tuple[np.ndarray, np.ndarray]:
    """The mean vectors of sources, and of their references. No reference is there twice."""
    examples, vectors = prepared(work, part)
    texts = {own.translations[0].text: own.scene.source for own in examples}
    sources, references = (
        np.array([vectors[key_of(text)].mean(0, dtype=float) for text in side])
        for side in (texts.values(), texts)
    )
    return sources, references


@click.command()
@click.argument("work", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(work: Path) -> None:
    """WORK is a folder that `python -m training.judge prepare` has filled."""
    meaning, held_out = fit_meaning(*_pairs(work, Part.TRAIN)), _pairs(work, Part.DEV)
    share = retrieved(meaning, *held_out)
    click.echo(f"Of {len(held_out[0]):,} dev lines, {share:.0%} are nearest to their reference.")

    nouns = list(labelled_nouns().values())
    states = noun_states([word for _, word in labelled_nouns()])
    pairs = list(zip(nouns, cross_validated(states, nouns), strict=True))
    right = sum(own.is_person == found.is_person for own, found in pairs)
    gendered = [own.gender == found.gender for own, found in pairs if found.gender]
    click.echo(
        f"Of {len(nouns):,} nouns, {right / len(nouns):.0%} are rightly a person or a thing. "
        f"{len(gendered):,} get a gender, {np.mean(gendered):.0%} of them rightly."
    )
    matrices = {"meaning": meaning, "noun": fit_nouns(states, nouns)}
    write_weights(probes.WEIGHTS, matrices, probes.FORMAT, ENCODER)


if __name__ == "__main__":
    main()
