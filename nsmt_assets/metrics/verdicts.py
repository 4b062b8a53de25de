"""The verdict on one site, from the judge's reading of an output and what the grammar rules out."""

from dataclasses import dataclass
from enum import auto

from nsmt_assets.closed_set import ClosedSet
from nsmt_assets.subjects.english.clause import EnglishClause, Subject
from nsmt_assets.subjects.judge.answers import Outcome
from nsmt_assets.subjects.judge.scene import PERSONS
from nsmt_assets.subjects.sites import SourceClause


class VerdictKind(ClosedSet):
    CORRECT = auto()
    UNDETERMINED = auto()
    WRONG = auto()
    MISSING = auto()
    RESTRUCTURED = auto()


VERDICTS = tuple(kind.value for kind in VerdictKind)
"""As plain words, which also name metrics and fill tables."""
RESTORED = ("correct", "restructured", "undetermined")
OBJECT_VERDICTS = ("object_correct", "object_undetermined", "object_missing")
GENDER_OUTCOMES = ("he", "she", "it", "you", "they", "passive", "other")

LEAST_FOR_AN_ERROR = 0.33
"""Chosen on the `dev` labels, so that as many errors are reported as were labelled."""
_ODDS_OF_OMISSION = 4.0
"""Chosen on the same. Unscaled, the judge takes too many garbled clauses for translations."""
_PERSONS = {"I": 1, "we": 1, "you": 2}


@dataclass(frozen=True, kw_only=True)
class Verdict:
    site: SourceClause
    verdict: VerdictKind
    detail: str | None = None
    subject: Subject | None = None
    error_probability: float | None = None
    """That the site is one, and the output is wrong or missing there."""


def verdict_of(
    site: SourceClause,
    outcomes: tuple[float, ...],
    clause: EnglishClause | None,
    subject: Subject | None,
) -> Verdict:
    """`outcomes` are the judge's probabilities; `clause` and `subject`, what it pointed at."""
    outcomes = _bound(_calibrated(outcomes), site, clause, subject)
    restored, paraphrased, wrong, *_ = outcomes
    missing = sum(outcomes[Outcome.NO_SUBJECT :])
    error = min(wrong + missing, 1.0) * site.probability
    verdict, detail = VerdictKind.RESTRUCTURED, _rewording(site, clause)
    if error >= LEAST_FOR_AN_ERROR:
        if subject and wrong > missing:
            verdict, detail = VerdictKind.WRONG, _fault(subject.label, site)
        else:
            verdict, detail = VerdictKind.MISSING, _loss(outcomes, clause, subject)
    elif subject and restored + wrong > paraphrased:
        verdict = VerdictKind.CORRECT if is_shown(subject, site) else VerdictKind.UNDETERMINED
        detail = (
            "unexpected"
            if verdict != VerdictKind.CORRECT and _is_unexpected(subject, site)
            else None
        )
    return Verdict(
        site=site,
        verdict=verdict,
        detail=detail,
        subject=None if detail in ("not_translated", "imperative", "no_subject") else subject,
        error_probability=round(error, 3),
    )


def _calibrated(outcomes: tuple[float, ...]) -> tuple[float, ...]:
    odds = [*outcomes[: Outcome.OMITTED], _ODDS_OF_OMISSION * outcomes[Outcome.OMITTED]]
    return tuple(own / sum(odds) for own in odds)


def _bound(
    outcomes: tuple[float, ...],
    site: SourceClause,
    clause: EnglishClause | None,
    subject: Subject | None,
) -> tuple[float, ...]:
    """The judge's probabilities, moved where the grammar or the text leaves no choice."""
    restored, paraphrased, wrong, bare, command, omitted = outcomes
    if subject and _is_ruled_out(subject, site):
        restored, wrong = 0.0, wrong + restored
    elif subject and _is_left_open(subject, site):
        restored, wrong = restored + wrong, 0.0
    # In "I hope to win" and in "thank you", English needs no subject for the speaker.
    is_controlled = clause and clause.source_of_subject == "control" and clause.label in site.who
    if is_controlled or (clause and clause.verb == "thank" and not clause.subject):
        paraphrased, bare, command = paraphrased + bare + command, 0.0, 0.0
    elif clause and _is_plainly_shared(clause) and clause.label in site.who:
        restored, bare = restored + bare, 0.0
    return restored, paraphrased, wrong, bare, command, omitted


