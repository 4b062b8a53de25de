"""The tables of results.duckdb, by name."""

from functools import cache
from typing import NamedTuple

from nsmt_assets.results.tables import audit, corpora, methods, models, scores, sentences, study
from nsmt_assets.text.rows import Column, Row, columns_of

ROWS: dict[str, type[Row]] = {
    "scores": scores.Score,
    "evaluations": scores.Evaluation,
    "score_details": scores.ScoreDetail,
    "comparisons": scores.Comparison,
    "metric_definitions": scores.MetricDefinition,
    "sentences": sentences.Sentence,
    "verdicts": sentences.Verdict,
    "line_history": sentences.LineHistory,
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
    "scorer_agreement": audit.ScorerAgreement,
    "audit_answers": audit.AuditAnswer,
    "audit_accuracy": audit.AuditAccuracy,
    "audit_scores": audit.AuditScore,
    "partitions": study.Partition,
    "published": study.Published,
    "about": study.About,
}


class Key(NamedTuple):
    """A column that is never null, worked out from some that may be."""

    name: str
    parts: tuple[str, ...]
    comment: str


_SYSTEM, _SENTENCE = ("experiment", "architecture"), ("language", "test_set", "line")
_OF_A_SYSTEM = "The system, such as baseline/transformer or vendor. Never null."
_KEYS = (
    Key("system_id", _SYSTEM, _OF_A_SYSTEM),
    Key("other_system_id", ("other_experiment", "other_architecture"), "The system compared with."),
    Key("sentence_id", _SENTENCE, "The test sentence, such as it/general/12. Never null."),
    Key(
        "output_id",
        (*_SYSTEM, "seed", *_SENTENCE),
        "One system's and seed's output for one sentence. Never null.",
    ),
)


class Table(NamedTuple):
    comment: str
    columns: dict[str, Column]
    keys: list[Key]


def _table(kind: type[Row]) -> Table:
    columns = columns_of(kind)
    keys = [key for key in _KEYS if set(key.parts) <= columns.keys()]
    if kind is study.System:
        keys.append(Key("system_id", ("system",), _OF_A_SYSTEM))
    return Table(str(kind.__doc__), columns, keys)


@cache
def tables() -> dict[str, Table]:
    return {name: _table(kind) for name, kind in ROWS.items()}


def name_of(kind: type[Row]) -> str:
    return next(name for name, own in ROWS.items() if own is kind)
