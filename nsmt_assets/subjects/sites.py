"""A source sentence beside its reference: which clauses are sites, and what each admits.

Nothing here sees an output, so all systems are judged on the same sites.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from nsmt_assets.subjects import counterparts
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.english import EnglishClause, Subject
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.languages.morphology import Agreement
from nsmt_assets.subjects.matching.pairing import best_pairs, lift_infinitives

PERSONAL = frozenset({"I", "we", "you", "he", "she", "they"})
ADMITS: dict[Agreement, frozenset[str]] = {
    (1, "Sing"): frozenset({"I"}),
    (1, "Plur"): frozenset({"we"}),
    (2, "Sing"): frozenset({"you"}),
    (2, "Plur"): frozenset({"you"}),
    (3, "Sing"): frozenset({"he", "she", "he/she", "it", "noun"}),
    (3, "Plur"): frozenset({"they", "nouns"}),
}


@dataclass
class SourceClause:
    """A clause of the source as plain data, which can be stored and compared with any output."""

    start: int
    end: int
    verb: str
    kind: str
    person: int | None
    number: str | None
    type: str
    link: str | None
    negated: bool
    position: float
    glosses: list[str]
    """English verbs that it may be translated by."""
    stems: list[str]
    """How its words begin, to find cognates by."""
    admits: list[str]
    readings: list[Agreement]
    helper: bool
    reference: int | None = None
    """The index of the first reference's clause that translates it."""
    expected: list[Subject] = field(default_factory=list)
    """The subject that each reference gives it."""
    genderless: bool = False
    """Whether its subject is dropped, or a pronoun that tells no gender."""
    gender: str | None = None
    cue: str | None = None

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
        return labels | {"there", "clause"}
    is_third = any(person == 3 for person, _ in agreements)
    return labels | {"you"} if is_third and rules.polite_third_person else labels


def describe(clause: Clause, rules: Rules) -> SourceClause:
    verbs = [clause.predicate, *(w for w in clause.after[:3] if w.pos in ("VERB", "AUX"))]
    lemmas = clause.lemmas | {word.lemma for word in verbs}
    content = [clause.verb, *clause.before, *clause.after]
    place = clause.verb.index / len(clause.sentence.words)
    return SourceClause(
        start=clause.verb.start,
        end=clause.verb.end,
        verb=clause.sentence.text[clause.verb.start : clause.verb.end],
        kind=clause.kind,
        person=clause.person,
        number=clause.number,
        type=clause.type,
        link=clause.link,
        negated=clause.negated,
        position=(1 - place) / 2 if rules.verb_final else place,
        glosses=sorted({gloss for lemma in lemmas for gloss in rules.glosses.get(lemma, ())}),
        stems=sorted({word.lower[:4] for word in content if len(word.lower) > 4}),
        admits=sorted(admitted(clause.agreements, rules)),
        readings=sorted(clause.agreements),
        helper=clause.helper,
    )


def shape_likeness(source: SourceClause, english: EnglishClause) -> float:
    """How well two clauses fit, leaving their subjects aside."""
    score = 1.2 - 2.0 * abs(source.position - english.position)
    score += 0.6 * (source.type == english.type) + 0.8 * (
        source.link is not None and source.link == english.link
    )
    score += 0.6 * (source.negated and english.negated) - 0.3 * (source.negated != english.negated)
    if english.lemma in source.glosses:
        score += 0.6 if english.lemma in ("be", "have") else 1.5
    elif set(english.helpers) & set(source.glosses):
        score += 0.5
    score += 0.6 * min(len({word[:4] for word in english.words} & set(source.stems)), 2)
    return score - 1.2 * (not english.finite)


