"""What the English side of a pair says of its subjects."""

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.languages.generic import words

_PRONOUNS = {word.lower(): word for word in ("I", "we", "you", "he", "she", "it", "they")}
_POINTING = ("this", "that", "these", "those")
_NO_ONE_DOES = words(
    "rain raining snow snowing hail cold hot warm dark late early time o'clock sunny windy cloudy "
    "seem take"
)


def english_subjects(sentence: Sentence) -> list[str]:
    """In order: a pronoun, "this", "noun", "nobody" (there is, it rains), "command" or "let's"."""
    found = []
    for word in sentence.words:
        if word.role == "expl":
            found.append("nobody")
        elif word.role in ("nsubj", "nsubjpass", "csubj") and word.head:
            if word.lower not in ("'s", "me", "us", "him", "her", "them"):
                found.append(_label(word, word.head))
        elif not word.head and word.tag == "VB" and not sentence.asks(word):
            is_formula = word.lower in ("thank", "let") and sentence.lower_beside(word, 1) != "'s"
            if is_formula:
                found.append("I" if word.lower == "thank" else "let")
            elif not word.dependents("nsubj", "nsubjpass", "csubj", "expl"):
                found.append("let's" if word.lower == "let" else "command")
    return found


def _label(subject: Word, verb: Word) -> str:
    if subject.lower == "it":
        around = [verb, *verb.dependents("acomp", "attr", "advmod", "xcomp")]
        is_extraposed = verb.lemma == "be" and any(w.dependents("ccomp", "xcomp") for w in around)
        if is_extraposed or any(word.lemma in _NO_ONE_DOES for word in around):
            return "nobody"
    if subject.lower in _POINTING and verb.role != "relcl":
        return "this"
    return _PRONOUNS.get(subject.lower, "noun")
