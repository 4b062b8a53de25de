"""Letting the reference settle what the source leaves in doubt.

It only reweighs the detector's chances, so its wording alone creates no site. No output is seen
here, so all systems are judged on the same sites.
"""

from collections.abc import Sequence

from nsmt_assets.subjects import counterparts
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.english.clause import EnglishClause
from nsmt_assets.subjects.english.words import PERSONAL
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.sites import admitted

_LEAST_DOUBT = 0.03


def may_be_null(clause: Clause) -> bool:
    return clause.kind == "null" or clause.chances.get("null", 0) >= _LEAST_DOUBT


def settle(clauses: Sequence[Clause], matched: Sequence[EnglishClause | None], rules: Rules) -> None:
    if not rules.verbs_agree:
        counterparts.settle(clauses, matched, rules)
        return
    for clause, english in zip(clauses, matched, strict=True):
        if not (clause.chances and may_be_null(clause)):
            continue
        odds = _odds(clause, english, rules)
        kind = max(clause.chances, key=lambda kind: clause.chances[kind] * odds.get(kind, 1))
        if odds and "null" in (kind, clause.kind):
            clause.kind, clause.subject = kind, None if kind == "null" else clause.subject


def _odds(clause: Clause, english: EnglishClause | None, rules: Rules) -> dict[str, float]:
    """How much likelier each kind is, given what the translator wrote."""
    if english is None:
        # A doubtful clause that the translator left out is more often misread than dropped.
        return {"null": 0.1}
    if english.imperative or (english.lemma == "let" and english.source_of_subject != "own"):
        return {"imperative": 50}
    if not english.own_subject:
        return {"shared": 3}
    label, is_third = english.label, 3 in clause.persons or not clause.persons
    if label == "there" or english.extraposed:
        return {"impersonal": 20, "overt": 20} if is_third else {}
    if label not in admitted(clause.agreements, rules):
        return {"null": 0.1}
    if label in ("noun", "nouns"):
        return {"overt": 10, "impersonal": 3}
    is_said = clause.subject is not None and clause.subject.pos == "PRON"
    # "You", "they" and "it" also render a verb that has no subject in particular.
    if label in PERSONAL - {"you", "they"} and not is_said:
        return {"null": 10, "shared": 10}
    return {"imperative": 0.1}
