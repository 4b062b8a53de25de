"""What, in the source, tells the gender of a third-person subject."""

from typing import NamedTuple

from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.rules.generic import Rules
from nsmt_assets.subjects.sentence import Word


class Cue(NamedTuple):
    kind: str
    """participle, adjective, predicate_noun, name, pronoun or noun."""
    gender: str | None
    """he or she; None for a name, which tells a gender that we cannot read."""


def own_cue(clause: Clause, rules: Rules) -> Cue | None:
    """A word of the clause itself that agrees with its subject."""
    found = rules.agreeing_word(clause)
    if clause.gold:
        return (
            Cue(found[0] if found else "marked", clause.gold_gender) if clause.gold_gender else None
        )
    return Cue(*found) if found else None


def sentence_cue(clause: Clause, clauses: list[Clause], rules: Rules) -> Cue | None:
    """A cue in the clause, or in another clause that may speak of the same person."""
    others = [c for c in clauses if c is not clause and (3, "Sing") in c.agreements]
    if cue := own_cue(clause, rules):
        return cue
    for other in others:
        if other.subject is None or other.subject.lower in rules.genderless_pronouns:
            if other.kind != "impersonal" and (cue := own_cue(other, rules)):
                return cue
        elif cue := word_cue(other.subject, rules):
            return cue
    first = min(c.verb.index for c in clauses)
    for word in clause.sentence.words[: clause.verb.index]:
        # What is named before the clause, other than in its own object, may be its antecedent.
        if (
            (word.index < first or word not in clause.before)
            and word.role not in ("obj", "iobj", "vocative")
            and (cue := word_cue(word, rules))
        ):
            if (
                cue.kind != "name"
                or word.role in ("nsubj", "appos", "flat", "root")
                or clause.verb.index > first
            ):
                return cue
    return None


def word_cue(word: Word, rules: Rules) -> Cue | None:
    if gender := rules.gendered_words.get(word.lower) or rules.gendered_words.get(word.lemma):
        return Cue("pronoun" if word.pos == "PRON" else "noun", gender)
    if word.pos == "PROPN" or (word.text[0].isupper() and word.is_nominal and word.pos != "PRON"):
        return Cue("name", None)
    return None
