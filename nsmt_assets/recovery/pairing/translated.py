"""Source sentences beside one human translation, with their clauses paired."""

from collections.abc import Sequence
from dataclasses import dataclass

from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.recovery.pairing.by_meaning import partners
from nsmt_assets.recovery.pairing.passage import english_passage, source_passage
from nsmt_assets.recovery.pairing.relinking import by_need, by_person
from nsmt_assets.recovery.pairing.reweighing import may_be_null
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.english.clause import EnglishClause
from nsmt_assets.subjects.english.clauses import english_clauses
from nsmt_assets.subjects.english.words import PERSONAL
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.languages.registry import rules_for
from nsmt_assets.subjects.matching.pairing import lift_infinitives

_MOST_CLAUSES_TO_RELINK = 30


@dataclass
class Translation:
    sentence: Sentence
    clauses: list[EnglishClause]
    links: list[int | None]
    """For each clause of the source, the one here that translates it."""

    @property
    def matched(self) -> list[EnglishClause | None]:
        return [None if at is None else self.clauses[at] for at in self.links]


def may_matter(clauses: Sequence[Clause], rules: Rules) -> bool:
    """Whether the sentence may turn out to have a site, or a gender to guess."""
    if not rules.verbs_agree:
        return bool(clauses)
    return any(
        may_be_null(clause)
        or (clause.subject and clause.subject.lower in rules.genderless_pronouns)
        for clause in clauses
    )


def _matters(clauses: Sequence[Clause], english: Sequence[EnglishClause], rules: Rules) -> bool:
    """Whether any score could depend on the pairing, which is costly."""
    if rules.verbs_agree:
        return may_matter(clauses, rules) or any(clause.label in PERSONAL for clause in english)
    labels = {label for clause in english for label in (clause.label, *clause.objects)}
    return bool(labels & {*PERSONAL, "it"}) or any(clause.gold for clause in clauses)


def paired(
    sources: Sequence[Sentence],
    clauses: Sequence[Sequence[Clause]],
    sentences: Sequence[Sentence],
    language: str,
) -> list[Translation]:
    found, requests, rules = [], {}, rules_for(language)
    for row, (own, source, sentence) in enumerate(zip(clauses, sources, sentences, strict=True)):
        english = english_clauses(sentence)
        passage = english_passage(sentence, english)
        is_plain = len(own) == len(english) == 1
        found.append(Translation(sentence, english, [0 if is_plain else None] * len(own)))
        if own and english and not is_plain and _matters(own, english, rules):
            requests[row] = source_passage(source, own, language), passage
    for row, links in zip(requests, partners(list(requests.values())), strict=True):
        claimed = {link for link in links if link is not None}
        found[row].links = lift_infinitives(links, found[row].clauses, claimed)
        if len(links) <= _MOST_CLAUSES_TO_RELINK:
            relink = by_person if rules.verbs_agree else by_need
            relink(clauses[row], found[row].clauses, found[row].links, rules)
    return found
