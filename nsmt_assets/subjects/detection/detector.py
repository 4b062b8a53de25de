"""What a detector does, and which one a language has."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.detection.learned import LANGUAGES, LearnedDetector
from nsmt_assets.subjects.languages.registry import rules_for

Documents = Sequence[str | None]
"""Each sentence's document. A document's sentences stand together, in order."""


class Detector(Protocol):
    @property
    def identity(self) -> str:
        """Changes whenever what it finds does. It loads and fetches nothing."""

    def load(self) -> None:
        """Load now what `clauses` would."""

    def clauses(self, sentences: Sequence[Sentence]) -> list[list[Clause]]:
        """Each sentence's finite clauses, in order."""


@dataclass(frozen=True)
class RuleDetector:
    """Believes the parser's tree. For languages that the learned detector does not know."""

    language: str
    identity = "rules-3"

    def load(self) -> None:
        """It has no model."""

    def clauses(self, sentences: Sequence[Sentence]) -> list[list[Clause]]:
        return list(map(rules_for(self.language).clauses, sentences))


def detector_for(language: str) -> Detector:
    return LearnedDetector(language) if language in LANGUAGES else RuleDetector(language)


def stretches(documents: Documents, size: int) -> list[slice]:
    """Of about that many sentences, with no document cut."""
    starts = [0] if documents else []
    for row in range(1, len(documents)):
        if row - starts[-1] >= size and (
            documents[row] is None or documents[row] != documents[row - 1]
        ):
            starts.append(row)
    return list(map(slice, starts, [*starts[1:], len(documents)]))
