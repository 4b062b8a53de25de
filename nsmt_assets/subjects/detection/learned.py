"""The learned detector: a tagger finds the verbs and their kinds, and rules read their forms."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nsmt_assets.locations import BUNDLED
from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.detection.decoding import decoded
from nsmt_assets.subjects.languages.registry import rules_for

WEIGHTS = BUNDLED / "detector" / "tagger.safetensors"
_EDITION = 2
"""Of the code around the weights. Raise it when that code finds anything different."""


@cache
def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:8]


@dataclass(frozen=True)
class LearnedDetector:
    language: str
    weights: Path = WEIGHTS

    @property
    def identity(self) -> str:
        """The weights name the encoder that they adapt, so their digest covers it."""
        return f"learned-{_EDITION}-{_digest(self.weights)}"

    def clauses(
        self, sentences: Sequence[Sentence], documents: Sequence[str | None] | None = None
    ) -> list[list[Clause]]:
        rules = rules_for(self.language)
        stretches = [
            (sentence.words, earlier)
            for sentence, earlier in zip(sentences, _earlier(sentences, documents), strict=True)
            if not sentence.gold
        ]
        if not any(words for words, _ in stretches):
            return [rules.clauses(sentence) for sentence in sentences]
        # Before torch is imported, so that a missing encoder is reported at once.
        ENCODER.fetch()
        from nsmt_assets.subjects.detection.tagging import tagged

        tags = iter(tagged(stretches, self.language, self.weights))
        return [
            rules.clauses(sentence) if sentence.gold else decoded(sentence, next(tags), rules)
            for sentence in sentences
        ]


def _earlier(
    sentences: Sequence[Sentence], documents: Sequence[str | None] | None
) -> Iterator[list[Word]]:
    """For each sentence, the words of the one before it in its document."""
    before: list[Word] = []
    previous = None
    for sentence, document in zip(sentences, documents or [None] * len(sentences), strict=True):
        before = before if document is not None and document == previous else []
        yield before
        before, previous = sentence.words or before, document
