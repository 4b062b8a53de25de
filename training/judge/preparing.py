"""Parsing and encoding the labelled lines, once: each file of labels is kept in a cache folder."""

import hashlib
import logging
import pickle
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from nsmt_assets.files import written_aside
from nsmt_assets.subjects.judge.vectors import Vectors, word_vectors
from training.judge.examples import Example, examples
from training.labels.corpora import read_corpus
from training.labels.lines import Part
from training.labels.store import read_labels

Prepared = tuple[list[Example], Vectors]
_corpus = cache(read_corpus)
_log = logging.getLogger(__name__)


def _place(labels: Path, folder: Path) -> Path:
    return folder / f"{labels.stem}-{hashlib.sha256(labels.read_bytes()).hexdigest()[:8]}.pickle"


def prepare(labels: Path, data: Path, folder: Path) -> None:
    """Unless it is done, or another process is at it. Empty the folder if the inputs change."""
    place, corpus = _place(labels, folder), labels.name.split(".")[0]
    try:
        with FileLock(place.with_suffix(".lock"), timeout=0):
            if not place.exists():
                lines = _corpus(corpus, data)
                unread = {line.number for line in lines if line.part is Part.TEST}
                labelled = [own for own in read_labels(labels) if own.number not in unread]
                found = examples(corpus, lines, labelled)
                vectors = word_vectors(text for example in found for text in example.texts)
                with written_aside(place) as aside:
                    aside.write_bytes(pickle.dumps((found, vectors)))
                _log.info("%s: %d words", labels.name, sum(map(len, vectors.values())))
    except Timeout:
        _log.info("%s is being prepared by another process", labels.name)


def prepared(folder: Path, part: Part) -> Prepared:
    """The examples of one part, each with just the candidates that the judge would be asked."""
    found, vectors = list[Example](), Vectors()
    for path in sorted(folder.glob("*.pickle")):
        own, more = pickle.loads(path.read_bytes())
        found += [example.as_asked() for example in own if example.part is part]
        vectors |= more
    return [example for example in found if example.is_site], vectors
