"""Experiments, and how their models were trained and run."""

from typing import Annotated

from nsmt_assets.results.tables import shared
from nsmt_assets.text.rows import Row


class Experiment(Row):
    """One row per experiment."""

    experiment: shared.Experiment
    remedy: Annotated[
        str | None, "she_share, control_for, counterfactual or placeholder. Null for none."
    ] = None
    she_share: Annotated[float | None, "The share of she that was asked for."] = None
    balance_on: Annotated[str | None, "all or ambiguous."] = None
    control_for: Annotated[str | None, "The experiment whose loss of data this one copies."] = None
    method: Annotated[
        str | None,
        "from_english, reconstruct, second_encoder, annotate, context or reread. Null for none.",
    ] = None
    labels: Annotated[str | None, "What its labelled source holds, such as *pro* or pronouns."] = (
        None
    )
    oracle: Annotated[bool, "Whether its test labels were projected from the references."]
    trained_by: Annotated[str, "The experiment whose checkpoints it uses."]
    published_as: Annotated[str | None, "The system in published that it answers to."] = None


class TrainingSet(Row):
    """One row per experiment's training set."""

    language: shared.Language
    experiment: shared.Experiment
    pairs: Annotated[int, "Pairs trained on."]
    source_symbols: Annotated[int, "Source symbols after segmenting."]
    target_symbols: Annotated[int, "Target symbols after segmenting."]
    vocabulary: Annotated[int, "Distinct symbols of both sides."]
    detector: Annotated[
        str | None, "The detector whose labels it was made with. Null if it has none."
    ] = None


class Checkpoint(Row):
    """One row per trained model."""

    language: shared.Language
    experiment: shared.Experiment
    architecture: shared.Architecture = None
    seed: shared.Seed = None
    engine: Annotated[str, "What trained it."]
    parameters: Annotated[int, "Its weights, or for phrase its phrase pairs."]
    epoch: shared.Epoch
    updates: shared.Updates
    seconds: shared.Seconds
    best_valid_loss: Annotated[
        float | None, "The validation loss of the weights that were kept."
    ] = None
    stopped_by: Annotated[str, "The setting that ended training."]
    device: Annotated[str, "cpu or cuda."]
    threads: Annotated[int, "CPU threads used."]
    training_data: shared.TrainingData = None
    stale: shared.Stale = None


class LearningCurve(Row):
    """One row per validation."""

    language: shared.Language
    experiment: shared.Experiment
    architecture: shared.Architecture = None
    seed: shared.Seed = None
    epoch: shared.Epoch
    updates: shared.Updates
    seconds: shared.Seconds
    train_loss: Annotated[
        float | None, "Smoothed loss a symbol since the last validation, in nats."
    ] = None
    valid_loss: Annotated[float | None, "The same on the validation split."] = None
    learning_rate: Annotated[float | None, "At the last update."] = None
    valid_bleu: Annotated[
        float | None, "For phrase, which has no loss: BLEU of lower-cased tokens."
    ] = None


class Decoding(Row):
    """One row per model's translation of the test sets."""

    language: shared.Language
    experiment: shared.Experiment
    architecture: shared.Architecture = None
    seed: shared.Seed = None
    sentences: Annotated[int, "Sentences translated."]
    seconds: shared.Seconds
    rerank_weight: Annotated[
        float | None, "The reconstructor's weight; tuned on the validation split."
    ] = None
