"""Parsing and encoding the labelled lines, once: each file of labels is kept in a cache folder."""

import hashlib
import logging
from functools import cache, partial
from pathlib import Path

from nsmt_assets.subjects.judge.vectors import Vectors, word_vectors
from training.caching import made_in, make_once
from training.judge.examples import Example, examples
from training.labels.corpora import read_corpus
from training.labels.lines import Part
from training.labels.store import read_labels

Prepared = tuple[list[Example], Vectors]
_corpus = cache(read_corpus)
_log = logging.getLogger(__name__)


def _place(labels: Path, folder: Path) -> Path:
    return folder / f"{labels.stem}-{hashlib.sha256(labels.read_bytes()).hexdigest()[:8]}.pickle"


def _examples(labels: Path, data: Path, detector: Path) -> Prepared:
    corpus = labels.name.split(".")[0]
    lines = _corpus(corpus, data)
    unread = {line.number for line in lines if line.part is Part.TEST}
    labelled = [own for own in read_labels(labels) if own.number not in unread]
    found = examples(corpus, lines, labelled, detector)
    vectors = word_vectors(text for example in found for text in example.texts)
    _log.info("%s: %d words", labels.name, sum(map(len, vectors.values())))
    return found, vectors


def prepare(labels: Path, data: Path, detector: Path, folder: Path) -> None:
    """Unless it is done, or another process is at it. Empty the folder if the inputs change."""
    make_once(_place(labels, folder), partial(_examples, labels, data, detector))


def prepared(folder: Path, part: Part) -> Prepared:
    """The examples of one part, each with just the candidates that the judge would be asked."""
    found, vectors = list[Example](), Vectors()
    for own, more in made_in(folder).values():
        found += [example.as_asked() for example in own if example.part is part]
        vectors |= more
    return [example for example in found if example.is_site], vectors
