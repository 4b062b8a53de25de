"""Judging whole lines: each is read without its markup, and one sentence at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from nsmt_assets.metrics.judging import Judgement, judge
from nsmt_assets.metrics.singular_they import is_singular_they
from nsmt_assets.metrics.verdicts import RESTORED, Verdict
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.subjects.english.canonical import parse_both_ways
from nsmt_assets.subjects.english.pointed import Translation
from nsmt_assets.subjects.findings import Analysis, joined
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


class _Stretch(NamedTuple):
    """The part of an output that translates one segment of its source, or several."""

    row: int
    start: int
    text: str
    analysis: Analysis


def judge_lines(
    analyses: Sequence[Analysis], outputs: Sequence[str], parser: Parser, *, shuffle: bool
) -> list[JudgedLine]:
    """Judge each output against its line. `shuffle` also asks what luck would give."""
    answers = [without_markup(output, "en") for output in outputs]
    stretches = _stretches(analyses, answers)
    places = [at for at, stretch in enumerate(stretches) if stretch.analysis.watched]
    open_ = [stretches[at] for at in places]
    as_given, canonical = parse_both_ways(
        answers, [(stretch.text, stretch.analysis.asks) for stretch in open_], parser
    )
    lines, parsed = list(map(JudgedLine, as_given)), list(map(Translation.of, canonical))
    half = len(open_) // 2 if shuffle else 0
    versions = [[own, parsed[at - half]] if half else [own] for at, own in enumerate(parsed)]
    judged = judge([stretch.analysis for stretch in open_], versions)
    for at, output, (found, *distant) in zip(places, parsed, judged, strict=True):
        stretch = stretches[at]
        line, earlier = lines[stretch.row], _texts_before(stretches, at)
        for verdict in found.verdicts:
            if is_singular_they(verdict, output.sentence, earlier, parser):
                verdict = replace(
                    verdict, verdict="correct", detail="singular_they", error_probability=None
                )
            line.judgement.verdicts.append(_in_line(verdict, stretch.start, outputs[stretch.row]))
        line.judgement.objects += found.objects
        line.judgement.gender_outcome = line.judgement.gender_outcome or found.gender_outcome
        for other in distant:
            restored = sum(verdict.verdict in RESTORED for verdict in other.verdicts)
            line.by_chance = (line.by_chance or 0) + restored
    return lines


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
