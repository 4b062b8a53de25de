"""What a matcher does: it finds the English clause that translates each clause of a source."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from nsmt_assets.subjects.matching.passage import Passage


@dataclass(frozen=True)
class Request:
    source: Passage
    english: Passage
    reference: Passage | None = None
    """A translation that is already paired with the source, and so helps."""
    links: Sequence[int | None] = ()
    """For each clause of the source, the reference's clause."""
    is_reference: bool = False
    """Whether `english` is a person's translation, and so need not be recognised as one."""


@dataclass(frozen=True)
class Match:
    """What became of one clause of the source."""

    clause: int | None = None
    """The English clause that translates it, or that holds the words which do."""
    merged: bool = False
    """Whether it is said, but not as a clause: "after confirmation" for "once we confirm"."""
    as_full_as_reference: bool = True
    """For one that is not found: whether the English says as much of it as the reference does."""


@dataclass(frozen=True)
class Matching:
    matches: Sequence[Match]
    translates: bool
    """Whether the English can be recognised as a translation of the sentence at all."""
    looks_whole: bool = False
    """Whether it is so long, and so like its source, that a clause which is not found was more
    likely reworded than left out."""


class Matcher(Protocol):
    @property
    def identity(self) -> str:
        """Changes whenever what it finds does. It loads and fetches nothing."""

    def match(self, requests: Sequence[Request]) -> list[Matching]:
        """Each answer depends on its own request alone."""
