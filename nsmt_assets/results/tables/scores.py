"""Systems' scores, and the tests between them."""

from typing import Annotated

from nsmt_assets.results.tables import shared
from nsmt_assets.text.rows import Row


class Evaluation(Row):
    """Every row that scores has ever held. Rows are only added."""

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


class Score(Evaluation):
    """One row per system, test set and metric."""

    stale: shared.Stale = None


class ScoreDetail(Row):
    """Scores by slice, and by seed where there are several."""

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


class ScorerAgreement(Row):
    """One row per language whose verdicts the user has judged blind."""

    language: shared.Language
    sites: Annotated[int, "Sites judged."]
    agreement: Annotated[float, "The share on which user and scorer agree."]
    kappa: Annotated[float | None, "Cohen's kappa."] = None
