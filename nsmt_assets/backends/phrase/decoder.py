"""Thot's stack decoder."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from thot import alignment, translation

from nsmt_assets.backends import interruption
from nsmt_assets.errors import NsmtError
from nsmt_assets.files import read_stamped
from nsmt_assets.progress import Report

PHRASES, LANGUAGE_MODEL, TUNED, FORMAT = "phrases", "target.lm", "tuned.json", 1
_SENTENCES_AT_ONCE = 100


class Phrase(NamedTuple):
    start: int
    end: int
    """Of the source words that it translates."""
    words: list[str]


class Decoder:
    def __init__(self, folder: Path) -> None:
        self.model = model = translation.SmtModel(alignment.AlignmentModelType.INCR_HMM)
        if not (
            model.load_translation_model(str(folder / PHRASES))
            and model.load_language_model(str(folder / LANGUAGE_MODEL))
        ):
            raise NsmtError(f"The phrase-based model in {folder} is damaged. Train it again.")
        # One gap may stay open in the source, and a phrase has ten options of up to seven words.
        model.non_monotonicity, model.w, model.a, model.e, model.heuristic = 1, 10, 7, 2, 6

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
    model = Decoder(folder)
    search, found = model.search(read_stamped(folder / TUNED, FORMAT)["weights"]), []
    for at in range(0, len(sentences), _SENTENCES_AT_ONCE):
        interruption.stop_if_asked()
        batch = search.translate_batch(sentences[at : at + _SENTENCES_AT_ONCE])
        found += [[tuple(phrase) for phrase in _phrases(own)] for own in batch]
    return found
