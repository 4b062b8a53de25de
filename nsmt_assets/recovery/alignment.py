"""Word alignment by Thot's fast_align (Dyer et al. 2013), in both directions."""

import os
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from nsmt_assets.errors import NsmtError
from nsmt_assets.progress import Report

Pair = tuple[str, str]
"""Each side's tokens, separated by spaces."""

_ROUNDS, _PAIRS_AT_ONCE = 5, 5000
_DIRECTIONS = ("forward", "backward")


def _models() -> list[Any]:
    if not find_spec("thot"):
        raise NsmtError(
            "Word alignment needs sil-thot, which has no wheel for Linux on Arm. Build it with "
            "`pip install '.[thot]'`, which needs CMake and g++, or run this step on x86."
        )
    from thot.alignment import FastAlignModel

    return [FastAlignModel() for _ in _DIRECTIONS]


def _words(tokens: str) -> list[str]:
    return tokens.lower().split()


def train(pairs: Iterable[Pair], folder: Path, report: Report) -> None:
    models = _models()
    for foreign, english in pairs:
        models[0].add_sentence_pair(_words(foreign), _words(english))
        models[1].add_sentence_pair(_words(english), _words(foreign))
    for name, model in zip(_DIRECTIONS, models, strict=True):
        report(f"aligning {name}")
        model.start_training()
        for _ in range(_ROUNDS):
            model.train()
        model.end_training()
        if not model.print(os.fspath(folder / name)):
            raise NsmtError(f"The alignment model could not be written to {folder}.")


def align(pairs: Sequence[Pair], folder: Path) -> Iterator[str]:
    """For each pair, the links that both directions agree on, as "0-1 2-0": foreign first."""
    models = _models()
    for name, model in zip(_DIRECTIONS, models, strict=True):
        if not model.load(os.fspath(folder / name)):
            raise NsmtError(f"The alignment model in {folder} is damaged. Delete its folder.")
    for at in range(0, len(pairs), _PAIRS_AT_ONCE):
        foreign, english = (
            [_words(p[side]) for p in pairs[at : at + _PAIRS_AT_ONCE]] for side in (0, 1)
        )
        for (_, forward), (_, backward) in zip(
            models[0].get_best_alignments(foreign, english),
            models[1].get_best_alignments(english, foreign),
            strict=True,
        ):
            agreed = np.argwhere(forward.to_numpy() & backward.to_numpy().T)
            yield " ".join(f"{i}-{j}" for i, j in agreed.tolist())


def links_of(stored: str) -> list[tuple[int, int]]:
    return [(int(i), int(j)) for i, _, j in (link.partition("-") for link in stored.split())]
