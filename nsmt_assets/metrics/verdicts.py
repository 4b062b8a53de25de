"""Judging an output's subjects: a verdict for each site, and the thesis's two counts."""

from collections import Counter
from dataclasses import dataclass

from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.subjects.analysis import Analysis
from nsmt_assets.subjects.english import EnglishClause, Subject, english_clauses, participants
from nsmt_assets.subjects.matching.pairing import best_pairs, lift_infinitives
from nsmt_assets.subjects.sites import PERSONAL, SourceClause, shape_likeness

VERDICTS = ("correct", "undetermined", "wrong", "missing", "restructured")
RESTORED = ("correct", "restructured")
OBJECT_VERDICTS = ("object_correct", "object_undetermined", "object_missing")
GENDER_OUTCOMES = ("he", "she", "it", "you", "they", "passive", "other")

_PERSONS = {"I": 1, "we": 1, "you": 2}
_Anchor = tuple[SourceClause | None, EnglishClause | None]


@dataclass
class Verdict:
    site: SourceClause
    verdict: str
    detail: str | None
    subject: Subject | None


@dataclass
class Judgement:
    verdicts: list[Verdict]
    gender_outcome: str | None
    verbs: int
    verbs_without_subject: int
    subjects_compared: int
    subjects_different: int
    objects: list[str]
    """The verdict on each dropped object."""


def judge(analysis: Analysis, output: Sentence) -> Judgement:
    clauses = english_clauses(output)
    anchors = _anchors(analysis)
    places = best_pairs(anchors, clauses, _likeness)
    claimed = {
        at for (source, _), at in zip(anchors, places, strict=True) if source and at is not None
    }
    partners = [
        None if at is None else clauses[at] for at in lift_infinitives(places, clauses, claimed)
    ]
    gained = set(Counter(participants(output)) - Counter(analysis.participants))
    verdicts = [
        Verdict(
            site,
            *_verdict(site, reference, found, gained, bool(output.words)),
            found.subject if found else None,
        )
        for (site, reference), found in zip(anchors, partners, strict=True)
        if site and site.kind == "null"
    ]
    compared = [
        (a.text, b.text)
        for (_, reference), found in zip(anchors, partners, strict=True)
        if (a := _own_subject(reference)) and (b := _own_subject(found))
    ]
    finite = [clause for clause in clauses if clause.finite]
    gendered = analysis.gender_site
    return Judgement(
        verdicts=verdicts,
        gender_outcome=_gender_outcome(partners[gendered.clause]) if gendered else None,
        verbs=len(finite),
        verbs_without_subject=sum(clause.source_of_subject != "own" for clause in finite),
        subjects_compared=len(compared),
        subjects_different=sum(a != b for a, b in compared),
        objects=[_object_verdict(site.label, partners[site.clause]) for site in analysis.objects],
    )


def _object_verdict(label: str, found: EnglishClause | None) -> str:
    """The reference's pronoun, as an object or after a preposition; another object; or none."""
    if found and label in (*found.objects, *found.participants):
        return "object_correct"
    return "object_undetermined" if found and found.objects else "object_missing"


def _own_subject(clause: EnglishClause | None) -> Subject | None:
    return (
        clause.subject if clause and clause.finite and clause.source_of_subject == "own" else None
    )


def _anchors(analysis: Analysis) -> list[_Anchor]:
    """Each source clause with its reference clause, then the reference's clauses that have none.

    The latter keep an output's clause from being taken for a site's when it renders them.
    """
    used = {clause.reference for clause in analysis.clauses}
    return [
        *(
            (c, None if c.reference is None else analysis.reference[c.reference])
            for c in analysis.clauses
        ),
        *((None, clause) for at, clause in enumerate(analysis.reference) if at not in used),
    ]


