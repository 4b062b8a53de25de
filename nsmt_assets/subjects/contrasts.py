"""An English sentence with one subject swapped for one that its source rules out.

It is the method of ContraPro (Müller et al. 2018): a model should prefer the sentence as it was.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from nsmt_assets.parsing.sentence import Sentence, Word

CONTRASTS = ("person", "number", "gender")
_RIVALS = {
    "I": ("you he", "we", ""),
    "we": ("you they", "I", ""),
    "you": ("I we", "", ""),
    "he": ("I you", "they", "she"),
    "she": ("I you", "they", "he"),
    "it": ("I you", "they", ""),
    "they": ("we you", "he it", ""),
}
"""For each contrast, in order of preference."""
_ECHOES = {
    "I": "my mine myself",
    "we": "our ours ourselves",
    "you": "your yours yourself yourselves",
    "he": "his himself",
    "she": "her hers herself",
    "it": "its itself",
    "they": "their theirs themselves",
}
_PLURAL_WORDS = {"all", "both", "each", "together"}
_PARADIGMS = [
    ("am", "is", "are"),
    ("was", "was", "were"),
    ("have", "has", "have"),
    ("do", "does", "do"),
    ("'m", "'s", "'re"),
    ("'ve", "'s", "'ve"),
]
"""After I, after he, she or it, and after the rest."""


class Contrast(NamedTuple):
    kind: str
    rival: str
    text: str


def _agreeing(subject: Word) -> list[Word]:
    """The verbs that agree with it, also in the clauses that share it by coordination."""
    predicates = [subject.head] if subject.head else []
    for predicate in predicates:
        predicates += (
            w for w in predicate.dependents("conj") if not w.dependents("nsubj", "nsubjpass")
        )
    firsts = [min([p, *p.dependents("aux", "auxpass")], key=lambda w: w.index) for p in predicates]
    # The tagger may take the second verb of "I sing and dance" for an infinitive.
    bare = ["VB"] if firsts and firsts[0] is subject.head and firsts[0].tag == "VBP" else []
    return [v for v in firsts if v.tag in ("VBZ", "VBP", *bare) or v.lower in ("was", "were")]


def _stands_for_has(verb: Word) -> bool:
    """The parser often takes "he's seen it" for a passive, but that would have no object."""
    main = verb.head
    if not main or verb.role not in ("aux", "auxpass") or main.tag not in ("VBN", "VBD"):
        return False
    return verb.role == "aux" or main.lower in ("been", "got") or bool(main.dependents("dobj"))


def _inflected(verb: Word, subject: str) -> str:
    column = 0 if subject == "I" else 1 if subject in ("he", "she", "it") else 2
    is_perfect = verb.lower == "'s" and _stands_for_has(verb)
    for forms in _PARADIGMS[-1:] if is_perfect else _PARADIGMS:
        if verb.lower in forms:
            return forms[column]
    plain = verb.lemma if verb.tag == "VBZ" else verb.lower
    if column != 1 or verb.lower == "ai":
        return plain
    if re.search("[^aeiou]y$", plain):
        return f"{plain[:-1]}ies"
    return plain + ("es" if re.search("([sxz]|[cs]h|[^o]o)$", plain) else "s")


def _swapped(sentence: Sentence, subject: Word, rival: str) -> str:
    edits = {verb: _inflected(verb, rival) for verb in _agreeing(subject)} | {subject: rival}
    text = sentence.text
    for word in sorted(edits, key=lambda word: -word.start):
        new, before = edits[word], text[: word.start]
        # "I" has its capital anywhere, so only its place tells whether a sentence starts there.
        starts = word.text != "I" or bool(re.search(r"(^\W*|[.!?]\W+|[\"“])$", before))
        new = new.capitalize() if word.text[0].isupper() and starts else new
        new = new.replace("'", "’") if "’" in text[word.start : word.end] else new
        text = before + (new.lower() if text.islower() else new) + text[word.end :]
    return re.sub(r"\b([Aa])mn(?=['’]t)", r"\1ren", re.sub(r"(?<=I am)n['’]t", " not", text))


def contrasts(sentence: Sentence, start: int, admitted: Collection[str]) -> Iterator[Contrast]:
    """For the pronoun at `start`. None where another word would give the answer away."""
    subject = next((word for word in sentence.words if word.start == start), None)
    label = subject and ("I" if subject.lower == "i" else subject.lower)
    if not subject or not subject.head or label not in _RIVALS or label not in admitted:
        return
    words = {word.lower for word in sentence.words}
    # As in "You know it, don't you?"
    has_tag = re.search(rf", *[a-z'’ ]{{2,9}} {label} *\?", sentence.text, re.IGNORECASE)
    if not subject.role.startswith("nsubj") or words & {*_ECHOES[label].split()} or has_tag:
        return
    # "We are a doctor" and "I both left" are wrong whatever the source says.
    shows_number = subject.head.dependents("attr") or words & _PLURAL_WORDS
    for kind, rivals in zip(CONTRASTS, _RIVALS[label], strict=True):
        rival = next((name for name in rivals.split() if name not in admitted), None)
        if rival and not (kind == "number" and shows_number):
            yield Contrast(kind, rival, _swapped(sentence, subject, rival))
