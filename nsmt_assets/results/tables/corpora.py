"""The corpora, their splits, and what was counted in them."""

from typing import Annotated

from nsmt_assets.corpus.rows import ClauseCounts, GenderCounts, PronounSentences
from nsmt_assets.results.tables import shared
from nsmt_assets.text.rows import Row


class Corpus(Row):
    """One row per language of the study."""

    language: shared.Language
    synthetic: shared.Synthetic
    validated: Annotated[bool, "Whether the detector has measured rules for it."]


class CorpusStatistics(Row):
    """One row per clean corpus."""

    language: shared.Language
    pairs_read: Annotated[int, "Pairs before cleaning."]
    pairs: Annotated[int, "Pairs after cleaning."]
    documents: Annotated[int, "Distinct documents."]
    foreign_tokens: Annotated[int, "Moses tokens of the source side."]
    foreign_mean_tokens: Annotated[float, "Moses tokens a source sentence."]
    foreign_mean_words: Annotated[float, "Words between spaces a source sentence."]
    foreign_types: Annotated[int, "Distinct source tokens."]
    english_tokens: Annotated[int, "Moses tokens of the English side."]
    english_mean_tokens: Annotated[float, "Moses tokens an English sentence."]
    english_mean_words: Annotated[float, "Words between spaces an English sentence."]
    english_types: Annotated[int, "Distinct English tokens."]


class DroppedPair(Row):
    """One row per pair that cleaning dropped."""

    language: shared.Language
    line: Annotated[int, "The line in the corpus's file."]
    reason: Annotated[
        str, "empty, too_short, too_long, length_ratio, no_letters or identical_sides."
    ]
    foreign: Annotated[str, "The source side."]
    english: Annotated[str, "The English side."]


class SplitSize(Row):
    """One row per split."""

    language: shared.Language
    split: Annotated[str, "The split's asset."]
    pairs: Annotated[int, "Its pairs."]


class _OfLanguage(Row):
    language: shared.Language


class Census(ClauseCounts, _OfLanguage):
    """One row per agreement, and one for all, in a sample of the corpus."""


class PronounCount(PronounSentences, _OfLanguage):
    """One row per English subject pronoun."""


class _OfTrainingSet(_OfLanguage):
    """A training set, or the training split."""

    experiment: Annotated[str | None, "The experiment. Null for the training split as it is."] = (
        None
    )


class GenderBalance(GenderCounts, _OfTrainingSet):
    """One row per training set and context."""