def _is_plainly_shared(clause: EnglishClause) -> bool:
    """As in "I came, but will not stay", where no other subject could be the one that is shared."""
    is_joined = clause.source_of_subject == "coordination" and clause.link in ("and", "but", "or")
    return is_joined and all(other.label == clause.label for other in clause.other_subjects)


def _is_left_open(subject: Subject, site: SourceClause) -> bool:
    """A gender that nothing shows, or one of the few whom a polite form may mean."""
    if site.politeness and not site.expected and subject.label in site.who:
        return True
    return subject.label in ("he", "she", "he/she") and site.gender_is_open


def _is_ruled_out(subject: Subject, site: SourceClause) -> bool:
    """A reference that has the same subject shows that the verb's form was misread."""
    if subject.label not in PERSONS or any(own.label == subject.label for own in site.expected):
        return False
    return subject.label not in site.admits or subject.label in site.ruled_out


def _is_unexpected(subject: Subject, site: SourceClause) -> bool:
    """A pronoun that the text does not leave open, though an error is not likely enough."""
    if subject.label not in PERSONS or _is_left_open(subject, site):
        return False
    return subject.label not in (site.admits if site.readings else site.who)


def is_shown(subject: Subject, site: SourceClause) -> bool:
    """Whether a subject that may be meant is the reference's, or else the only one."""
    labels = {own.label for own in site.expected}
    if subject.label not in labels:
        labels &= set(site.admits)
    if any(set(subject.names) & set(own.names) for own in site.expected):
        return True
    if subject.label in PERSONS and labels & set(PERSONS):
        return subject.label in labels
    is_only = len(site.who) == 1 or site.admits == [subject.label]
    return is_only and subject.label != "he/she"


def _rewording(site: SourceClause, clause: EnglishClause | None) -> str | None:
    if clause and clause.passive and clause.agent in site.who:
        return "by_phrase"
    return "non_finite" if clause and not clause.finite else None


def _loss(
    outcomes: tuple[float, ...], clause: EnglishClause | None, subject: Subject | None
) -> str:
    if outcomes[Outcome.OMITTED] >= outcomes[Outcome.NO_SUBJECT] + outcomes[Outcome.COMMAND]:
        return "not_translated"
    if outcomes[Outcome.COMMAND] > outcomes[Outcome.NO_SUBJECT]:
        return "imperative"
    if not (clause and clause.own_subject and subject) or subject.may_be_conjunction:
        return "no_subject"
    return "passive" if clause.passive else "lost_participant"


def _fault(label: str, site: SourceClause) -> str:
    if label in site.admits or label not in PERSONS:
        return "context"
    if site.politeness:
        return "politeness"
    if label in ("he", "she") and {"he", "she"} & set(site.admits):
        return "gender"
    persons = {site.person} if site.person else {_PERSONS.get(own, 3) for own in site.admits}
    return "number" if _PERSONS.get(label, 3) in persons else "person"


def object_verdict(label: str, found: EnglishClause | None) -> str:
    """The reference's pronoun, as an object or after a preposition; another object; or none."""
    if found and label in (*found.objects, *found.participants):
        return "object_correct"
    return "object_undetermined" if found and found.objects else "object_missing"


def gender_outcome(found: EnglishClause | None) -> str:
    label = (found and found.label) or "other"
    if label in GENDER_OUTCOMES:
        return label
    return "passive" if found and found.passive and label != "he/she" else "other"
