"""Choosing among a model's translations by reading each against its source, with no reference."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from nsmt_assets.metrics.judging import Judgement
from nsmt_assets.metrics.lines import judge_lines
from nsmt_assets.metrics.verdicts import RESTORED
from nsmt_assets.subjects.analysis import Parsers
from nsmt_assets.subjects.detection.detector import Documents
from nsmt_assets.subjects.english.words import PRONOUNS
from nsmt_assets.subjects.findings import Analysis
from nsmt_assets.subjects.matching.vectors import meaning_vectors

VERSION = 4
"""Raise it when a change here changes which translation is chosen."""

_MEANING, _SUBJECTS = 8.0, 0.3
"""Beside the model's own score. Chosen on the validation split of benchmarks/japanese.yaml."""
_SOURCES_AT_ONCE = 100


class _Candidate(NamedTuple):
    text: str
    model: float
    """Its log-probability, by the length."""
    meaning: float
    """The cosine of its vector and the source's."""
    subjects: float
    """The share of the source's dropped subjects that it restores as a pronoun."""

    @property
    def merit(self) -> float:
        return self.model + _MEANING * self.meaning + _SUBJECTS * self.subjects


def reread(
    sources: Sequence[str],
    documents: Documents,
    options: Sequence[Mapping[str, float]],
    parsers: Parsers,
    report: Callable[[str], None],
) -> list[str]:
    """One of each source's options, which come with the model's scores. Where no subject is
    dropped, that is the model's own choice."""
    chosen = [max(own, key=own.__getitem__) for own in options]
    analyses = parsers.analyse(sources, documents=documents)
    rows = [row for row, analysis in enumerate(analyses) if analysis.sites]
    for start in range(0, len(rows), _SOURCES_AT_ONCE):
        if start:
            report(f"reread {start:,} of {len(rows):,} sentences that drop a subject")
        part = rows[start : start + _SOURCES_AT_ONCE]
        lines = [(sources[row], analyses[row], options[row]) for row in part]
        for row, own in zip(part, _weighed(lines, parsers), strict=True):
            chosen[row] = max(own, key=lambda candidate: candidate.merit).text
    return chosen


def _weighed(
    lines: Sequence[tuple[str, Analysis, Mapping[str, float]]], parsers: Parsers
) -> list[list[_Candidate]]:
    texts = [text for _, _, options in lines for text in options]
    analyses = [analysis for _, analysis, options in lines for _ in options]
    (judged,) = judge_lines(analyses, [texts], parsers.english, shuffle=False)
    shares = (_restored_share(line.judgement) for line in judged)
    vectors = meaning_vectors([*texts, *(source for source, _, _ in lines)])
    return [
        [
            _Candidate(text, score, float(vectors[text] @ vectors[source]), next(shares))
            for text, score in options.items()
        ]
        for source, _, options in lines
    ]


def _restored_share(judgement: Judgement) -> float:
    restored = sum(
        found.verdict in RESTORED and bool(found.subject and found.subject.text in PRONOUNS)
        for found in judgement.verdicts
    )
    return restored / len(judgement.verdicts)
