"""Where a restored pronoun stands in its clause, and in which form."""

from nsmt_assets.parsing.sentence import Word
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.languages.generic import Rules

_NOT_PHRASES = ("aux", "cop", "mark", "case", "punct", "fixed", "compound", "neg", "auxpass")
_BEFORE_A_SUBJECT = ("advcl", "ccomp", "conj", "cc", "discourse", "vocative", "parataxis")
_YOU = [(2, "Sing"), (2, "Plur"), (3, "Sing"), (3, "Plur")]
"""The order of a language's forms of "you", where its verbs agree."""


def phrase_start(word: Word) -> int:
    """Give the index of the first word of the phrase that this word heads."""
    return next(w.index for w in word.subtree() if not w.is_punctuation or w is word)


def gaps_for(clause: Clause, role: str, rules: Rules) -> list[int]:
    """Give the words before which a pronoun in that role could stand, by index."""
    verb = clause.verb
    if rules.verbs_agree:
        if clause.question and rules.inverts_questions and not clause.before:
            return [verb.index + 1]
        earlier = [word for word in clause.before if not word.is_punctuation]
        first = verb.index
        while earlier and earlier[-1].index == first - 1 and rules.clings_to_verb(earlier[-1]):
            first = earlier.pop().index
        return [first, *(word.index for word in earlier[:1] if word.pos == "ADV")]
    if role == "object" and not rules.verb_final:
        endings = [w for w in verb.children if w.index == verb.index + 1 and w.role in _NOT_PHRASES]
        return [max(w.index for w in [verb, *endings] if w is verb or not w.is_punctuation) + 1]
    earlier = [w for w in verb.children if w.index < verb.index and not w.is_punctuation]
    clinging = (w for w in earlier if w.role in _NOT_PHRASES or rules.clings_to_verb(w))
    last = min([verb.index, *map(phrase_start, clinging)])
    starts = sorted({last, *(start for word in earlier if (start := phrase_start(word)) < last)})
    return starts[-2:] if role == "object" else starts


def subject_gap(clause: Clause, rules: Rules) -> int:
    """Give the one of those gaps in which a subject reads most naturally."""
    gaps, verb = gaps_for(clause, "subject", rules), clause.verb
    if not rules.verb_final:
        return gaps[0] if rules.verbs_agree else gaps[-1]
    # It opens its own clause, which comes after any conjunction and any earlier clause.
    earlier = (w for w in verb.children if w.index < verb.index and w.role in _BEFORE_A_SUBJECT)
    last = max((word.index for word in earlier), default=-1)
    return next((gap for gap in gaps if gap > last), gaps[-1])


def subject_form(label: str, clause: Clause, is_topic: bool, rules: Rules) -> str | None:
    """Give the words for a subject, or None if the language has none that would surely fit."""
    if label == "it" and not rules.has_neuter_pronoun:
        return None
    forms = forms_for(label, clause, "subject", rules)
    addressed = _YOU[: len(rules.pronoun_forms["subject"]["you"])]
    if label == "you" and rules.verbs_agree and clause.agreements.isdisjoint(addressed):
        return None
    # Japanese and Korean list the form with the topic's particle first, and then the subject's.
    return rules.fitted(forms[rules.verb_final and not is_topic], clause)


def forms_for(label: str, clause: Clause, role: str, rules: Rules) -> list[str]:
    """Give the source language's words for an English pronoun, the usual ones first."""
    forms = rules.pronoun_forms.get(role, {}).get(label, [])
    if label != "you" or not clause.agreements:
        return forms
    fitting = [form for form, found in zip(forms, _YOU, strict=False) if found in clause.agreements]
    return fitting or forms[:1]
