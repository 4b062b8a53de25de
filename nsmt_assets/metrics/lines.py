"""Judging whole lines: each is read without its markup, and one sentence at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import NamedTuple

from nsmt_assets.metrics.judging import Judgement, judge
from nsmt_assets.metrics.singular_they import is_singular_they
from nsmt_assets.metrics.verdicts import RESTORED, Verdict, VerdictKind
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.subjects.english.canonical import parse_both_ways
from nsmt_assets.subjects.findings import Analysis, joined
from nsmt_assets.subjects.judge.pointed import Translation
from nsmt_assets.subjects.matching.sentence_alignment import Paragraph, aligned
from nsmt_assets.text.markup import PLACEHOLDER, without_markup

_SENTENCES_BACK = 2
"""How far a singular "they" may stand from the person whom it means."""


@dataclass
class JudgedLine:
    answer: Sentence
    """The output with its own case and punctuation, and its markup hidden."""
    judgement: Judgement = field(default_factory=Judgement)
    by_chance: int | None = None
    """How many of its sites a distant sentence's output restores."""

    def add(self, found: Judgement, distant: Sequence[Judgement]) -> None:
        """Take in one stretch of the line."""
        self.judgement.verdicts += found.verdicts
        self.judgement.objects += found.objects
        self.judgement.gender_outcome = self.judgement.gender_outcome or found.gender_outcome
        for other in distant:
            restored = sum(verdict.verdict in RESTORED for verdict in other.verdicts)
            self.by_chance = (self.by_chance or 0) + restored


class _Stretch(NamedTuple):
    """The part of an output that translates one segment of its source, or several."""

    row: int
    start: int
    text: str
    analysis: Analysis


def judge_lines(
    analyses: Sequence[Analysis], systems: Sequence[Sequence[str]], parser: Parser, *, shuffle: bool
) -> list[list[JudgedLine]]:
    """Judge each system's outputs against their lines. `shuffle` also asks what luck would give.

    No system's result depends on the others. They go together so that each source is read once.
    """
    answers = [[without_markup(output, "en") for output in outputs] for outputs in systems]
    stretches = [_stretches(analyses, own) for own in answers]
    watched = [[at for at, own in enumerate(all_) if own.analysis.watched] for all_ in stretches]
    open_ = [stretches[system][at] for system, places in enumerate(watched) for at in places]
    as_given, canonical = parse_both_ways(
        list(chain(*answers)), [(stretch.text, stretch.analysis.asks) for stretch in open_], parser
    )
    lines, parsed = iter(map(JudgedLine, as_given)), iter(map(Translation.of, canonical))
    versions = []
    for places in watched:
        own, half = list(islice(parsed, len(places))), len(places) // 2 if shuffle else 0
        versions += [[one, own[at - half]] if half else [one] for at, one in enumerate(own)]
    judged = zip(versions, judge([stretch.analysis for stretch in open_], versions), strict=True)
    found = [list(islice(lines, len(outputs))) for outputs in systems]
    for outputs, own_lines, all_, places in zip(systems, found, stretches, watched, strict=True):
        for at, ((output, *_), (judgement, *distant)) in zip(places, judged, strict=False):
            row, start, earlier = all_[at].row, all_[at].start, _texts_before(all_, at)
            verdicts = [_excused(own, output, earlier, parser) for own in judgement.verdicts]
            verdicts = [_in_line(own, start, outputs[row]) for own in verdicts]
            own_lines[row].add(replace(judgement, verdicts=verdicts), distant)
    return found


def _excused(verdict: Verdict, output: Translation, earlier: list[str], parser: Parser) -> Verdict:
    if not is_singular_they(verdict, output.sentence, earlier, parser):
        return verdict
    return replace(
        verdict, verdict=VerdictKind.CORRECT, detail="singular_they", error_probability=None
    )


def _stretches(analyses: Sequence[Analysis], answers: Sequence[str]) -> list[_Stretch]:
    parts = [analysis.parts or [analysis] for analysis in analyses]
    paragraphs = [
        Paragraph([part.wordings for part in own], answer)
        for own, answer in zip(parts, answers, strict=True)
    ]
    return [
        _Stretch(row, start, answers[row][start:end], joined([parts[row][at] for at in sentences]))
        for row, groups in enumerate(aligned(paragraphs))
        for sentences, start, end in groups
    ]


def _texts_before(stretches: Sequence[_Stretch], at: int) -> list[str]:
    first = at
    while first > max(at - _SENTENCES_BACK, 0) and stretches[first].analysis.continues:
        first -= 1
    return [stretch.text for stretch in stretches[first:at]]


def _in_line(verdict: Verdict, start: int, output: str) -> Verdict:
    """With its subject's offsets in the whole output, and a placeholder as it was written."""
    if not (subject := verdict.subject):
        return verdict
    subject = replace(subject, start=subject.start + start, end=subject.end + start)
    if PLACEHOLDER.fullmatch(written := output[subject.start : subject.end]):
        subject.text = written
    return replace(verdict, subject=subject)
