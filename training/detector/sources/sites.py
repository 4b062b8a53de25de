"""This project's own labels, which mark the sites of a line and say nothing of its other verbs."""

from collections.abc import Iterator
from pathlib import Path

from nsmt_assets.text.markup import without_markup
from training.detector.examples import ANYTHING, Example, Mark
from training.labels.corpora import read_corpus
from training.labels.lines import Part
from training.labels.store import STORED, read_labels


def read_sites(corpus: str, data: Path, part: Part = Part.TRAIN) -> Iterator[Example]:
    """One example for each labelled line in that part of the corpus."""
    lines = {line.number: line for line in read_corpus(corpus, data)}
    for path in sorted(STORED.glob(f"{corpus}.[0-9]*")):
        for labels in read_labels(path):
            if (line := lines[labels.number]).part is part:
                marks = [Mark(site.span, ANYTHING, who=site.who) for site in labels.sites]
                yield Example(without_markup(line.source, corpus[:2]), marks)
