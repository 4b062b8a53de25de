"""Whether a noun or a name, in any language, stands for a man, a woman or a thing."""

import csv
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from nsmt_assets.line_cache import cached
from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.parsing.engines import precision
from nsmt_assets.parsing.pretrained import WIDTH
from nsmt_assets.parsing.probes import WEIGHTS, identity, probe

_SURELY_GENDERED = 0.55


class Noun(NamedTuple):
    is_person: bool
    gender: str | None
    """he or she, where that is plain."""


_KINDS = {
    "man": Noun(True, "he"),
    "woman": Noun(True, "she"),
    "person": Noun(True, None),
    "thing": Noun(False, None),
}


@cache
def labelled_nouns() -> dict[tuple[str, str], Noun]:
    """The words that the probe learnt from, by language and spelling."""
    with WEIGHTS.with_name("nouns.tsv").open(encoding="utf-8", newline="") as file:
        return {
            (row["language"], word): _KINDS[row["kind"]]
            for row in csv.DictReader(file, delimiter="\t")
            for word in row["words"].split()
        }


def noun_states(words: Sequence[str]) -> np.ndarray:
    """[words, width]: the mean state of each word, read alone."""
    means = [own.states.sum(0) / max(len(own.states), 1) for own in ENCODER.read(words)]
    return np.reshape(means, (-1, WIDTH))


def noun_of(scores: Sequence[float]) -> Noun:
    """From the probe's scores: towards a person, and towards a woman."""
    person, woman = scores
    is_gendered = person > 0 and abs(woman) >= _SURELY_GENDERED
    return Noun(bool(person > 0), ("she" if woman > 0 else "he") if is_gendered else None)


def nouns(words: Sequence[str], language: str) -> dict[str, Noun]:
    """A word that was labelled keeps its label, and the probe guesses the others'."""
    known = labelled_nouns()
    found = {word: known[language, word] for word in words if (language, word) in known}
    if others := [word for word in words if word not in found]:
        model = f"nouns {identity()} {precision()}"
        scores = cached(model, others, lambda new: probe("noun", noun_states(new)).tolist())
        found.update(zip(others, map(noun_of, scores), strict=True))
    return found
