"""Systems' scores, and the tests between them."""

from typing import Annotated

from nsmt_assets.results.tables import shared
from nsmt_assets.text.rows import Row


class Evaluation(Row):
    """One row per evaluation, system, test set and metric: all that scores has ever held."""

    language: shared.Language
    direction: shared.Direction
    experiment: shared.Experiment
    architecture: shared.Architecture = None
    test_set: shared.TestSet
    metric: shared.Metric
    value: shared.Value
    ci_low: shared.Low = None
    ci_high: shared.High = None
    n: shared.Count
    spread: shared.Spread = None
    seeds: shared.Seeds
    resampled: shared.Resampled
    signature: shared.Signature = None
    synthetic: shared.Synthetic
    in_training: shared.InTraining = None
    evaluated_at: shared.EvaluatedAt
    run_id: shared.RunId
    checkpoint: shared.Weights = None
    training_data: shared.TrainingData = None
    test_data: shared.TestData
    outputs: shared.Outputs
    scorer: shared.Scorer
    system_version: Annotated[str | None, "An outside system's `version` at the time."] = None
    system_prompt: Annotated[str | None, "An outside system's `prompt` at the time."] = None


class Score(Evaluation):
    """One row per system, test set and metric."""

    stale: shared.Stale = None


class ScoreDetail(Row):
    """One row per system, test set, metric and slice; and per seed, where there are several."""

    language: shared.Language
    direction: shared.Direction
    experiment: shared.Experiment
    architecture: shared.Architecture = None
    test_set: shared.TestSet
    metric: shared.Metric
    slice: Annotated[
        str | None,
        "Such as person=1, clause=relative or cue=ambiguous,reference=she. Null for the whole set.",
    ] = None
    seed: Annotated[int | None, "One seed. Null for the mean over all of them."] = None
    value: shared.Value
    ci_low: shared.Low = None
    ci_high: shared.High = None
    n: shared.Count
    spread: shared.Spread = None


class Comparison(Row):
    """One row per test set, metric and pair of systems."""

    language: shared.Language
    direction: shared.Direction
    test_set: shared.TestSet
    metric: shared.Metric
    experiment: shared.Experiment
    architecture: shared.Architecture = None
    other_experiment: Annotated[str, "The experiment or outside system compared with."]
    other_architecture: Annotated[str | None, "Its architecture."]
    difference: Annotated[float, "This system's score minus the other's."]
    ci_low: shared.Low = None
    ci_high: shared.High = None
    p: Annotated[float, "By paired approximate randomisation; two-sided."]
    p_holm: Annotated[float, "Corrected over all pairs of this language, test set and metric."]
    stale: shared.Stale = None
    in_training: Annotated[
        int | None, "Test sentences that the test leaves out, since either was trained on them."
    ] = None


class MetricDefinition(Row):
    """One row per metric that scores or score_details can hold."""

    metric: shared.Metric
    definition: Annotated[str, "What it measures."]
    unit: Annotated[str, "share (0 to 1), points (0 to 100), count, or other."]
    better: Annotated[str, "higher, lower, neither or unknown."]
    n_counts: Annotated[str, "What its column n counts."]
