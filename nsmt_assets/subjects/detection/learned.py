"""The learned detector: a tagger finds the verbs and their kinds, and rules read their forms."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nsmt_assets.locations import BUNDLED
from nsmt_assets.parsing.engines import precision
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.detection.decoding import decoded
from nsmt_assets.subjects.detection.tagging import digest_of_weights, load_tagger, tagged
from nsmt_assets.subjects.languages.registry import rules_for

WEIGHTS = BUNDLED / "detector" / "tagger.safetensors"
LANGUAGES = ("it", "es", "el", "fi", "zh", "ja", "ko")
"""Those that the weights were trained on."""
_EDITION = 4
"""Of the code around the weights. Raise it when that code finds anything different."""


@dataclass(frozen=True)
class LearnedDetector:
    language: str
    weights: Path = WEIGHTS

    @property
    def identity(self) -> str:
        """The weights name the encoder that they adapt, so their digest covers it."""
        return f"learned-{_EDITION}-{digest_of_weights(self.weights)}"

    def load(self) -> None:
        load_tagger(self.weights, precision())

    def clauses(self, sentences: Sequence[Sentence]) -> list[list[Clause]]:
        rules = rules_for(self.language)
        untagged = [sentence.words for sentence in sentences if not sentence.gold]
        tags = iter(tagged(untagged, self.language, self.weights))
        return [
            rules.clauses(sentence) if sentence.gold else decoded(sentence, next(tags), rules)
            for sentence in sentences
        ]
