"""What the judge's network is asked, and what it answers."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from nsmt_assets.subjects.judge.scene import English, Scene, Text


class Outcome(IntEnum):
    """What a translation does at a site. training/labels/README.md defines each."""

    RESTORED = 0
    PARAPHRASED = 1
    WRONG = 2
    NO_SUBJECT = 3
    COMMAND = 4
    OMITTED = 5


@dataclass(frozen=True)
class Question:
    """A scene with at least one candidate, and translations that each have a word."""

    scene: Scene
    reference: English | None = None
    output: English | None = None

    @property
    def texts(self) -> list[Text]:
        earlier = (own.text for own in self.scene.earlier)
        return [self.scene.source, *earlier, *filter(None, [self.reference, self.output])]

    @property
    def setting(self) -> tuple[bytes, bytes | None]:
        """Stands for all but the output."""
        return self.scene.digest, self.reference.digest if self.reference else None


class Reading(NamedTuple):
    """One translation at one candidate."""

    outcomes: tuple[float, ...]
    """The probability of each `Outcome`, if the candidate is a site."""
    predicate: int
    """The word that most likely renders the predicate."""
    subject: int | None
    """That word's subject."""
    sureness: float
    """The probability that it is that word."""

    @property
    def fault(self) -> float:
        return sum(self.outcomes[Outcome.WRONG :])


class Belief(NamedTuple):
    """What is believed of a candidate before any output is seen."""

    is_site: float
    who: tuple[float, ...]
    """For each of `PERSONS`, the probability that it may be meant."""
    reference: Reading | None


class Answer(NamedTuple):
    beliefs: list[Belief]
    readings: list[Reading]
    """The output at each candidate. Empty if there is no output."""
