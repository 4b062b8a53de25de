"""Loading a spaCy pipeline, without the parts that parsing does not need."""

import sys
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import entry_points
from itertools import chain
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from nsmt_assets import locations
from nsmt_assets.errors import NsmtError
from nsmt_assets.files import written_aside
from nsmt_assets.hardware import loaded_once
from nsmt_assets.parsing import pipelines

_UNUSED = ["ner", "senter"]

_spares_torch = False


def spare_torch() -> None:
    """Keep spaCy from importing torch, which takes two seconds and serves no default pipeline.

    That lasts as long as the process, so it is only for one of ours that loads no other pipeline.
    """
    global _spares_torch
    _spares_torch = True


def _spacy() -> Any:
    # spaCy loads every installed plugin, and one of those may need torch.
    hides = _spares_torch and "torch" not in sys.modules and not _has_plugins()
    if hides:
        sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        import spacy
    finally:
        if hides:
            del sys.modules["torch"]
    return spacy


@cache
def _has_plugins() -> bool:
    return bool(entry_points(group="spacy_factories"))


def load_pipeline(name: str) -> Any:
    """Load it once, or again if it is a folder that has changed."""
    return _loaded(name, *(path.stat().st_mtime_ns for path in pipelines.own_files(name).values()))


@loaded_once
def _loaded(name: str, *stamps: int) -> Any:
    return read_pipeline(name)


def read_pipeline(name: str) -> Any:
    """Load it anew.

    Most of the time would go on half a million words: their spellings, of which parsing needs only
    the lemmatiser's endings, and the dictionary of their vectors. So the first loading of a default
    pipeline leaves a short form of both in the cache folder, which later ones read.
    """
    located, noted = pipelines.locate(name), {}
    note = locations.cache() / "parsers" / f"{pipelines.identity(name)}.words.npz"
    if pipelines.is_default(name):
        with suppress(OSError, ValueError, EOFError, BadZipFile), np.load(note) as file:
            noted = dict(file)
    try:
        excluded = [*_UNUSED, "strings", "vectors"] if noted else _UNUSED
        pipeline = _spacy().load(located, exclude=excluded)
        if noted:
            _add_words(pipeline, **noted)
    except (OSError, ImportError, ValueError) as error:
        raise NsmtError(f"The spaCy pipeline {name} does not load: {error}") from None
    if "parser" not in pipeline.pipe_names:
        raise NsmtError(f"The spaCy pipeline {name} has no dependency parser. Name another.")
    if pipelines.is_default(name) and not noted:
        with suppress(OSError):
            _note_words(pipeline, note)
    return pipeline


class _Rows(Mapping[int, int]):
    """Each word's row among the vectors, found by searching the words' sorted hashes."""

    def __init__(self, hashes: np.ndarray, rows: np.ndarray) -> None:
        self._hashes, self._rows = hashes.data, rows.data

    def __getitem__(self, key: int) -> int:
        at = bisect_left(self._hashes, key)
        if at == len(self) or self._hashes[at] != key:
            raise KeyError(key)
        return self._rows[at]

    def __iter__(self) -> Iterator[int]:
        return iter(self._hashes)

    def __len__(self) -> int:
        return len(self._hashes)


def _note_words(pipeline: Any, note: Path) -> None:
    trees = (part.label_data["trees"] for _, part in pipeline.pipeline if hasattr(part, "trees"))
    endings = {own for tree in chain(*trees) for own in tree.values() if isinstance(own, str)}
    rows = pipeline.vocab.vectors.key2row
    hashes = sorted(rows)
    with written_aside(note) as aside, aside.open("wb") as file:
        np.savez(
            file,
            endings=np.array(sorted(endings), str),
            hashes=np.array(hashes, np.uint64),
            rows=np.array([rows[own] for own in hashes], np.int32),
        )


def _add_words(pipeline: Any, endings: np.ndarray, hashes: np.ndarray, rows: np.ndarray) -> None:
    vocabulary = pipeline.vocab
    for string in chain(endings.tolist(), *pipeline.pipe_labels.values()):
        vocabulary.strings.add(string)
    vocabulary.vectors.from_disk(pipeline.path / "vocab", exclude=["strings", "key2row"])
    vocabulary.vectors.key2row = _Rows(hashes, rows)
