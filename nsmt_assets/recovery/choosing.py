"""Choosing among several translations of each line, with no reference."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sacrebleu.metrics.helpers import extract_all_char_ngrams

from nsmt_assets.metrics.asides import answer_to
from nsmt_assets.metrics.lines import judge_lines
from nsmt_assets.metrics.readiness import is_no_translation
from nsmt_assets.progress import Report
from nsmt_assets.subjects.analysis import Parsers
from nsmt_assets.subjects.detection.detector import Documents, stretches
from nsmt_assets.subjects.findings import Analysis
from nsmt_assets.subjects.matching.vectors import meaning_vectors

VERSION = 5
"""Raise it when a change here changes which translation is chosen."""

_LEAST_FOR_A_SITE = 0.1
"""Lower than the scorer's, since a doubtful site's error counts only by its probability."""
_LINES_AT_ONCE, _CANDIDATES_AT_ONCE = 500, 2000
_LONGEST_NGRAM, _RECALL_OVER_PRECISION = 6, 2
"""As in chrF."""


class Weights(NamedTuple):
    """What each counts for in a candidate's merit, where one expected error costs 1."""

    support: float
    """Minus the logarithm of its rank in an n-best list, or else its chrF against the others."""
    meaning: float
    """The cosine of its meaning and the source's."""


_OF_SYSTEMS = Weights(support=0.05, meaning=0.1)
"""Chosen on the `dev` labels of real systems' outputs."""
_OF_A_LIST = Weights(support=0.08, meaning=2)
"""Chosen on the validation split of benchmarks/japanese.yaml. Ranks did as well there as the
model's scores, which each toolkit scales in its own way."""


@dataclass(frozen=True)
class _Line:
    source: str
    analysis: Analysis
    texts: Sequence[str]
    is_ranked: bool


def choose(
    sources: Sequence[str],
    candidates: Sequence[Sequence[str]],
    parsers: Parsers,
    documents: Documents,
    speakers: Sequence[str | None] = (),
    ranked: bool = False,
    progress: Callable[[int], None] = lambda done: None,
) -> list[int]:
    """Give the place of each source's best candidate. Of equals, that is the first.

    `ranked` says that they are one model's n-best list, with its best first. Where no subject is
    dropped, that one then stands. `progress` is told how many lines are done.
    """
    chosen = list[int]()
    size = max(_CANDIDATES_AT_ONCE // max(map(len, candidates), default=1), 1)
    for rows in stretches(documents, _LINES_AT_ONCE):
        analyses = parsers.analyse(
            sources[rows],
            documents=documents[rows],
            speakers=speakers[rows],
            least_for_a_site=_LEAST_FOR_A_SITE,
        )
        lines = [
            _Line(sources[row], analysis, candidates[row], ranked)
            for row, analysis in enumerate(analyses, rows.start)
        ]
        for start in range(0, len(lines), size):
            progress(len(chosen))
            merits = _merits(lines[start : start + size], parsers)
            chosen += [max(own, key=own.__getitem__) for own in merits]
    return chosen


def reread(
    sources: Sequence[str],
    documents: Documents,
    options: Sequence[Mapping[str, float]],
    parsers: Parsers,
    report: Report,
) -> list[str]:
    """Choose among one model's translations, each of which comes with its score."""
    texts = [sorted(own, key=own.__getitem__, reverse=True) for own in options]

    def tell(done: int) -> None:
        if done:
            report(f"reread {done:,} of {len(sources):,} sentences")

    chosen = choose(sources, texts, parsers, documents, ranked=True, progress=tell)
    return [own[at] for own, at in zip(texts, chosen, strict=True)]


def _merits(lines: Sequence[_Line], parsers: Parsers) -> list[dict[int, float]]:
    """For each line, by place, the merit of each candidate that could be the best."""
    answers = list(map(_answers, lines))
    vectors = meaning_vectors(
        text
        for line, own in zip(lines, answers, strict=True)
        for text in (line.source, *own.values())
        if len(own) > 1
    )
    found = [_before_judging(*own, vectors) for own in zip(lines, answers, strict=True)]
    rivals = [
        (row, at)
        for row, merits in enumerate(found)
        for at in merits
        if len(merits) > 1 and lines[row].analysis.sites
    ]
    analyses = [lines[row].analysis for row, _ in rivals]
    texts = [answers[row][at] for row, at in rivals]
    (judged,) = judge_lines(analyses, [texts], parsers.english, shuffle=False)
    for (row, at), line in zip(rivals, judged, strict=True):
        found[row][at] -= sum(own.error_probability or 0 for own in line.judgement.verdicts)
    return found


def _before_judging(
    line: _Line, answers: Mapping[int, str], vectors: Mapping[str, np.ndarray]
) -> dict[int, float]:
    """The judge is costly, so this leaves out what no verdict could bring to the top."""
    if len(answers) == 1:
        return dict.fromkeys(answers, 0.0)
    if line.is_ranked:
        weights, support = _OF_A_LIST, [-math.log(at + 1) for at in range(len(line.texts))]
    else:
        weights, support = _OF_SYSTEMS, _consensus([answer_to(line.source, t) for t in line.texts])
    merits = {
        at: weights.support * support[at] + weights.meaning * (vectors[text] @ vectors[line.source])
        for at, text in answers.items()
    }
    least = max(merits.values()) - sum(site.probability for site in line.analysis.sites)
    return {at: merit for at, merit in merits.items() if merit >= least}


def _answers(line: _Line) -> dict[int, str]:
    """By place, each distinct candidate that is in the running, without any reasoning."""
    if line.is_ranked and not line.analysis.sites:
        return {0: line.texts[0]}
    places = sorted(map(line.texts.index, set(line.texts)))
    answers = {at: answer_to(line.source, line.texts[at]) for at in places}
    if len(answers) == 1:
        return answers
    fit = {at: own for at, own in answers.items() if not is_no_translation(own, line.source)}
    return fit or answers


def _consensus(texts: Sequence[str]) -> list[float]:
    """Give each text's chrF, from 0 to 1, against the mean of the others' character n-grams."""
    each = [extract_all_char_ngrams(text, _LONGEST_NGRAM) for text in texts]
    pooled = [Counter[str]() for _ in range(_LONGEST_NGRAM)]
    for orders in each:
        for pool, own in zip(pooled, orders, strict=True):
            pool.update(own)
    others, weight = len(texts) - 1, _RECALL_OVER_PRECISION**2

    def f_score(own: Counter[str], pool: Counter[str]) -> float:
        shared = sum(min(count, (pool[gram] - count) / others) for gram, count in own.items())
        wanted = (pool.total() - own.total()) / others
        return shared and (1 + weight) * shared / (weight * wanted + own.total())

    return [sum(map(f_score, orders, pooled)) / _LONGEST_NGRAM for orders in each]
