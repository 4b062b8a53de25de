"""An English clause and its subject, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass
class Subject:
    label: str
    """I, we, you, he, she, it, they, he/she, noun, nouns, there, relative or clause."""
    text: str
    start: int
    end: int
    names: list[str]
    """The lemmas of a noun phrase's nouns."""
    may_be_conjunction: bool = False
    """As the "that" of "he said that will come" is."""


@dataclass
class EnglishClause:
    lemma: str
    verb: str
    helpers: list[str]
    words: list[str]
    """The lemmas of what the clause says, but for its subject."""
    type: str
    link: str | None
    position: float
    negated: bool
    finite: bool
    subject: Subject | None
    source_of_subject: str
    """own, coordination, control or none."""
    imperative: bool
    passive: bool
    extraposed: bool
    """Whether an empty "it" stands in for a later clause: "it is vital to act"."""
    agent: str | None
    participants: list[str]
    """The labels of its possessives and object pronouns."""
    objects: list[str]
    """The label of each object; "noun" for one that is no personal pronoun."""
    head: int
    """Its predicate's place among the sentence's words."""
    places: list[int]
    """The places of all its words, its subject's too."""
    subject_places: list[int]
    controller: int | None = None
    """For the "go" of "I have to go", the index of the clause whose subject it takes."""
    other_subjects: list[Subject] = field(default_factory=list)
    """Those of the other clauses that it could as well be joined to, if it shares a subject."""

    @property
    def own_subject(self) -> Subject | None:
        return self.subject if self.finite and self.source_of_subject == "own" else None

    @property
    def label(self) -> str | None:
        return self.subject.label if self.subject else None


def move_subjects(clauses: Sequence[EnglishClause], by: int) -> None:
    """Count their subjects' offsets in a line, in which their sentence starts that far in."""
    # Clauses that share a subject hold the same object.
    subjects = {
        id(s): s for clause in clauses for s in (clause.subject, *clause.other_subjects) if s
    }
    for subject in subjects.values():
        subject.start, subject.end = subject.start + by, subject.end + by