def _likeness(anchor: _Anchor, output: EnglishClause) -> float:
    """The subject counts for little, so that a wrong one cannot steer a site to another clause."""
    source, reference = anchor
    label = output.subject.label if output.subject else None
    if reference is None:
        if source is None or source.helper:
            return 0.0
        return 0.6 * (shape_likeness(source, output) - 0.8) + 0.8 * (label in source.admits) - 0.4
    ours, theirs = set(output.words), set(reference.words)
    score = 0.8 + 2.0 * (reference.lemma == output.lemma) * (
        0.5 if output.lemma in ("be", "have") else 1
    )
    score += 3.0 * len(ours & theirs) / max(len(ours | theirs), 1)
    score += 0.5 * (reference.type == output.type) + 0.4 * (reference.link == output.link)
    score += 0.3 * (reference.negated == output.negated) - 1.5 * abs(
        reference.position - output.position
    )
    score += 0.8 * (reference.subject is not None and reference.subject.label == label)
    score -= 1.2 * (reference.finite != output.finite)
    if source is None:
        # A site has the first claim on the clause that holds its subject, as in "I want to go".
        return score - 0.8 if reference.finite or not output.finite else 0.0
    return score + 0.3 * shape_likeness(source, output)


def _is_same(found: Subject, expected: Subject) -> bool:
    if found.names or expected.names:
        return bool(set(found.names) & set(expected.names))
    return found.label == expected.label


def _verdict(
    site: SourceClause,
    reference: EnglishClause | None,
    found: EnglishClause | None,
    gained: set[str],
    has_output: bool,
) -> tuple[str, str | None]:
    admits = set(site.admits)
    if found is None:
        if gained & admits & PERSONAL:
            return "restructured", "possessive"
        if has_output and not (reference and reference.finite and reference.subject):
            return "restructured", "as_reference"
        return "missing", "not_translated"
    if found.lemma == "let" and found.imperative and "we" in admits:
        return "restructured", "let_us"
    if admits & {"it", "they"}:
        admits.add("relative")
    subject = found.subject
    # A parser that needs a subject takes the verb for one: "Felt lost without you".
    if subject is None or (reference and subject.text == reference.verb):
        if (reference is not None and reference.subject is None) or (
            not found.finite and not (reference and reference.finite)
        ):
            return "restructured", "as_reference"
        if not found.finite and set(found.participants) & admits & gained:
            return "restructured", "possessive"
        return "missing", "imperative" if found.imperative else "no_subject"
    is_expected = any(_is_same(subject, expected) for expected in site.expected)
    if not found.finite and (
        is_expected or subject.label in admits or not (reference and reference.finite)
    ):
        return "restructured", "non_finite"
    if is_expected:
        return "correct", None
    lost_in_passive = (
        found.passive and not (reference and reference.passive) and subject.label not in PERSONAL
    )
    if (
        found.passive
        and found.agent in admits
        and subject.label not in admits - {"noun", "nouns", "it"}
    ) and (lost_in_passive or subject.label not in admits):
        return "restructured", "by_phrase"
    if subject.label in admits and not (lost_in_passive and _is_object_of(subject, reference)):
        is_guess = any(expected.label in admits for expected in site.expected)
        return ("undetermined" if is_guess else "correct"), None
    if subject.label not in PERSONAL and set(found.participants) & admits & gained & PERSONAL:
        return "restructured", "possessive"
    if lost_in_passive:
        return "missing", "passive"
    if not found.finite:
        return "missing", "no_subject"
    return "wrong", _fault(subject.label, admits, site)


def _is_object_of(subject: Subject, reference: EnglishClause | None) -> bool:
    return reference is not None and bool(set(subject.names) & set(reference.words))


def _fault(label: str, admits: set[str], site: SourceClause) -> str:
    if label in ("he", "she") and admits & {"he", "she"}:
        return "gender"
    persons = {site.person} if site.person else {_PERSONS.get(other, 3) for other in admits}
    return "number" if _PERSONS.get(label, 3) in persons else "person"


def _gender_outcome(found: EnglishClause | None) -> str:
    label = found.subject.label if found and found.subject else "other"
    if label in GENDER_OUTCOMES:
        return label
    return "passive" if found and found.passive and label != "he/she" else "other"
