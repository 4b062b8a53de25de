"""Sentences beside their references: which clauses are sites, who is meant, and who was written."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.subjects.clause import Clause, SubjectKind
from nsmt_assets.subjects.english.canonical import parse_both_ways
from nsmt_assets.subjects.english.clause import Subject, move_subjects
from nsmt_assets.subjects.english.words import PERSONAL
from nsmt_assets.subjects.findings import Analysis
from nsmt_assets.subjects.gender_sites import gender_site
from nsmt_assets.subjects.gold import GoldSite, enforce
from nsmt_assets.subjects.judge.answers import Belief, Outcome, Question
from nsmt_assets.subjects.judge.facts import as_site, may_be_site
from nsmt_assets.subjects.judge.learned import ask
from nsmt_assets.subjects.judge.pointed import Translation
from nsmt_assets.subjects.judge.scene import PERSONS, Scene
from nsmt_assets.subjects.judge.scenes import decide, is_open
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.languages.registry import rules_for
from nsmt_assets.subjects.objects import dropped_objects
from nsmt_assets.subjects.segments import Segment
from nsmt_assets.subjects.sites import describe
from nsmt_assets.subjects.statements import is_a_statement

_Reference = tuple[int, Translation]
"""With its offset in its line."""


def described(
    segments: Sequence[Segment],
    clauses: Sequence[list[Clause]],
    scenes: Sequence[Scene],
    gold: Mapping[int, list[GoldSite]],
    english: Parser,
    least_for_a_site: float,
) -> tuple[list[Analysis], list[list[Sentence]]]:
    """Each segment's analysis, and its references parsed as they were given.

    No output is seen here, so all systems are judged on the same sites.
    """
    rules = rules_for(scenes[0].language)
    references: list[list[_Reference]] = [[] for _ in segments]
    as_given: list[list[Sentence]] = [[] for _ in segments]
    rows = [row for row, own in enumerate(clauses) if own]
    for side in zip(*(segment.references for segment in segments), strict=True):
        asking = [(side[row][1], clauses[row][-1].question) for row in rows]
        plain, parsed = parse_both_ways([text for _, text in side], asking, english)
        for own, sentence in zip(as_given, plain, strict=True):
            own.append(sentence)
        for row, sentence in zip(rows, parsed, strict=True):
            if sentence.words:
                references[row].append((side[row][0], Translation.of(sentence)))
    asked = [
        (row, question)
        for row in rows
        if _matters(clauses[row], references[row], rules)
        for question in [Question(scenes[row], own.text) for _, own in references[row]]
        or [Question(scenes[row])]
    ]
    beliefs: list[list[list[Belief]]] = [[] for _ in segments]
    for (row, _), answer in zip(asked, ask([question for _, question in asked]), strict=True):
        beliefs[row].append(answer.beliefs)
    analyses = [
        _analysis(*own, gold.get(row), rules, least_for_a_site)
        for row, own in enumerate(zip(clauses, scenes, references, beliefs, strict=True))
    ]
    return analyses, as_given


def _matters(clauses: Sequence[Clause], references: Sequence[_Reference], rules: Rules) -> bool:
    """Whether any score could depend on the judge's reading, which is costly."""
    english = [clause for _, own in references[:1] for clause in own.clauses]
    objects = {label for clause in english for label in clause.objects} - {"noun"}
    has_pronoun = any(clause.label in PERSONAL for clause in english)
    return any(map(may_be_site, clauses)) or has_pronoun or bool(objects and not rules.verbs_agree)


def _links(
    clauses: Sequence[Clause], beliefs: Sequence[Belief], reference: Translation
) -> list[int | None]:
    """For each clause, the reference's. A site, or else the surer claim, has the first choice."""
    readings = {at: own.reference for at, own in enumerate(beliefs) if own.reference}
    links: list[int | None] = [None] * len(clauses)
    for at in sorted(
        readings, key=lambda at: (clauses[at].kind != SubjectKind.NULL, -readings[at].sureness)
    ):
        wanted = reference.clause_at(readings[at])
        links[at] = None if wanted in links else wanted
    return links


def _expected(belief: Belief, start: int, reference: Translation) -> list[Subject]:
    """The subject that the reference gives a clause, if it gives it one."""
    if not (reading := belief.reference) or not (subject := reference.subject_at(reading)):
        return []
    if reading.outcomes[Outcome.RESTORED] + reading.outcomes[Outcome.WRONG] < 0.5:
        return []
    return [replace(subject, start=subject.start + start, end=subject.end + start)]


def _settled(
    clause: Clause, belief: Belief, references: Sequence[_Reference], rules: Rules
) -> Belief:
    """What the first reference shows: a seeming command may be a statement, and a third person
    that it gives as "I" or "you" is the zero person."""
    if rules.has_zero_person and references and as_site(clause).agreements == {(3, "Sing")}:
        labels = {subject.label for subject in _expected(belief, *references[0])}
        if labels & {"I", "we", "you"}:
            return belief._replace(is_site=0.0)
    if clause.kind == SubjectKind.IMPERATIVE and belief.reference:
        first = references[0][1]
        at = first.clause_at(belief.reference)
        if at is not None and is_a_statement(clause, first.clauses[at], rules):
            probability = clause.probabilities.get(SubjectKind.NULL, 0) + clause.probabilities.get(
                SubjectKind.IMPERATIVE, 1
            )
            return belief._replace(is_site=max(belief.is_site, min(probability, 1.0)))
    return belief


def _analysis(
    clauses: list[Clause],
    scene: Scene,
    references: Sequence[_Reference],
    beliefs: Sequence[Sequence[Belief]],
    gold: list[GoldSite] | None,
    rules: Rules,
    least_for_a_site: float,
) -> Analysis:
    """`beliefs` has a list for each reference, or one where there is none, or none at all."""
    first_beliefs = beliefs[0] if beliefs else ()
    for clause, belief in zip(clauses, first_beliefs, strict=False):
        if is_open(clause, scene.language):
            decide(clause, _settled(clause, belief, references, rules), rules, least_for_a_site)
    if gold is not None:
        enforce(gold, clauses)
    analysis = Analysis([], bool(clauses) and clauses[-1].question)
    for at, clause in enumerate(clauses):
        expected = [
            subject
            for own, reference in zip(beliefs, references, strict=False)
            for subject in _expected(own[at], *reference)
        ]
        meant = dict(zip(PERSONS, beliefs[0][at].who, strict=True)) if beliefs else {}
        analysis.clauses.append(describe(clause, expected, meant, rules))
    if beliefs and references:
        start, first = references[0]
        links = _links(clauses, beliefs[0], first)
        move_subjects(first.clauses, start)
        analysis.reference = first.clauses
        for own, link in zip(analysis.clauses, links, strict=True):
            own.reference = link
        analysis.gender_site = gender_site(clauses, analysis, rules)
        matched = [None if link is None else first.clauses[link] for link in links]
        analysis.objects = [] if rules.verbs_agree else dropped_objects(clauses, matched, rules)
    analysis.scene, analysis.references = scene, [own.text for _, own in references]
    return analysis
