"""Letting the reference settle what the source leaves in doubt.

It only reweighs the detector's probabilities, so its wording alone creates no label.
"""

from collections.abc import Sequence

from nsmt_assets.recovery.pairing import counterparts
from nsmt_assets.subjects.clause import Clause, SubjectKind
from nsmt_assets.subjects.english.clause import EnglishClause
from nsmt_assets.subjects.english.words import PERSONAL
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.sites import admitted
from nsmt_assets.subjects.statements import is_a_statement

_LEAST_DOUBT = 0.03


def may_be_null(clause: Clause) -> bool:
    return (
        clause.kind in (SubjectKind.NULL, SubjectKind.IMPERATIVE)
        or clause.probabilities.get(SubjectKind.NULL, 0) >= _LEAST_DOUBT
    )


def settle(
    clauses: Sequence[Clause], matched: Sequence[EnglishClause | None], rules: Rules
) -> None:
    if not rules.verbs_agree:
        counterparts.settle(clauses, matched, rules)
        return
    for clause, english in zip(clauses, matched, strict=True):
        if not clause.probabilities:
            continue
        if (clause.kind == SubjectKind.IMPERATIVE and is_a_statement(clause, english, rules)) or (
            english and _has_a_false_subject(clause, english, rules)
        ):
            _decide(clause, SubjectKind.NULL)
        elif may_be_null(clause) and (odds := _odds(clause, english, rules)):
            _decide(
                clause,
                max(clause.probabilities, key=lambda k: clause.probabilities[k] * odds.get(k, 1)),
            )


def _decide(clause: Clause, kind: SubjectKind) -> None:
    if kind == SubjectKind.NULL != clause.kind:
        clause.subject, clause.readings = None, clause.unbound or clause.readings
    if SubjectKind.NULL in (kind, clause.kind):
        clause.kind = kind


def _has_a_false_subject(clause: Clause, english: EnglishClause, rules: Rules) -> bool:
    word, fitting = clause.subject, admitted(clause.agreements, rules)
    if not (
        clause.kind == SubjectKind.OVERT
        and word
        and english.own_subject
        and english.label in fitting
    ):
        return False
    if clause.persons and 3 not in clause.persons:
        # "Tutti" in "lo sappiamo tutti" does not say "we".
        near = (word, *clause.before, *clause.after)
        return english.label in ("I", "we") and not any(map(rules.may_be_speaker, near))
    # "Cerrará la puerta" is "the door will close" or "she will close the door".
    follows = word.pos == "NOUN" and word.index > clause.verb.index
    is_alone = set(clause.predicate.dependents("obj")) <= {word}
    is_object = bool({"noun", "nouns"} & set(english.objects))
    return follows and is_alone and is_object and english.label in ("he", "she")


def _odds(clause: Clause, english: EnglishClause | None, rules: Rules) -> dict[SubjectKind, float]:
    """How much likelier each kind is, given what the translator wrote."""
    if english is None:
        # A doubtful clause that the translator left out is more often misread than dropped.
        return {SubjectKind.NULL: 0.1}
    if english.imperative or (english.lemma == "let" and english.source_of_subject != "own"):
        return {SubjectKind.IMPERATIVE: 50}
    if not english.own_subject:
        return {SubjectKind.SHARED: 3}
    label, is_third = english.label, 3 in clause.persons or not clause.persons
    if label == "there" or english.extraposed:
        return {SubjectKind.IMPERSONAL: 20, SubjectKind.OVERT: 20} if is_third else {}
    if label not in admitted(clause.agreements, rules):
        return {SubjectKind.NULL: 0.1}
    if label in ("noun", "nouns"):
        return {SubjectKind.OVERT: 10, SubjectKind.IMPERSONAL: 3}
    is_said = clause.subject is not None and clause.subject.pos == "PRON"
    # "You", "they" and "it" also render a verb that has no subject in particular.
    if label in PERSONAL - {"you", "they"} and not is_said:
        return {SubjectKind.NULL: 10, SubjectKind.SHARED: 10}
    if label == "it" and english.lemma not in ("be", "seem", "get") and english.objects:
        return {SubjectKind.NULL: 15, SubjectKind.OVERT: 15, SubjectKind.SHARED: 15}
    return {SubjectKind.IMPERATIVE: 0.1}
