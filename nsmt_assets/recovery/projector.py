"""Projecting labels over the pairs of a table, with a corpus's alignment and language model."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from nsmt_assets.corpus.surveys import in_batches
from nsmt_assets.progress import Report
from nsmt_assets.recovery import alignment
from nsmt_assets.recovery.empties import Empty
from nsmt_assets.recovery.language_model import LanguageModel
from nsmt_assets.recovery.methods import Example
from nsmt_assets.recovery.pairing.translated import paired
from nsmt_assets.recovery.projection import AlignedPair, may_have_labels, project
from nsmt_assets.subjects.analysis import Parsers
from nsmt_assets.subjects.detection.detector import detector_for
from nsmt_assets.subjects.detection.sources import parse_source
from nsmt_assets.subjects.languages.registry import rules_for

TOKENS = ("foreign_tokens", "english_tokens")
MAY_HAVE_LABELS = (
    r"(?i)\b(i|we|you|he|she|it|they|me|us|him|her|them|this|that|these|those|to)\b|ing\b"
)
"""English without any of these has nothing to project, so it need not be parsed."""
_MOST_PAIRS_LEARNED = 150_000


def learned_from(pairs: pl.DataFrame) -> pl.DataFrame:
    """The pairs that the aligner and the language model see: evenly spread, and not too many."""
    return pairs.gather_every(pairs.height // _MOST_PAIRS_LEARNED + 1)


class Projector:
    def __init__(self, training: pl.DataFrame, aligner: Path, parsers: Parsers) -> None:
        self.aligner, self.parsers = aligner, parsers
        self.model = LanguageModel(
            s.lower().split() for s in learned_from(training)["foreign_tokens"]
        )

    def with_links(self, pairs: pl.DataFrame) -> pl.DataFrame:
        links = alignment.align(pairs.select(TOKENS).rows(), self.aligner)
        return pairs.with_columns(links=pl.Series(links, dtype=pl.String))

    def examples(self, pairs: pl.DataFrame, report: Report) -> Iterator[Example]:
        """Each pair's parsed source and labels. The table has both sides' tokens, and `links`."""
        for batch in in_batches(pairs, report):
            sources = parse_source(batch["foreign"].to_list(), self.parsers.source)
            english = self.parsers.english.parse(batch["english"].to_list())
            aligned = [
                AlignedPair(source, own, foreign.split(), target.split(), alignment.links_of(links))
                for source, own, (foreign, target, links) in zip(
                    sources, english, batch.select(*TOKENS, "links").rows(), strict=True
                )
            ]
            rules = rules_for(self.parsers.source.language)
            rows = [row for row, pair in enumerate(aligned) if may_have_labels(pair, rules)]
            found = dict(zip(rows, self._labels([aligned[row] for row in rows]), strict=True))
            yield from ((source, found.get(row, [])) for row, source in enumerate(sources))

    def _labels(self, pairs: Sequence[AlignedPair]) -> list[list[Empty]]:
        language, sources = self.parsers.source.language, [pair.source for pair in pairs]
        clauses = detector_for(language).clauses(sources)
        translations = paired(sources, clauses, [pair.english for pair in pairs], language)
        return [
            project(*own, rules_for(language), self.model)
            for own in zip(pairs, clauses, translations, strict=True)
        ]
