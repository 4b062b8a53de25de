"""Measures `nsmt choose` and `nsmt annotate` against labels, for docs/results.md.

python -m benchmarks.remedies choose|annotate|tvsub [dev]

Settings are chosen on `dev`. Without that word it scores the `test` part, which nobody reads.
"""

import sys
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import polars as pl

from benchmarks import labels
from benchmarks.formats import show
from benchmarks.places import data
from nsmt_assets import choose
from nsmt_assets.metrics import resampling
from nsmt_assets.metrics.pronoun_f1 import pronoun_counts
from nsmt_assets.metrics.registry import METRICS
from nsmt_assets.metrics.surface import surface_statistics
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.recovery.writing_in import dropped_subjects
from nsmt_assets.subjects.judge.scene import LEARNED
from nsmt_assets.subjects.languages.registry import rules_for
from training.judge.evaluate import kind_of, labelled_lines
from training.labels.lines import Labels, Line, Part

_WITH_REAL_OUTPUTS = ("ja", "zh", "es", "ko", "fi")
_CONFIRMING = ("chrf", "bleu", "pronoun_f1")


def _lines(
    language: str, part: Part, only_real: bool
) -> tuple[list[Line], list[str], list[Labels | None]]:
    """Give the labelled lines among the lines before them, each one's document, and its labels."""
    found = [
        (line, f"{corpus} {line.document}", labelled.get(line.number))
        for corpus, lines, labelled in labelled_lines(data("wmt").parent, language, part)
        if kind_of(corpus) == "real" or not only_real
        for line in lines
    ]
    lines, documents, labelled = map(list, zip(*found, strict=True))
    return lines, documents, labelled


def _ranged(
    rows: Sequence[Sequence[float]],
    documents: Sequence[str],
    figure: Callable[[np.ndarray], np.ndarray],
    form: str,
) -> str:
    """A figure of the rows' sums, with an interval that resamples whole documents."""
    counts = np.array(rows, float)
    by_document = np.array([counts[np.array(documents) == d].sum(0) for d in sorted({*documents})])
    with np.errstate(invalid="ignore", divide="ignore"):
        low, high = np.nanpercentile(figure(resampling.bootstrap(by_document).T), [2.5, 97.5])
    return f"{figure(counts.sum(0)):{form}} [{low:{form}}, {high:{form}}]"


def _statistics(texts: Sequence[str], reference: str) -> pl.DataFrame:
    """One row for each text, with the counts behind the scores that owe nothing to the judge."""
    surface, _ = surface_statistics(texts, [[reference] * len(texts)], lowercase=False)
    return pl.DataFrame(surface).hstack(pl.DataFrame(pronoun_counts(t, [reference]) for t in texts))


def _gain(
    name: str, tables: Sequence[pl.DataFrame], chosen: Sequence[int], units: list[str]
) -> str:
    """The chosen candidates' score, less that of candidates drawn at random."""
    metric, scale = METRICS[name], 100 if name == "pronoun_f1" else 1
    counts = [table.select(metric.columns).to_numpy() for table in tables]
    rows = [[*own[at], *own.mean(0)] for own, at in zip(counts, chosen, strict=True)]

    def gap(sums: np.ndarray) -> np.ndarray:
        ours, mean = (metric.formula(half.T) for half in np.split(sums, 2))
        return scale * (ours - mean)

    return _ranged(rows, units, gap, "+.1f")


def choosing(part: Part) -> Iterator[list[object]]:
    for language in _WITH_REAL_OUTPUTS:
        lines, documents, labelled = _lines(language, part, only_real=True)
        candidates = [
            [line.outputs[name] for name in own.systems] if own else [""]
            for line, own in zip(lines, labelled, strict=True)
        ]
        sources, speakers = [own.source for own in lines], [own.speaker or None for own in lines]
        best = choose(sources, candidates, language, documents=documents, speakers=speakers)
        rows, units, tables, chosen = [], [], [], []
        for at, (own, texts) in enumerate(zip(labelled, candidates, strict=True)):
            if not own or len(texts) < 2:
                continue
            letters = [[r.letter.coarse != "R" for r in site.renderings[1:]] for site in own.sites]
            faults = np.reshape(letters, (-1, len(texts))).sum(0)
            chosen.append(texts.index(best[at]))
            rows.append([faults[chosen[-1]], faults.min(), faults.mean(), len(own.sites)])
            units.append(documents[at])
            tables.append(_statistics(texts, lines[at].reference))
        _, least, mean, sites = np.sum(rows, 0)
        yield [
            language,
            f"{len(rows):,}; {sites:,.0f}",
            f"{mean / sites:.0%}",
            _ranged(rows, units, lambda sums: 1 - sums[0] / sums[2], ".0%"),
            f"{1 - least / mean:.0%}",
            *(_gain(name, tables, chosen, units) for name in _CONFIRMING),
        ]


def _is_meant(pronoun: str, who: Sequence[str], language: str) -> bool:
    """Finnish writes one word for he and she."""
    forms = rules_for(language).pronoun_forms["subject"]
    return any(forms[pronoun] == forms[other] for other in who)


def annotating(part: Part) -> Iterator[list[object]]:
    for language in LEARNED:
        lines, documents, labelled = _lines(language, part, only_real=False)
        sources, speakers = [own.source for own in lines], [own.speaker or None for own in lines]
        found = dropped_subjects(sources, Parser(language), documents, speakers)
        rows, units = [], []
        for own, subjects, document in zip(labelled, found, documents, strict=True):
            if own:
                fits = [
                    _is_meant(str(subject.empty.pronoun), site.who, language)
                    for subject in subjects
                    for site in own.sites
                    if site.span[0] < subject.verb[1] and subject.verb[0] < site.span[1]
                ]
                rows.append([sum(fits), fits.count(False), len(subjects), len(own.sites)])
                units.append(document)
        right, wrong, written, sites = np.sum(rows, 0)
        yield [
            language,
            f"{written:,}",
            _ranged(rows, units, lambda sums: sums[0] / sums[2], ".0%"),
            f"{wrong / written:.0%}",
            f"{1 - (right + wrong) / written:.0%}",
            f"{right / sites:.0%}",
        ]


if __name__ == "__main__":
    part = Part(sys.argv[2]) if sys.argv[2:] else Part.TEST
    if sys.argv[1] == "choose":
        header = ["lines; sites", "faults", "avoided", "at best", *_CONFIRMING]
        show(["", *header], choosing(part))
    elif sys.argv[1] == "annotate":
        show(["", "written", "right", "wrong", "at no site", "recall"], annotating(part))
    else:
        header = ["n", "precision", "recall", "F1", "F1, also in the right place"]
        show(["", *header], labels.against_wang_s_oracle(part))
