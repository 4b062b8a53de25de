"""The tables of results.duckdb, by name."""

from functools import cache
from typing import NamedTuple

from nsmt_assets.results.tables import corpora, methods, models, scores, sentences, study
from nsmt_assets.text.rows import Column, Row, columns_of

ROWS: dict[str, type[Row]] = {
    "scores": scores.Score,
    "evaluations": scores.Evaluation,
    "score_details": scores.ScoreDetail,
    "comparisons": scores.Comparison,
    "sentences": sentences.Sentence,
    "verdicts": sentences.Verdict,
    "test_sentences": sentences.TestSentence,
    "person_mix": sentences.PersonMix,
    "corpora": corpora.Corpus,
    "corpus_statistics": corpora.CorpusStatistics,
    "dropped_pairs": corpora.DroppedPair,
    "split_sizes": corpora.SplitSize,
    "census": corpora.Census,
    "pronoun_counts": corpora.PronounCount,
    "gender_balance": corpora.GenderBalance,
    "experiments": models.Experiment,
    "training_sets": models.TrainingSet,
    "checkpoints": models.Checkpoint,
    "learning_curves": models.LearningCurve,
    "decodings": models.Decoding,
    "recovery_scores": methods.RecoveryScore,
    "attention": methods.Attention,
    "attention_maps": methods.AttentionMap,
    "interventions": methods.Intervention,
    "contrastive_pairs": methods.ContrastivePair,
    "contrastive_scores": methods.ContrastiveScore,
    "systems": study.System,
    "scorer_agreement": scores.ScorerAgreement,
    "partitions": study.Partition,
    "published": study.Published,
    "about": study.About,
}


class Table(NamedTuple):
    comment: str
    columns: dict[str, Column]


@cache
def tables() -> dict[str, Table]:
    return {name: Table(str(kind.__doc__), columns_of(kind)) for name, kind in ROWS.items()}


def name_of(kind: type[Row]) -> str:
    return next(name for name, own in ROWS.items() if own is kind)
