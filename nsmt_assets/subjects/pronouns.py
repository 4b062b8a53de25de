"""Rewriting the gendered pronouns of an English sentence: swapped, blanked, or filled in."""

import re
from collections.abc import Mapping

from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.sentence import Sentence, Word

# By function: subject, possessive, free possessive, reflexive. "Him" and the object "her" are
# left out, since they are mostly someone other than the subject.
_FORMS = {
    "he": ("he", "his", "his", "himself"),
    "she": ("she", "her", "hers", "herself"),
    "they": ("they", "their", "theirs", "themselves"),
    "he/she": ("he/she", "his/her", "his/hers", "himself/herself"),
    "placeholder": ("heshe", "hisher", "hishers", "himherself"),
}
PLACEHOLDERS = tuple(cased for form in _FORMS["placeholder"] for cased in (form, form.capitalize()))
GENDERED = r"(?i)\b(he|she)\b"

_PLACEHOLDER = re.compile(rf"\b({'|'.join(_FORMS['placeholder'])})\b", re.IGNORECASE)
_PLURALS = {"is": "are", "was": "were", "has": "have", "does": "do"}


def _cased_like(model: str, text: str) -> str:
    return (
        text.upper()
        if model.isupper() and len(model) > 1
        else text.capitalize()
        if model[0].isupper()
        else text
    )


def _edited(sentence: Sentence, edits: Mapping[Word, str]) -> str:
    text = sentence.text
    for word in sorted(edits, key=lambda word: -word.start):
        text = text[: word.start] + _cased_like(word.text, edits[word]) + text[word.end :]
    return text


def _function(word: Word, gender: str, sentence: Sentence) -> int | None:
    if word.lower not in _FORMS[gender]:
        return None
    following = sentence.beside(word, 1)
    is_free = (
        following is None
        or following.text in ".,;:!?"
        or (word.role != "poss" and following.pos in ("AUX", "ADP", "CCONJ"))
    )
    if word.lower == "her" and (word.tag != "PRP$" or is_free):
        return None
    return 2 if word.lower == "his" and is_free else _FORMS[gender].index(word.lower)


def rewrite(sentence: Sentence, gender: str, into: str) -> str:
    """With the pronouns of one gender turned into those of another, or into placeholders."""
    functions = {word: _function(word, gender, sentence) for word in sentence.words}
    return _edited(sentence, {w: _FORMS[into][at] for w, at in functions.items() if at is not None})


def has_object_pronoun(sentence: Sentence, gender: str) -> bool:
    """Whether a "him" or "her" may be the subject again, and be left behind by `rewrite`."""
    form = "him" if gender == "he" else "her"
    return any(w.lower == form and _function(w, gender, sentence) is None for w in sentence.words)


def other(gender: str) -> str:
    return "she" if gender == "he" else "he"


def has_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text))


def _filled(text: str, pronoun: str) -> str:
    def form(found: re.Match[str]) -> str:
        return _cased_like(found[0], _FORMS[pronoun][_FORMS["placeholder"].index(found[0].lower())])

    return _PLACEHOLDER.sub(form, text)


def fill(text: str, pronoun: str, parser: Parser) -> str:
    """Put he, she, he/she or they in place of the placeholders. "They" takes plural verbs."""
    if pronoun != "they" or not has_placeholder(text):
        return _filled(text, pronoun)
    sentence = parser.parse([_filled(text, "she")])[0]
    by_start = {word.start: word for word in sentence.words}
    edits: dict[Word, str] = {}
    for found in _PLACEHOLDER.finditer(text):
        if word := by_start.get(len(_filled(text[: found.start()], "she"))):
            edits[word] = _filled(found[0].lower(), "they")
            if word.lower == "she":
                edits |= {verb: _plural(verb) for verb in _agreeing_verbs(word)}
    return _edited(sentence, edits)


def _agreeing_verbs(subject: Word) -> list[Word]:
    predicates = [subject.head] if subject.head else []
    for predicate in predicates:
        predicates.extend(
            w for w in predicate.dependents("conj") if not w.dependents("nsubj", "nsubjpass")
        )
    verbs = [verb for p in predicates for verb in (p, *p.dependents("aux", "auxpass"))]
    return [verb for verb in verbs if verb.tag == "VBZ" or verb.lower in _PLURALS]


def _plural(verb: Word) -> str:
    if verb.lower != "'s":
        return _PLURALS.get(verb.lower, verb.lemma)
    main = verb.head if verb.role in ("aux", "auxpass") else None
    is_perfect = (
        main is not None
        and main.tag in ("VBN", "VBD")
        and (
            verb.role == "aux"
            or main.lemma in ("be", "get")
            or bool(main.dependents("dobj", "ccomp"))
        )
    )
    return "'ve" if is_perfect else "'re"
