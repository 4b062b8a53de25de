"""Sites where verbs do not agree: an English pronoun that has no counterpart in the source."""

from collections import Counter
from dataclasses import dataclass

from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.english import EnglishClause
from nsmt_assets.subjects.languages.generic import Rules

AGREEMENT_OF = {
    "I": (1, "Sing"),
    "we": (1, "Plur"),
    "you": (2, None),
    **dict.fromkeys(("he", "she", "it", "noun"), (3, "Sing")),
    **dict.fromkeys(("they", "nouns"), (3, "Plur")),
}
_PRONOUNS = frozenset(AGREEMENT_OF) - {"noun", "nouns"}
_WEATHER = frozenset(
    [
        "rain",
        "snow",
        "hot",
        "cold",
        "cloudy",
        "sunny",
        "warm",
        "dark",
        "late",
        "early",
        "o'clock",
        "time",
        "windy",
        "raining",
    ]
)

_IDIOMS = ("excuse", "thank", "mention", "pardon")


@dataclass
class ObjectSite:
    clause: int
    """The index of the source clause that drops it."""
    label: str


def said(sentence: Sentence, rules: Rules) -> Counter[str | None]:
    """The English pronouns that the source's own words stand for."""
    return Counter(rules.pronoun(word, sentence) for word in sentence.words)


def likeness(clause: Clause, english: EnglishClause, rules: Rules) -> float:
    """How well the two clauses' subjects fit, and whether both are the main one."""
    label = english.subject.label if english.subject else None
    own = clause.subject and rules.pronoun(clause.subject, clause.sentence)
    score = 0.8 * (clause.type == english.type == "main")
    if english.imperative or label is None:
        return score + (1.0 if clause.kind == "imperative" and english.imperative else -0.3)
    if own:
        return score + (2.0 if own == label else -0.5)
    if clause.subject:
        return score + 1.2 * (label not in _PRONOUNS)
    return score + (1.0 if label in _PRONOUNS and not said(clause.sentence, rules)[label] else 0.0)


def weigh(clause: Clause, english: EnglishClause | None, rules: Rules) -> None:
    """A clause is a site only if the reference gives it a pronoun that the source nowhere has."""
    is_own = english and english.finite and english.source_of_subject == "own"
    label = english.subject.label if english and english.subject and is_own else None
    if not english or label not in _PRONOUNS:
        if clause.kind != "null":
            return
        if english and english.imperative:
            clause.kind = "imperative"
        else:
            clause.kind = "impersonal" if label == "there" else "overt" if label else "shared"
        return
    # "Tom and I" counts as we, though the source may name both.
    if said(clause.sentence, rules)[label] or (
        label == "we" and english.subject and english.subject.text != "we"
    ):
        clause.kind = "shared" if clause.kind == "null" else clause.kind
    elif label in ("I", "we", "you"):
        # In 頭が痛い, "I have a headache", the subject that is there is not the one English needs.
        has_person = clause.subject is not None and (
            clause.subject.pos == "PROPN" or bool(rules.pronoun(clause.subject, clause.sentence))
        )
        if not (clause.kind == "overt" and has_person) and clause.kind != "imperative":
            clause.kind, clause.subject = "null", None
    elif clause.kind == "null" and _is_empty_it(english):
        clause.kind = "impersonal"
    elif (
        clause.kind == "null"
        and english.subject
        and english.subject.text in ("this", "that")
        and _points(clause)
    ):
        clause.kind = "overt"


def _is_empty_it(english: EnglishClause) -> bool:
    is_it = english.subject is not None and english.subject.text == "it"
    return is_it and (english.extraposed or bool(_WEATHER.intersection(english.words)))


def _points(clause: Clause) -> bool:
    """Whether a word such as この or ここ already renders the English "this"."""
    return any(word.pos in ("DET", "PRON") for word in clause.before)


def dropped_objects(
    clauses: list[Clause], matched: list[EnglishClause | None], rules: Rules
) -> list[ObjectSite]:
    found = []
    for index, (clause, english) in enumerate(zip(clauses, matched, strict=True)):
        for label in english.objects if english and english.lemma not in _IDIOMS else ():
            # "It" and "them" may render a noun that is the object, or the topic.
            has_noun = rules.has_object(clause) or (
                clause.kind == "overt"
                and not (clause.subject and rules.pronoun(clause.subject, clause.sentence))
            )
            is_person = label in ("I", "we", "you")
            if (
                label in _PRONOUNS
                and not said(clause.sentence, rules)[label]
                and (is_person or not has_noun)
            ):
                found.append(ObjectSite(index, label))
    return found
