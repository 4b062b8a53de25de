"""The objects that Chinese, Japanese and Korean drop, as a reference shows them."""

from collections.abc import Sequence
from dataclasses import dataclass

from nsmt_assets.subjects.clause import Clause, SubjectKind
from nsmt_assets.subjects.english.clause import EnglishClause
from nsmt_assets.subjects.english.words import PERSONAL
from nsmt_assets.subjects.languages.generic import Rules

_PRONOUNS = PERSONAL | {"it"}
_SPEAKERS = ("I", "we", "you")
_IDIOMS = ("excuse", "thank", "mention", "pardon")


@dataclass
class ObjectSite:
    clause: int
    """The index of the source clause that drops it."""
    label: str


def dropped_objects(
    clauses: Sequence[Clause], matched: Sequence[EnglishClause | None], rules: Rules
) -> list[ObjectSite]:
    found = []
    said = {rules.pronoun(w, c.sentence) for c in clauses[:1] for w in c.sentence.words}
    for index, (clause, english) in enumerate(zip(clauses, matched, strict=True)):
        if not english or english.lemma in _IDIOMS:
            continue
        for label in english.objects:
            # "It" and "them" may render a noun that is the object, or the topic.
            has_noun = rules.has_object(clause) or (
                clause.kind == SubjectKind.OVERT
                and not (clause.subject and rules.pronoun(clause.subject, clause.sentence))
            )
            is_person = label in _SPEAKERS
            if label in _PRONOUNS and label not in said and (is_person or not has_noun):
                found.append(ObjectSite(index, label))
    return found
