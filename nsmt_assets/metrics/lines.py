"""Judging whole lines: each is read without its markup, and one sentence at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from nsmt_assets.metrics.judging import Judgement, Verdict, judge, read
from nsmt_assets.metrics.singular_they import is_singular_they
from nsmt_assets.metrics.verdicts import RESTORED
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.subjects.english.canonical import parse_both_ways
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
    places = [at for at, stretch in enumerate(stretches) if _has_anything_to_judge(stretch)]
    open_ = [stretches[at] for at in places]
    as_given, canonical = parse_both_ways(
        answers, [(stretch.text, stretch.analysis.asks) for stretch in open_], parser
    )
    lines, parsed = list(map(JudgedLine, as_given)), list(map(read, canonical))
    wanted = [stretch.analysis for stretch in open_]
    for at, output, found in zip(places, parsed, judge(wanted, parsed), strict=True):
        stretch = stretches[at]
        whole, earlier = lines[stretch.row].judgement, _texts_before(stretches, at)
        for verdict in found.verdicts:
            if is_singular_they(verdict, output.sentence, earlier, parser):
                verdict = replace(verdict, verdict="correct", detail="singular_they")
            whole.verdicts.append(_in_line(verdict, stretch.start, outputs[stretch.row]))
        whole.objects += found.objects
        whole.gender_outcome = whole.gender_outcome or found.gender_outcome
    if shuffle and (half := len(open_) // 2):
        for stretch, found in zip(open_, judge(wanted, parsed[half:] + parsed[:half]), strict=True):
            restored = sum(verdict.verdict in RESTORED for verdict in found.verdicts)
            lines[stretch.row].by_chance = (lines[stretch.row].by_chance or 0) + restored
    return lines


def _has_anything_to_judge(stretch: _Stretch) -> bool:
    analysis = stretch.analysis
    return bool(analysis.sites or analysis.gender_site or analysis.objects)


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
