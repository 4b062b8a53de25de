"""What, in the source, tells the gender of a third-person subject."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from nsmt_assets.parsing.sentence import Word
from nsmt_assets.subjects.clause import Clause, SubjectKind
from nsmt_assets.subjects.languages.generic import Rules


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


def sentence_cues(clause: Clause, clauses: list[Clause], rules: Rules) -> Iterator[Cue]:
    """Cues in the clause, then in the other clauses that may speak of the same person."""
    others = [c for c in clauses if c is not clause and (3, "Sing") in c.agreements]
    for other in [clause, *others]:
        if other.subject is None or other.subject.lower in rules.genderless_pronouns:
            cue = own_cue(other, rules) if other.kind != SubjectKind.IMPERSONAL else None
        else:
            # A name that comes later is someone else: "he said that Tom left".
            is_antecedent = other.verb.index < clause.verb.index or clause.type == "adverbial"
            cue = word_cue(other.subject, rules) if is_antecedent else None
        if cue:
            yield cue
    sentence = clause.sentence
    for word in sentence.words[: clause.verb.index]:
        # Someone named in an earlier clause, or an opening "Nata a Roma," may be the subject.
        is_earlier = (
            word not in clause.before
            and word.role != "vocative"
            and word.features.get("Case") not in ("Ine", "Ill", "Ela")
        )
        is_place = word.pos == "PROPN" and sentence.lower_beside(word, -1) in ("en", "in")
        if is_earlier and not is_place and (cue := word_cue(word, rules)):
            yield cue
        elif (
            (
                word.index <= 1
                and word.features.get("VerbForm") == "Part"
                and word.features.get("Number") == "Sing"
            )
            and (gender := {"Masc": "he", "Fem": "she"}.get(word.features.get("Gender", "")))
        ) and (word.index < clauses[0].verb.index):
            yield Cue("participle", gender)


def paragraph_cues(
    earlier: Sequence[Word], others: Sequence[Clause], rules: Rules
) -> Iterator[Cue]:
    """Cues in a line's other sentences: among the earlier ones' words, and in all their clauses."""
    yield from filter(None, (word_cue(word, rules) for word in earlier if word.role != "vocative"))
    for other in others:
        is_third = other.kind == SubjectKind.NULL and (3, "Sing") in other.agreements
        if is_third and (cue := own_cue(other, rules)):
            yield cue


def word_cue(word: Word, rules: Rules) -> Cue | None:
    if word.features.get("Number") == "Plur" and word.pos == "NOUN":
        return None
    if gender := rules.gendered_words.get(word.lower) or rules.gendered_words.get(word.lemma):
        return Cue("pronoun" if word.pos == "PRON" else "noun", gender)
    is_name = word.pos == "PROPN" or (word.index > 0 and word.text.istitle() and word.pos != "PRON")
    return Cue("name", None) if is_name else None


def cue_word(clause: Clause, rules: Rules) -> Word | None:
    """The word of the clause with which its cue first shows, reading on from the verb."""
    if cue := rules.agreeing_word(clause):
        for count, word in enumerate(clause.after, start=1):
            if rules.agreeing_word(replace(clause, after=clause.after[:count])) == cue:
                return word
    return None


def cue_words(clauses: list[Clause], verb_start: int, rules: Rules) -> list[Word]:
    """The words that tell the gender of the subject of the verb at that offset."""
    clause = next((c for c in clauses if c.verb.start == verb_start), None)
    if clause is None:
        return []
    earlier = clause.sentence.words[: clause.verb.index]
    found = [word for word in earlier if word not in clause.before and word_cue(word, rules)]
    return [*found, *filter(None, [cue_word(clause, rules)])]
