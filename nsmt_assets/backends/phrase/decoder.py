"""Thot's stack decoder."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from thot import alignment, translation

from nsmt_assets.backends import interruption
from nsmt_assets.backends.phrase.tuned import Tuned
from nsmt_assets.errors import NsmtError
from nsmt_assets.progress import Report

PHRASES, LANGUAGE_MODEL = "phrases", "target.lm"
_SENTENCES_AT_ONCE = 100


class Phrase(NamedTuple):
    start: int
    end: int
    """Of the source words that it translates."""
    words: list[str]


class Decoder:
    def __init__(self, folder: Path, longest_jump: int) -> None:
        self.model = model = translation.SmtModel(alignment.AlignmentModelType.INCR_HMM)
        if not (
            model.load_translation_model(str(folder / PHRASES))
            and model.load_language_model(str(folder / LANGUAGE_MODEL))
        ):
            raise NsmtError(f"The phrase-based model in {folder} is damaged. Train it again.")
        model.non_monotonicity = longest_jump
        # A phrase has ten options of up to seven words.
        model.w, model.a, model.e, model.heuristic = 10, 7, 2, 6

    def search(self, weights: Sequence[float]) -> translation.SmtDecoder:
        self.model.weights = list(weights)
        decoder = translation.SmtDecoder(self.model)
        decoder.s, decoder.is_breadth_first = 10, True
        return decoder

    def n_best(
        self, sentences: Sequence[str], weights: Sequence[float], count: int
    ) -> list[list[tuple[str, list[float]]]]:
        """Give each sentence's translations, best first, with their features.

        Thot gives these features unweighted, though it weights those of a single translation.
        """
        nothing = "", [0.0] * len(weights)
        return [
            [(" ".join(own.target), list(own.score_components)) for own in found] or [nothing]
            for found in self.search(weights).translate_n_batch(sentences, count)
        ]


def _phrases(found: translation.TranslationData) -> list[Phrase]:
    words, cuts = list(found.target), [0, *found.target_segment_cuts]
    return [
        Phrase(first - 1, last, words[cuts[at] : cuts[at + 1]])
        for at, (first, last) in enumerate(found.source_segmentation)
    ]


def decode(folder: Path, sentences: Sequence[str], report: Report) -> list[list[tuple]]:
    """Each translation as the fields of its phrases, in the order that they are written."""
    tuned = Tuned.load(folder)
    model = Decoder(folder, tuned.longest_jump)
    search, found = model.search(tuned.weights), []
    for at in range(0, len(sentences), _SENTENCES_AT_ONCE):
        interruption.stop_if_asked()
        batch = search.translate_batch(sentences[at : at + _SENTENCES_AT_ONCE])
        found += [[tuple(phrase) for phrase in _phrases(own)] for own in batch]
    return found
