"""Judging outputs: first find each site's clause, blind to its subject, and only then read that."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from nsmt_assets.metrics.case import Case
from nsmt_assets.metrics.verdicts import gender_outcome, object_verdict, verdict_of
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.subjects.english.clause import EnglishClause, Subject
from nsmt_assets.subjects.english.clauses import english_clauses, participants
from nsmt_assets.subjects.findings import Analysis
from nsmt_assets.subjects.matching.matcher import Matching, Request
from nsmt_assets.subjects.matching.pairing import lift_infinitives
from nsmt_assets.subjects.matching.passage import Passage, english_passage
from nsmt_assets.subjects.sites import SourceClause
from nsmt_assets.subjects.translated import MATCHER


@dataclass
class Verdict:
    site: SourceClause
    verdict: str
    detail: str | None
    subject: Subject | None


@dataclass
class Judgement:
    verdicts: list[Verdict] = field(default_factory=list)
    gender_outcome: str | None = None
    objects: list[str] = field(default_factory=list)
    """The verdict on each dropped object."""


class Output(NamedTuple):
    sentence: Sentence
    clauses: list[EnglishClause]
    passage: Passage


def read(sentence: Sentence) -> Output:
    clauses = english_clauses(sentence)
    return Output(sentence, clauses, english_passage(sentence, clauses))


def judge(analyses: Sequence[Analysis], outputs: Sequence[Output]) -> list[Judgement]:
    requests = [
        Request(
            analysis.source,
            output.passage,
            analysis.reference_passage,
            [clause.reference for clause in analysis.clauses],
        )
        for analysis, output in zip(analyses, outputs, strict=True)
    ]
    return list(map(_judgement, analyses, outputs, MATCHER.match(requests)))


def _opening_words(output: Sentence, clauses: list[EnglishClause]) -> frozenset[str]:
    heads = {clause.head for clause in clauses}
    found, opens = set[str](), True
    for word in output.words:
        if opens and word.index not in heads and word.role not in ("aux", "auxpass"):
            found |= {word.lemma, word.lower}
        opens = word.is_punctuation or (opens and word.pos in ("ADV", "INTJ"))
    return frozenset(found)


def _judgement(analysis: Analysis, written: Output, matching: Matching) -> Judgement:
    output, clauses, _ = written
    claimed = {m.clause for m in matching.matches if m.clause is not None and not m.merged}
    places = lift_infinitives([match.clause for match in matching.matches], clauses, claimed)
    partners = [None if at is None else clauses[at] for at in places]
    gained = frozenset(Counter(participants(output.words)) - Counter(analysis.participants))
    subjects = frozenset("you" if clause.imperative else clause.label for clause in clauses)
    opening_words = _opening_words(output, clauses)
    lemmas = frozenset(clause.lemma for clause in clauses)
    verdicts = []
    for site, match, found in zip(analysis.clauses, matching.matches, partners, strict=True):
        if site.kind == "null":
            case = Case(
                site,
                analysis.verbs_agree,
                analysis.reference_passage is not None,
                None if site.reference is None else analysis.reference[site.reference],
                found,
                match.merged,
                matching.translates,
                matching.looks_whole,
                match.as_full_as_reference,
                gained,
                opening_words,
                lemmas,
                subjects,
            )
            verdicts.append(Verdict(site, *verdict_of(case), case.subject))
    gendered = analysis.gender_site
    return Judgement(
        verdicts,
        gender_outcome(partners[gendered.clause]) if gendered else None,
        [object_verdict(site.label, partners[site.clause]) for site in analysis.objects],
    )
