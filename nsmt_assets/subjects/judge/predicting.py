"""Running the judge's networks, and averaging what they find.

training/judge/network.py defines them. Each graph here is one of its methods, for one text.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nsmt_assets import hardware
from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.parsing.graphs import Arrays, Graph, fields_of
from nsmt_assets.parsing.weight_files import read_weights
from nsmt_assets.subjects.judge import batch
from nsmt_assets.subjects.judge.answers import Answer, Belief, Question, Reading
from nsmt_assets.subjects.judge.scene import English
from nsmt_assets.subjects.judge.vectors import Vectors

FORMAT = 1
"""Of the file of weights."""
_DETECTOR_IN_SITE, _DETECTOR_IN_WHO = 0.3, 0.4
"""Its shares in whether a clause is a site, and in who is meant. Chosen on the `dev` labels."""
_LEAST_PROBABILITY = 0.001


class Network(NamedTuple):
    sites: Graph
    parse: Graph
    read: Graph
    with_references: Graph


def load_networks(path: Path) -> list[Network]:
    stamp, arrays = read_weights(path, "judge", FORMAT, ENCODER)

    def network(number: int) -> Network:
        own = {name.removeprefix(f"{number}."): array for name, array in arrays.items()}
        return Network(*(Graph(f"judge_{name}", own) for name in Network._fields))

    return hardware.in_threads(network, range(stamp["count"]))


def log_odds(probabilities: ArrayLike) -> np.ndarray:
    """Give the log odds of each probability. Those of 0 and 1 are kept finite."""
    bounded = np.clip(probabilities, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    return np.log(bounded / (1 - bounded))


def _with_detector(
    odds: np.ndarray, probabilities: Sequence[tuple[float, ...]], share: float
) -> np.ndarray:
    """The network's log odds, averaged with the detector's where it has any. Both learnt from the
    same labels, so the network could not learn how far to trust the detector on new text."""
    mixed, rows = odds.copy(), [at for at, own in enumerate(probabilities) if own]
    if rows:
        mixed[rows] += share * (log_odds([probabilities[at] for at in rows]) - odds[rows])
    return mixed


class _Reader:
    """One network that has read a scene, and is ready for translations of it."""

    def __init__(self, network: Network, scene: Arrays, detected: list[tuple[float, ...]]) -> None:
        found = network.sites(batch=scene)
        self._network, self._source, self._reference = network, found["source"], found["source"]
        who = _with_detector(found["sites"]["who"], [own[1:] for own in detected], _DETECTOR_IN_WHO)
        self._sites: Arrays = {**found["sites"], "who": who}
        self._detected = detected

    def read(self, translation: Arrays, is_reference: bool = False) -> Arrays:
        """The log probabilities of the outcomes, of the predicates and of their subjects.

        A reference sharpens the sites for the translations that follow it.
        """
        english = self._network.parse(batch=translation)["parsed"]
        known = {"sites": self._sites, "source": self._source, "english": english}
        readings = self._network.read(**known, references=self._reference)["readings"]
        if is_reference:
            self._sites = self._network.with_references(**known, readings=readings)["helped"]
            self._reference = {name.removeprefix("words."): own for name, own in english.items()}
        return {**readings, "subjects": english["subjects"][0]}

    def beliefs(self) -> np.ndarray:
        """[candidates, 1 + persons]: that each is a site, and who may be meant."""
        detected = [own[:1] for own in self._detected]
        is_site = _with_detector(self._sites["is_site"][:, None], detected, _DETECTOR_IN_SITE)
        return 1 / (1 + np.exp(-np.hstack([is_site, self._sites["who"]], dtype=float)))


def _readings(members: Sequence[Arrays]) -> list[Reading]:
    outcomes, predicates, subjects = (
        np.exp([own[name] for own in members], dtype=float).mean(0)
        for name in ("totals", "predicates", "subjects")
    )
    return [
        Reading(tuple(own), verb, None if subject == verb else subject, sureness)
        for own, verb, subject, sureness in zip(
            outcomes.round(4).tolist(),
            predicates.argmax(-1).tolist(),
            subjects[predicates.argmax(-1)].argmax(-1).tolist(),
            predicates.max(-1).round(4).tolist(),
            strict=True,
        )
    ]


def _answers(
    networks: Sequence[Network], vectors: Vectors, questions: Sequence[Question]
) -> list[Answer]:
    """The questions differ only in their outputs."""
    scene, reference = questions[0].scene, questions[0].reference
    given = fields_of(batch.sources([scene], vectors))
    detected = [candidate.detected for candidate in scene.candidates]
    readers = [_Reader(network, given, detected) for network in networks]

    def read(text: English | None, is_reference: bool = False) -> list[Reading]:
        if text is None:
            return []
        translation = fields_of(batch.translations([text], vectors))
        return _readings([reader.read(translation, is_reference) for reader in readers])

    in_reference = iter(read(reference, is_reference=True))
    believed = np.mean([reader.beliefs() for reader in readers], 0).round(4).tolist()
    beliefs = [Belief(row[0], tuple(row[1:]), next(in_reference, None)) for row in believed]
    return [Answer(beliefs, read(question.output)) for question in questions]


def predict(
    questions: Sequence[Question], networks: Sequence[Network], vectors: Vectors
) -> list[Answer]:
    """Each text is read alone, so each answer depends on its own question alone."""
    groups: dict[object, list[Question]] = {}
    for question in questions:
        groups.setdefault(question.setting, []).append(question)
    found = hardware.in_threads(partial(_answers, networks, vectors), list(groups.values()))
    answers = dict(zip(groups, map(iter, found), strict=True))
    return [next(answers[question.setting]) for question in questions]
