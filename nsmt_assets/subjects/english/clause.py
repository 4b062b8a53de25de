"""An English clause and its subject, as plain data."""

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
