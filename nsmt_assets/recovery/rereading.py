"""Choosing among a model's translations by reading each against its source, with no reference."""

from collections.abc import Callable, Mapping, Sequence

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
        for row, merits in zip(part, _merits(lines, parsers), strict=True):
            chosen[row] = max(merits, key=merits.__getitem__)
    return chosen


def _merits(
    lines: Sequence[tuple[str, Analysis, Mapping[str, float]]], parsers: Parsers
) -> list[dict[str, float]]:
    """For each line, the merit of each option that could be the best.

    That is the model's score, the cosine of its meaning and the source's, and the share of the
    dropped subjects that it restores as a pronoun. The last is costly, so it is worked out only
    where it could decide.
    """
    vectors = meaning_vectors(text for source, _, options in lines for text in (source, *options))
    found = []
    for source, _, options in lines:
        merits = {
            text: score + _MEANING * float(vectors[text] @ vectors[source])
            for text, score in options.items()
        }
        least = max(merits.values()) - _SUBJECTS
        found.append({text: merit for text, merit in merits.items() if merit >= least})
    rivals = [(at, text) for at, merits in enumerate(found) if len(merits) > 1 for text in merits]
    analyses, texts = [lines[at][1] for at, _ in rivals], [text for _, text in rivals]
    (judged,) = judge_lines(analyses, [texts], parsers.english, shuffle=False)
    for (at, text), line in zip(rivals, judged, strict=True):
        found[at][text] += _SUBJECTS * _restored_share(line.judgement)
    return found


def _restored_share(judgement: Judgement) -> float:
    restored = sum(
        found.verdict in RESTORED and bool(found.subject and found.subject.text in PRONOUNS)
        for found in judgement.verdicts
    )
    return restored / len(judgement.verdicts)
