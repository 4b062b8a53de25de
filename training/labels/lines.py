"""A line with its translations, and the labels that it is given."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum

Span = tuple[int, int]
SUBJECTS = ("I", "we", "you", "he", "she", "it", "they")


class Part(StrEnum):
    """Models learn from `train` and are chosen on `dev`. Nobody reads `test`."""

    TRAIN = "train"
    DEV = "dev"
    TEST = "test"


class Letter(StrEnum):
    """What one translation does at one site. README.md defines each."""

    RESTORED = "R"
    PARAPHRASED = "P"
    WRONG = "W"
    NO_SUBJECT = "M"
    COMMAND = "C"
    OMITTED = "O"

    @property
    def coarse(self) -> str:
        """R, W or M: restored, wrong or missing."""
        return {"P": "R", "C": "M", "O": "M"}.get(self.value, self.value)


@dataclass(frozen=True, kw_only=True)
class Line:
    """One line of a corpus. `number` is its place there, from 1, and never changes."""

    number: int
    document: str
    source: str
    reference: str
    outputs: dict[str, str]
    speaker: str = ""

    @property
    def part(self) -> Part:
        """Whole documents are held out, and the same ones in each language of a parallel set."""
        if self.document.startswith("test-"):
            return Part.TEST
        draw = int(hashlib.sha256(self.document.encode()).hexdigest(), 16) % 100
        return Part.TEST if draw < 14 else Part.DEV if draw < 20 else Part.TRAIN


@dataclass(frozen=True, kw_only=True)
class Rendering:
    """A translation's letter at a site, and where its subject and its predicate stand."""

    letter: Letter
    subject: Span | None = None
    predicate: Span | None = None


@dataclass(frozen=True, kw_only=True)
class LabelledSite:
    """`renderings` has the reference's first, and then one for each of the line's `systems`."""

    span: Span
    who: tuple[str, ...]
    renderings: tuple[Rendering, ...]


@dataclass(frozen=True, kw_only=True)
class Labels:
    """All the sites of a line. It holds offsets and no text."""

    number: int
    systems: tuple[str, ...]
    sites: tuple[LabelledSite, ...]
