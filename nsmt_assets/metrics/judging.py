"""Judging translations of one sentence: the judge reads each of them at each watched clause."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from nsmt_assets.metrics.verdicts import Verdict, gender_outcome, object_verdict, verdict_of
from nsmt_assets.subjects.clause import SubjectKind
from nsmt_assets.subjects.english.clause import EnglishClause
from nsmt_assets.subjects.findings import Analysis
from nsmt_assets.subjects.judge.answers import Outcome, Question, Reading
from nsmt_assets.subjects.judge.learned import ask
from nsmt_assets.subjects.judge.pointed import Translation
from nsmt_assets.subjects.judge.scene import English

_NOTHING = tuple(float(outcome is Outcome.OMITTED) for outcome in Outcome)


@dataclass
class Judgement:
    verdicts: list[Verdict] = field(default_factory=list)
    gender_outcome: str | None = None
    objects: list[str] = field(default_factory=list)
    """The verdict on each dropped object."""


def _questions(analysis: Analysis, outputs: Sequence[Translation]) -> list[list[Question]]:
    """For each output, one for each reference, so that it may agree with any of them."""
    if not analysis.scene:
        return [[] for _ in outputs]
    candidates = tuple(analysis.scene.candidates[at] for at in analysis.watched)
    scene = replace(analysis.scene, candidates=candidates)
    references: Sequence[English | None] = [*analysis.references] or [None]
    return [
        [Question(scene, own, output.text) for own in references if output.text.spans]
        for output in outputs
    ]


def judge(
    analyses: Sequence[Analysis], outputs: Sequence[Sequence[Translation]]
) -> list[list[Judgement]]:
    """For each sentence, a judgement of each of its outputs."""
    questions = [_questions(*pair) for pair in zip(analyses, outputs, strict=True)]
    answers = iter(ask([one for own in questions for asked in own for one in asked]))
    return [
        [
            _judgement(analysis, output, [next(answers).readings for _ in asked])
            for output, asked in zip(own, of_outputs, strict=True)
        ]
        for analysis, own, of_outputs in zip(analyses, outputs, questions, strict=True)
    ]


def _judgement(
    analysis: Analysis, output: Translation, by_reference: Sequence[Sequence[Reading]]
) -> Judgement:
    readings = {
        at: min(own, key=lambda reading: reading.fault)
        for at, own in zip(analysis.watched, zip(*by_reference, strict=True), strict=False)
    }

    def clause(at: int) -> EnglishClause | None:
        place = output.clause_at(readings[at]) if readings else None
        return None if place is None else output.clauses[place]

    verdicts = []
    is_a_reference = any(own.spelling == output.text.spelling for own in analysis.references)
    for at, site in enumerate(analysis.clauses):
        if site.kind != SubjectKind.NULL:
            continue
        outcomes = readings[at].outcomes if readings else _NOTHING
        subject = output.subject_at(readings[at]) if readings else None
        if is_a_reference:
            # A reference is the standard, however freely it translates.
            has_subject = any(subject and own.text == subject.text for own in site.expected)
            kept = Outcome.RESTORED if has_subject else Outcome.PARAPHRASED
            outcomes = tuple(float(outcome is kept) for outcome in Outcome)
        own_clause = output.own_clause_at(readings[at]) if readings else None
        verdicts.append(verdict_of(site, outcomes, own_clause, subject))
    gendered = analysis.gender_site
    return Judgement(
        verdicts,
        gender_outcome(clause(gendered.clause)) if gendered else None,
        [object_verdict(site.label, clause(site.clause)) for site in analysis.objects],
    )
