"""The verdict on one site, once the output's clause for it is known."""

from nsmt_assets.metrics.case import Case
from nsmt_assets.subjects.english.clause import EnglishClause, Subject
from nsmt_assets.subjects.english.words import PERSONAL
from nsmt_assets.subjects.sites import SourceClause

VERDICTS = ("correct", "undetermined", "wrong", "missing", "restructured")
RESTORED = ("correct", "restructured")
OBJECT_VERDICTS = ("object_correct", "object_undetermined", "object_missing")
GENDER_OUTCOMES = ("he", "she", "it", "you", "they", "passive", "other")

_PERSONS = {"I": 1, "we": 1, "you": 2}
_SOMEONE = frozenset({"I", "we", "he", "she"})
"""The other pronouns may stand for nobody in particular."""
_NOUNS = ("noun", "nouns", "relative")
_MODALS = frozenset({"can", "could", "should", "must", "may", "need", "will", "would", "shall"})
_Verdict = tuple[str, str | None]


def verdict_of(case: Case) -> _Verdict:
    found, subject = case.found, case.subject
    if found is None or case.merged:
        return _without_a_clause(case)
    if subject and subject.text in ("us", "'s", "me") and subject.label in case.meant:
        return "restructured", "let_us" if "let" in case.lemmas else "non_finite"
    if subject is None or _is_no_subject(subject, found, case):
        return _without_a_subject(case, found)
    if not found.finite:
        return _non_finite(case, found, subject)
    if case.is_expected(subject):
        return "correct", None
    return _kept_elsewhere(case, found, subject) or _with_another_subject(case, found, subject)


def _without_a_clause(case: Case) -> _Verdict:
    if not case.translates:
        return "missing", "not_translated"
    if case.needs_no_subject and (case.merged or case.as_full_as_reference):
        return "restructured", "as_reference"
    if case.reference and case.reference.lemma in case.opening_words:
        return "missing", "no_subject"
    if case.keeps():
        return "restructured", "possessive"
    if not case.merged:
        is_kept = case.meant & case.subjects or not _is_shown(case)
        is_reworded = case.looks_whole and is_kept
        return ("undetermined", "reworded") if is_reworded else ("missing", "not_translated")
    if case.meant & case.subjects:
        return "restructured", "merged"
    if not any(case.subjects) and (case.verbs_agree or case.meant <= _SOMEONE):
        return "missing", "no_subject"
    return _lost(case, "lost_participant")


def _is_shown(case: Case) -> bool:
    """Whether the source itself shows a participant, without which none can be lost."""
    return case.verbs_agree and not case.meant <= {"it", "they"}


def _lost(case: Case, how: str) -> _Verdict:
    return ("missing", how) if _is_shown(case) else ("undetermined", None)


def _is_no_subject(subject: Subject, found: EnglishClause, case: Case) -> bool:
    if case.is_expected(subject):
        return False
    if subject.may_be_conjunction:
        return found.lemma != "be" or "it" not in case.site.admits
    if found.source_of_subject == "coordination" and subject.label not in PERSONAL:
        # "The service is good, will come again" does not say that the service will.
        return case.meant <= PERSONAL and case.same_verb
    # A parser that needs a subject takes the verb for one: "Felt lost without you".
    return case.reference is not None and subject.text == case.reference.verb


def _without_a_subject(case: Case, found: EnglishClause) -> _Verdict:
    reference = case.reference
    if found.lemma == "let" and {"I", "we"} & case.meant:
        return "restructured", "let_us"
    # A finite verb needs its subject, unless the translator's finite verb has none either.
    is_as_bare = not found.finite or (reference is not None and not reference.subject)
    if case.needs_no_subject and is_as_bare:
        return "restructured", "as_reference"
    if found.verb == "thank" and {"I", "we"} & case.meant:
        return "restructured", "formula"
    if not found.finite and (case.keeps() or case.meant & case.subjects):
        return "restructured", "possessive" if case.keeps() else "non_finite"
    dangles = found.type != "relative" and case.meant <= _SOMEONE and None in case.subjects
    if not found.finite and any(case.subjects) and not dangles:
        return _lost(case, "lost_participant")
    advises = reference and _MODALS & {reference.lemma, *reference.helpers}
    if found.imperative and not case.verbs_agree and case.meant == {"you"} and advises:
        return "restructured", "advice"
    return "missing", "imperative" if found.imperative else "no_subject"


def _non_finite(case: Case, found: EnglishClause, subject: Subject) -> _Verdict:
    if case.is_expected(subject) or subject.label in case.meant or case.needs_no_subject:
        return "restructured", "non_finite"
    if case.keeps():
        return "restructured", "possessive"
    if subject.label in PERSONAL and found.controller is not None:
        return _with_another_subject(case, found, subject)
    if case.meant & case.subjects:
        return "restructured", "non_finite"
    if subject.label in case.site.admits:
        return "undetermined", None
    return _lost(case, "lost_participant")


def _is_turned(case: Case, found: EnglishClause) -> bool:
    return found.passive and not (case.reference and case.reference.passive)


def _kept_elsewhere(case: Case, found: EnglishClause, subject: Subject) -> _Verdict | None:
    """As in "was signed by us", "it seems to me", and "they sent me" for "I received"."""
    if subject.label in case.meant:
        return None
    if _is_turned(case, found) and found.agent in case.meant:
        return "restructured", "by_phrase"
    # "They love me" for "I love them" keeps the participant too, but in the wrong part.
    has_other_part = subject.label not in PERSONAL or _is_turned(case, found) or not case.same_verb
    may_stand = subject.label not in PERSONAL or subject.label in case.site.admits
    if has_other_part and may_stand and case.keeps(found.participants):
        return "restructured", "possessive"
    return None


def _with_another_subject(case: Case, found: EnglishClause, subject: Subject) -> _Verdict:
    site, label = case.site, subject.label
    is_thing = label not in PERSONAL and label != "he/she"
    # A team is "it" or "they" as the translator likes, so a noun's number decides nothing.
    is_admitted = label in site.admits or (
        label in _NOUNS and bool({"it", "they"} & {*site.admits})
    )
    if _is_turned(case, found) and is_thing:
        if _is_object_of(subject, case.reference) and _tells_of_a_person(case, found):
            return "missing", "passive"
        if not is_admitted or _is_object_of(subject, case.reference):
            return _lost(case, "passive")
    # With another verb, a thing may have taken the subject's place: "it says" for "I read".
    is_same_part = case.same_verb or label in ("he", "she") or not (is_thing or "it" in case.meant)
    if label in site.ruled_out and is_same_part:
        return "wrong", "context"
    if is_admitted:
        is_guess = any(expected.label in site.admits for expected in site.expected)
        return ("undetermined" if is_guess else "correct"), None
    if label in ("there", "clause") or found.extraposed or (is_thing and not case.same_verb):
        return _lost(case, "lost_participant")
    if label in ("it", "they") and {"noun", "nouns"} & {own.label for own in site.expected}:
        return "undetermined", None
    return "wrong", _fault(label, site)


def _tells_of_a_person(case: Case, found: EnglishClause) -> bool:
    """As "we sent it" does. "Can I change it?" and "can it be changed?" ask the same."""
    is_plain = found.type == "main" and not _MODALS & set(found.helpers)
    return is_plain and case.meant <= _SOMEONE


def _is_object_of(subject: Subject, reference: EnglishClause | None) -> bool:
    if reference is None:
        return False
    return subject.label in reference.objects or bool(set(subject.names) & set(reference.words))


def _fault(label: str, site: SourceClause) -> str:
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
