"""The learned detector: a tagger finds the verbs and their kinds, and rules read their forms."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nsmt_assets.locations import BUNDLED
from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.detection.decoding import decoded
from nsmt_assets.subjects.languages.registry import rules_for

WEIGHTS = BUNDLED / "detector" / "tagger.safetensors"
_EDITION = 3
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

    def clauses(self, sentences: Sequence[Sentence]) -> list[list[Clause]]:
        rules = rules_for(self.language)
        untagged = [sentence.words for sentence in sentences if not sentence.gold]
        if not any(untagged):
            return [rules.clauses(sentence) for sentence in sentences]
        # Before torch is imported, so that a missing encoder is reported at once.
        ENCODER.fetch()
        from nsmt_assets.subjects.detection.tagging import tagged

        tags = iter(tagged(untagged, self.language, self.weights))
        return [
            rules.clauses(sentence) if sentence.gold else decoded(sentence, next(tags), rules)
            for sentence in sentences
        ]
