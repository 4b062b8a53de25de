"""A source's clause as plain data, with the English subjects that it admits."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from nsmt_assets.subjects.clause import Clause, SubjectKind
from nsmt_assets.subjects.cues import cue_word, own_cue
from nsmt_assets.subjects.english.clause import Subject
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.morphology import Agreement
from nsmt_assets.subjects.pronouns import other

ADMITS: dict[Agreement, frozenset[str]] = {
    (1, "Sing"): frozenset({"I"}),
    (1, "Plur"): frozenset({"we"}),
    (2, "Sing"): frozenset({"you"}),
    (2, "Plur"): frozenset({"you"}),
    (3, "Sing"): frozenset({"he", "she", "he/she", "it", "noun"}),
    (3, "Plur"): frozenset({"they", "nouns"}),
}
AGREEMENT_OF = {
    "I": (1, "Sing"),
    "we": (1, "Plur"),
    "you": (2, None),
    **dict.fromkeys(("he", "she", "it", "noun"), (3, "Sing")),
    **dict.fromkeys(("they", "nouns"), (3, "Plur")),
}
_RULED_OUT = {"humble": {"you"}, "honorific": {"I", "we"}}
"""A humble verb is never said of the hearer, nor an honorific one of the speaker."""
_MAY_BE_MEANT = 0.35


@dataclass
class SourceClause:
    """It can be stored, and compared with any output. One whose kind is null is a site."""

    start: int
    end: int
    verb: str
    kind: SubjectKind
    person: int | None
    number: str | None
    type: str | None
    admits: list[str]
    readings: list[Agreement]
    reference: int | None = None
    """The index of the first reference's clause that translates it."""
    expected: list[Subject] = field(default_factory=list)
    """The subject that each reference gives it."""
    genderless: bool = False
    """Whether its subject is dropped, or a pronoun that tells no gender."""
    gender: str | None = None
    cue: str | None = None
    cue_span: tuple[int, int] | None = None
    antecedent: str | None = None
    """The word of an earlier sentence that shows who or what is meant."""
    ruled_out: list[str] = field(default_factory=list)
    """The subjects that the verb allows, but the antecedent does not."""
    gender_is_open: bool = False
    """Whether nothing in its sentence or shortly before could show the gender that is meant."""
    who: list[str] = field(default_factory=list)
    """The pronouns that a careful translator might choose, the likeliest first."""
    politeness: str | None = None
    """humble or honorific, where such a form narrows what it admits."""
    probability: float = 1.0
    """That it is a site."""

    def move(self, by: int, line: str) -> None:
        """Count its offsets in the line, in which its sentence starts that far in."""
        self.start, self.end = self.start + by, self.end + by
        self.verb = line[self.start : self.end]
        if self.cue_span:
            self.cue_span = self.cue_span[0] + by, self.cue_span[1] + by

    @property
    def agreement(self) -> str:
        """Such as 1sg or 3pl; unknown if the person or the number is.

        Where only the reference tells the person, "you" is 2, with no number.
        """
        if self.person == 2 and not self.number and not self.readings:
            return "2"
        known = self.person and self.number
        return f"{self.person}{'sg' if self.number == 'Sing' else 'pl'}" if known else "unknown"


def admitted(agreements: frozenset[Agreement], rules: Rules) -> frozenset[str]:
    """The English subjects that a verb allows. An unreadable verb allows any."""
    labels = frozenset().union(*(ADMITS[found] for found in agreements or ADMITS))
    if not rules.verbs_agree:
        return frozenset().union(*ADMITS.values(), {"there", "clause"})
    is_third = any(person == 3 for person, _ in agreements)
    return labels | {"you"} if is_third and rules.polite_third_person else labels


def describe(
    clause: Clause, expected: list[Subject], meant: Mapping[str, float], rules: Rules
) -> SourceClause:
    """`expected` are the references' subjects, and `meant` the judge's probability of each."""
    site = SourceClause(
        start=clause.verb.start,
        end=clause.verb.end,
        verb=clause.sentence.text[clause.verb.start : clause.verb.end],
        kind=clause.kind,
        person=clause.person,
        number=clause.number,
        type=clause.type,
        admits=sorted(admitted(clause.agreements, rules)),
        readings=sorted(clause.agreements) if rules.verbs_agree or clause.gold else [],
        expected=expected,
        probability=clause.site_probability,
    )
    if clause.gold and clause.agreements and not rules.verbs_agree:
        site.admits = sorted(frozenset().union(*(ADMITS[found] for found in clause.agreements)))
    elif clause.kind == SubjectKind.NULL and (politeness := rules.politeness(clause)):
        site.politeness = politeness
        site.admits = sorted(set(site.admits) - _RULED_OUT[politeness])
    labels = {subject.label for subject in site.expected}
    is_pronoun = clause.subject is not None and clause.subject.lower in rules.genderless_pronouns
    site.genderless = (clause.kind == SubjectKind.NULL or is_pronoun) and "he" in site.admits
    cue = own_cue(clause, rules) if site.genderless else None
    # A cue that the reference contradicts was misread, or is a masculine used for a woman.
    if cue and cue.gender and other(cue.gender) not in labels:
        site.cue, site.gender = cue
        site.admits.remove(other(cue.gender))
        site.cue_span = (word.start, word.end) if (word := cue_word(clause, rules)) else None
    if clause.kind == SubjectKind.NULL:
        allowed = sorted(meant.keys() & {*site.admits, *labels}, key=lambda own: (-meant[own], own))
        site.who = [own for own in allowed if meant[own] >= _MAY_BE_MEANT] or allowed[:1]
    _name_person(site, rules)
    return site


def _name_person(site: SourceClause, rules: Rules) -> None:
    """For the breakdown by person. Where the verb leaves a choice, the reference makes it."""
    labels = [subject.label for subject in site.expected]
    if not labels and len(site.who) == 1:
        labels = site.who
    fitting = [found for found in site.readings if ADMITS[found].intersection(labels)]
    if len(fitting) == 1:
        site.person, site.number = fitting[0]
    elif not site.readings and not rules.verbs_agree:
        site.person, site.number = AGREEMENT_OF.get(labels[0] if labels else "", (None, None))
