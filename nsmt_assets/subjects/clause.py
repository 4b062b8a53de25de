"""A finite clause of the source, and what is known of its subject."""

from dataclasses import dataclass, field
from enum import auto

from nsmt_assets.closed_set import ClosedSet
from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.morphology import Agreement, Reading


class SubjectKind(ClosedSet):
    """How a clause has its subject. The detector's weights depend on this order."""

    OVERT = auto()
    SHARED = auto()
    """It is that of another clause, as in "came and went"."""
    NULL = auto()
    """It is dropped, which makes the clause a site."""
    IMPERSONAL = auto()
    IMPERATIVE = auto()


@dataclass(eq=False)
class Clause:
    sentence: Sentence = field(repr=False)
    verb: Word
    readings: frozenset[Reading]
    predicate: Word
    """The word that the subject depends on: the verb, or what it is an auxiliary or copula of."""
    before: list[Word] = field(default_factory=list, repr=False)
    """The words between the clause's opener and its verb."""
    after: list[Word] = field(default_factory=list, repr=False)
    """The words from the verb to the next clause."""
    opener: Word | None = None
    type: str = "main"
    """main, coordinate, complement, adverbial or relative."""
    link: str | None = None
    """What the opener means, as an English word: and, because, if, that, when ..."""
    negated: bool = False
    question: bool = False
    kind: SubjectKind = SubjectKind.NULL
    subject: Word | None = None
    likely_person: int | None = None
    """For a form with two readings, the one that the text suggests."""
    likely_number: str | None = None
    unbound: frozenset[Reading] = frozenset()
    """Its readings before a subject narrowed them."""
    helper: bool = False
    """Whether English says it with a modal or an infinitive, inside another clause."""
    gold: bool = False
    """Whether a user marked it as a site, with `gold_gender` if the source shows one."""
    gold_gender: str | None = None
    probabilities: dict[SubjectKind, float] = field(default_factory=dict)
    """The probability of each kind, from the source alone; empty where a tree leaves no doubt.

    They sum to the probability that the verb heads a clause at all.
    """

    tagged_site_probability: float | None = None
    """The tagger's probability that it is a site."""
    who_probabilities: tuple[float, ...] = field(default=(), repr=False)
    """The tagger's probability that each of `PERSONS` may be meant."""
    site_probability: float = 1.0
    """With the judge's word too, where it was asked."""
    agreement_probabilities: dict[Agreement, float] = field(default_factory=dict, repr=False)
    """The tagger's probability of each person and number. In zh, ja and ko, only a guess."""

    @property
    def agreements(self) -> frozenset[Agreement]:
        """The persons and numbers that the verb allows; empty if unknown."""
        return frozenset(
            (reading.person, reading.number)
            for reading in self.readings
            if (reading.mood == "imperative") == (self.kind == SubjectKind.IMPERATIVE)
        ) or frozenset((reading.person, reading.number) for reading in self.readings)

    @property
    def persons(self) -> set[int]:
        return {person for person, _ in self.agreements}

    @property
    def numbers(self) -> set[str]:
        return {number for _, number in self.agreements}

    @property
    def lemmas(self) -> set[str]:
        return {reading.lemma for reading in self.readings} or {self.verb.lemma}

    @property
    def person(self) -> int | None:
        """None for a form with two readings that nothing in the sentence decides."""
        return min(self.persons) if len(self.persons) == 1 else self.likely_person

    @property
    def number(self) -> str | None:
        return min(self.numbers) if len(self.numbers) == 1 else self.likely_number

    def shift(self, kind: SubjectKind, to: SubjectKind, share: float) -> None:
        """Give that share of one kind's probability to another."""
        moved = self.probabilities[kind] * share
        self.probabilities[kind] -= moved
        self.probabilities[to] += moved

    def rule_out(self, kind: SubjectKind, instead: SubjectKind) -> None:
        """What the grammar is sure of binds the probability of a site too."""
        if self.tagged_site_probability is not None and SubjectKind.NULL in (kind, instead):
            self.tagged_site_probability = max(
                self.tagged_site_probability, self.probabilities[kind]
            ) * (instead == SubjectKind.NULL)
        self.shift(kind, instead, 1.0)

    def narrow(self, allowed: set[Agreement] | frozenset[Agreement]) -> None:
        """Keep the readings that other evidence allows, if there are any."""
        kept = frozenset(r for r in self.readings if (r.person, r.number) in allowed)
        self.readings = kept or self.readings