def _subject_likeness(clause: Clause, source: SourceClause, english: EnglishClause) -> float:
    label = english.subject.label if english.subject else None
    if english.imperative or label is None:
        return (
            1.0 if "imperative" in {clause.kind, *clause.could_be} and english.imperative else -0.3
        )
    if clause.kind == "impersonal":
        return 0.6 if label in ("it", "there") else 0.0
    if "null" in clause.could_be and label == "I" and any(r.person == 1 for r in clause.unbound):
        return 1.0
    if label not in source.admits:
        is_overt = clause.kind in ("overt", "shared") and 3 in clause.persons
        return 0.6 if is_overt and label not in PERSONAL else -0.8
    if 3 not in clause.persons and clause.persons:
        return 2.0
    has_noun = clause.subject is not None and clause.subject.pos != "PRON"
    return 1.2 if has_noun == label.startswith("noun") else 0.4


def match_reference(
    clauses: list[Clause],
    reference: list[EnglishClause],
    rules: Rules,
    evidence: Callable[[Clause, EnglishClause], float] = lambda clause, english: 0.0,
) -> list[int | None]:
    """`evidence` adds what else speaks for a pair, such as a word alignment."""

    def likeness(pair: tuple[Clause, SourceClause], english: EnglishClause) -> float:
        if pair[0].helper:
            return 0.0
        subjects = (
            _subject_likeness(*pair, english)
            if rules.verbs_agree
            else counterparts.likeness(pair[0], english, rules)
        )
        return shape_likeness(pair[1], english) + subjects + evidence(pair[0], english)

    partners = best_pairs(
        [(clause, describe(clause, rules)) for clause in clauses], reference, likeness
    )
    return lift_infinitives(partners, reference, {at for at in partners if at is not None})


def weigh_reference(clause: Clause, english: EnglishClause | None, rules: Rules) -> None:
    """Let the reference decide what the source left open. It never overrules a sure reading."""
    if not rules.verbs_agree:
        counterparts.weigh(clause, english, rules)
        return
    open_kinds = clause.could_be
    if "shared" in open_kinds and not (english and english.finite):
        clause.kind = "shared"
    if english is None:
        # A doubtful third person that the translator left out is more often a misread subject.
        if clause.kind == "null" and clause.persons == {3} and open_kinds:
            clause.kind = "overt" if open_kinds & {"overt", "inverted"} else "impersonal"
        return
    label = (
        english.subject.label
        if english.subject and english.source_of_subject != "control"
        else None
    )
    stated = frozenset((r.person, r.number) for r in clause.unbound if r.mood != "imperative")
    fits = label in admitted(stated, rules)
    may_be_overt = "overt" in open_kinds or (
        "inverted" in open_kinds and (not english.transitive or english.lemma == "be")
    )
    if clause.kind == "null":
        if "imperative" in open_kinds and (english.imperative or english.lemma == "let"):
            clause.kind = "imperative"
        elif may_be_overt and label in ("noun", "nouns", "relative", "clause", "there"):
            clause.kind = "overt"
        elif "impersonal" in open_kinds and (label == "there" or english.extraposed):
            clause.kind = "impersonal"
    elif "null" in open_kinds and fits:
        if clause.kind == "shared":
            decides = label == "I" and 1 not in clause.persons
        elif clause.kind == "impersonal":
            decides = label in ("he", "she") or (
                label == "it"
                and not (english.passive or english.extraposed)
                and english.lemma != "be"
                and rules.drops_third_person
            )
        else:
            is_late = clause.subject is not None and clause.subject.index > clause.verb.index
            is_clausal = clause.subject is not None and clause.subject.pos in ("VERB", "AUX")
            decides = (label in PERSONAL and not english.passive) or (
                label == "it" and is_late and not is_clausal and not english.extraposed
            )
            is_pronoun = (
                clause.subject is not None
                and clause.subject.pos == "PRON"
                and clause.subject is not clause.opener
            )
            decides = decides and not is_pronoun
            # "Usted" may be dropped, but a generic "you" says nothing against a parsed subject.
            decides = decides and (label != "you" or is_late or clause.kind == "imperative")
        if decides:
            clause.kind, clause.subject, clause.readings = "null", None, clause.unbound
