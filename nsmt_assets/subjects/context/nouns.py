"""Whether a noun or a name, in any language, stands for a man, a woman or a thing.

The encoder puts translations side by side, so a ridge regression that is fitted to the English
words below carries over to the other languages.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from nsmt_assets.parsing.encoder import ENCODER

_MEN = """man boy father brother son husband uncle grandfather king nephew gentleman boyfriend
    Mr prince actor waiter John Peter David Carlos Marco Ahmed Ivan Paul Hans Tom Luis Giovanni
    Kenji Nikos Mikko Pierre Ali George Robert Takashi Minho Pedro"""
_WOMEN = """woman girl mother sister daughter wife aunt grandmother queen niece lady girlfriend
    Mrs princess actress waitress Mary Anna Susan Carmen Giulia Fatima Olga Emma Helga Laura Lucia
    Francesca Yuko Sofia Liisa Marie Aisha Elizabeth Sarah Hanako Mina Isabel"""
_PEOPLE = """teacher doctor friend student neighbour boss customer driver minister president child
    colleague writer singer lawyer engineer professor player officer manager patient owner author
    baby guest farmer pilot seller scientist nurse cook judge worker director person leader coach
    Smith Garcia Tanaka Kim Wang Rossi Virtanen Müller Zhang Suzuki Lee Obama"""
_THINGS = """car house book phone table city water bank letter report problem idea day year time
    morning money food film train bus school hospital office computer door tree river law plan
    price order product screen work job music weather room dress bag key meeting question game road
    country government company team party committee university shop dog cat medicine love family
    wedding birthday kitchen hair hand battery gift station language research name age war church
    Madrid London Tokyo China Italy Finland Athens Seoul Paris Europe Shanghai Google Toyota Amazon
    Monday April Christmas English Parliament Rome Osaka Texas Samsung restaurant engine printer"""
_LAYER, _RIDGE = 12, 0.5
_SURELY_GENDERED = 0.55


class Noun(NamedTuple):
    is_person: bool
    gender: str | None
    """he or she, where that is plain."""


def _vectors(words: Sequence[str]) -> np.ndarray:
    summed = np.stack([read.states[0].sum(axis=0) for read in ENCODER.read(words, [_LAYER])])
    lengths = np.maximum(np.linalg.norm(summed, axis=1, keepdims=True), 1e-9)
    return np.column_stack([summed / lengths, np.ones(len(words))])


@cache
def _weights() -> np.ndarray:
    """(width + 1, 2): towards a person, and towards a woman."""
    groups = {_MEN: (1, -1), _WOMEN: (1, 1), _PEOPLE: (1, 0), _THINGS: (-1, 0)}
    known = {word: target for text, target in groups.items() for word in text.split()}
    vectors = _vectors(list(known))
    kernel = vectors @ vectors.T + _RIDGE * np.eye(len(known))
    return vectors.T @ np.linalg.solve(kernel, np.array(list(known.values()), float))


def nouns(words: Sequence[str]) -> dict[str, Noun]:
    if not words:
        return {}
    return {
        word: Noun(
            bool(person > 0.1), None if abs(she) < _SURELY_GENDERED else "she" if she > 0 else "he"
        )
        for word, (person, she) in zip(words, _vectors(words) @ _weights(), strict=True)
    }
