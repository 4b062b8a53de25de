"""Choosing among a model's translations by reading each against its source, with no reference."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from nsmt_assets.metrics.judging import Judgement, judge, read
from nsmt_assets.metrics.verdicts import RESTORED
from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.subjects.analysis import Analysis, Parsers
from nsmt_assets.subjects.detection.detector import Documents
from nsmt_assets.subjects.english.canonical import parse_both_ways
from nsmt_assets.subjects.english.words import PRONOUNS

VERSION = 1
"""Raise it when a change here changes which translation is chosen."""

_MEANING, _SUBJECTS = 8.0, 0.3
"""Beside the model's own score. Chosen on the validation split of benchmarks/japanese.yaml."""
_LAYER = 12
"""The encoder's last, whose mean was trained to be alike for a sentence and its translation."""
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
    asking = {row: analysis.asks for row, analysis in enumerate(analyses)}
    parsed = parse_both_ways(texts, asking, parsers.english)[1]
    shares = map(_restored_share, judge(analyses, [*map(read, parsed)]))
    vectors = _vectors([*texts, *(source for source, _, _ in lines)])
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


def _vectors(texts: list[str]) -> dict[str, np.ndarray]:
    sums = (own.states[0].sum(axis=0) for own in ENCODER.read(texts, [_LAYER]))
    return {t: v / max(np.linalg.norm(v), 1e-9) for t, v in zip(texts, sums, strict=True)}
