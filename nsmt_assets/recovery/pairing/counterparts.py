"""Sites where verbs do not agree: an English pronoun that has no counterpart in the source."""

from collections.abc import Sequence
from itertools import takewhile

from nsmt_assets.parsing.sentence import Word
from nsmt_assets.subjects.clause import Clause, SubjectKind
from nsmt_assets.subjects.english.clause import EnglishClause, Subject
from nsmt_assets.subjects.english.words import PERSONAL
from nsmt_assets.subjects.languages.generic import Rules, words

_PRONOUNS = PERSONAL | {"it"}
_WEATHER = words("rain snow hot cold cloudy sunny warm dark late early o'clock time windy raining")
_PAUSES = frozenset("，。；？！：,.;?!:")
_LONGEST_STRETCH = 40
_SURE, _FAINT = 0.6, 0.02
_SPEAKERS = ("I", "we", "you")
_LEAST_PROBABILITY = dict.fromkeys(PERSONAL, 0.1) | {"they": 0.4, "it": 0.5}
"""Of a dropped subject. A translator often writes "it" or "they" for a noun, but seldom "I"."""


def settle(
    clauses: Sequence[Clause], matched: Sequence[EnglishClause | None], rules: Rules
) -> None:
    """A subjectless clause is a site only where English needs a pronoun for it."""
    needed = set[int]()
    for at, (clause, english) in enumerate(zip(clauses, matched, strict=True)):
        subject = english and english.own_subject
        if english and subject and subject.start not in needed:
            kind = _kind(clause, clauses[at - 1] if at else None, english, subject, rules)
            needed.add(subject.start)
        else:
            kind = SubjectKind.IMPERATIVE if english and english.imperative else SubjectKind.SHARED
        if SubjectKind.NULL in (kind, clause.kind):
            clause.kind, clause.subject = kind, None if kind == SubjectKind.NULL else clause.subject


def _stretch(clause: Clause) -> list[Word]:
    """The words before the verb, back to the last pause."""
    earlier = clause.sentence.words[
        max(clause.verb.index - _LONGEST_STRETCH, 0) : clause.verb.index
    ]
    return list(takewhile(lambda word: word.text not in _PAUSES, reversed(earlier)))


def _may_be_subject(word: Word) -> bool:
    return word.is_nominal and word.relation not in ("nmod:tmod", "nmod:prep")


def _is_unsaid(subject: Subject, clause: Clause, rules: Rules) -> bool:
    """A speaker or hearer whom the source nowhere names. No noun is rendered as "I"."""
    at, sentence = clause.verb.index, clause.sentence
    near = sentence.words[max(at - 2 * _LONGEST_STRETCH, 0) : at + _LONGEST_STRETCH]
    return subject.label in _SPEAKERS and all(
        rules.pronoun(word, sentence) != subject.label for word in near
    )


def _kind(
    clause: Clause, previous: Clause | None, english: EnglishClause, subject: Subject, rules: Rules
) -> SubjectKind:
    if subject.label not in _PRONOUNS:
        return SubjectKind.IMPERSONAL if subject.label == "there" else SubjectKind.OVERT
    if subject.label == "it" and (english.extraposed or _WEATHER.intersection(english.words)):
        return SubjectKind.IMPERSONAL
    stretch, probabilities = _stretch(clause), clause.probabilities or {clause.kind: 1.0}
    probability = probabilities.get(SubjectKind.NULL, 0) + probabilities.get(
        SubjectKind.IMPERATIVE, 0
    ) * (subject.label != "you")
    is_said = any(rules.pronoun(word, clause.sentence) == subject.label for word in stretch)
    # "Tom and I" counts as we, though the source may name both.
    if (is_said and probability < _SURE) or (subject.label == "we" and subject.text != "we"):
        return SubjectKind.OVERT
    if subject.text in ("this", "that") and any(w.pos in ("DET", "PRON") for w in clause.before):
        return SubjectKind.OVERT
    # A subject that runs on past a pause is left out where English must say it again.
    opens = not (previous and previous.verb in stretch)
    if opens or subject.label in _SPEAKERS:
        probability += probabilities.get(SubjectKind.SHARED, 0) / 2
    if opens and not rules.verb_final and not any(map(_may_be_subject, stretch)):
        return SubjectKind.NULL
    is_open = probability >= _FAINT or not rules.parsed_subject(clause.predicate)
    if probability >= _LEAST_PROBABILITY[subject.label] or (
        is_open and _is_unsaid(subject, clause, rules)
    ):
        return SubjectKind.NULL
    return SubjectKind.OVERT if clause.kind == SubjectKind.NULL else clause.kind
