"""Recovering dropped pronouns, and what models attend to."""

from typing import Annotated

from nsmt_assets.results.tables import shared
from nsmt_assets.text.rows import Row


class RecoveryScore(Row):
    """One row per method of recovery and empty category, on held-out sentences."""

    language: shared.Language
    method: Annotated[str, "The method; or projection on the starter grammar."]
    category: Annotated[
        str, "Such as *pro* or *PRO*; or *pro* and its pronoun, where both must be right."
    ]
    gold: Annotated[
        str, "Where the labels scored against come from: human, projected or synthetic."
    ]
    precision: Annotated[float | None, "Right among those found. Null if none was."] = None
    recall: Annotated[float, "Right among the gold."]
    f1: Annotated[float, "Their harmonic mean."]
    ci_low: shared.Low = None
    ci_high: shared.High = None
    n: Annotated[int, "Gold labels."]
    sentences: Annotated[int, "Sentences scored."]
    folds: Annotated[int, "Of cross-validation; 1 for a single held-out fifth."]


class Attention(Row):
    """One row per site whose output has a subject, for an experiment's first seed."""

    language: shared.Language
    experiment: shared.Experiment
    architecture: shared.Architecture = None
    seed: shared.Seed = None
    test_set: shared.TestSet
    line: shared.Line
    verb_start: Annotated[int, "With line; joins to verdicts."]
    verdict: Annotated[str, "The site's verdict."]
    verb_ending: Annotated[float | None, "The share of attention on the verb's last symbol."] = None
    verb: Annotated[float | None, "On the whole verb."] = None
    gender_cue: Annotated[
        float | None, "On words that tell the gender. Null where there are none."
    ] = None
    earlier_sentences: Annotated[float | None, "On the context. Null where there is none."] = None
    restored_pronoun: Annotated[float | None, "On inserted labels. Null where there are none."] = (
        None
    )
    verb_ending_if_even: Annotated[
        float | None, "The same share if all symbols got equal weight."
    ] = None
    verb_if_even: Annotated[float | None, "Likewise."] = None
    gender_cue_if_even: Annotated[float | None, "Likewise."] = None
    earlier_sentences_if_even: Annotated[float | None, "Likewise."] = None
    restored_pronoun_if_even: Annotated[float | None, "Likewise."] = None
    symbols: Annotated[str, "The source's symbols, as JSON."]
    weights: Annotated[str, "The weight on each as the subject is written, as JSON."]


class AttentionMap(Row):
    """The whole attention of the first few short sentences of each verdict."""

    language: shared.Language
    experiment: shared.Experiment
    architecture: shared.Architecture = None
    seed: shared.Seed = None
    test_set: shared.TestSet
    line: shared.Line
    source: shared.Source
    output: shared.Output
    verdict: Annotated[str, "The verdict of the site that it was chosen for."]
    symbols: Annotated[str, "The source's symbols, as JSON."]
    output_symbols: Annotated[str, "The output's symbols, as JSON."]
    weights: Annotated[str, "A row for each output symbol, as JSON."]


class Intervention(Row):
    """One row per model, on pairs of starter sentences that differ in the verb's person."""

    language: shared.Language
    experiment: shared.Experiment
    architecture: shared.Architecture = None
    seed: shared.Seed = None
    follows: Annotated[
        float | None, "The share of pairs in which both English subjects fit their verb."
    ] = None
    ci_low: shared.Low = None
    ci_high: shared.High = None
    n: Annotated[int, "Pairs. They are synthetic."]


class ContrastivePair(Row):
    """One row per site and wrong subject: which of two sentences the model prefers."""

    language: shared.Language
    experiment: shared.Experiment
    architecture: shared.Architecture = None
    seed: shared.Seed = None
    test_set: shared.TestSet
    line: shared.Line
    verb_start: Annotated[int, "With line, it joins to verdicts."]
    person: Annotated[int | None, "The site's: 1, 2 or 3."] = None
    number: Annotated[str | None, "The site's: Sing or Plur."] = None
    verdict: Annotated[str, "The verdict on the model's own translation of the site."]
    contrast: Annotated[str, "What the wrong subject differs in: person, number or gender."]
    reference: shared.Reference = None
    rival: Annotated[str, "The reference with the wrong subject, and its verb in agreement."]
    log_odds: Annotated[float, "log P(reference) minus log P(rival). Above 0 is right."]


class ContrastiveScore(Row):
    """One row per model, test set and contrast, for an experiment's first seed."""

    language: shared.Language
    experiment: shared.Experiment
    architecture: shared.Architecture = None
    seed: shared.Seed = None
    test_set: shared.TestSet
    contrast: Annotated[str, "person, number or gender; or all, where every rival must lose."]
    accuracy: Annotated[float | None, "The share of sites where the reference is preferred."]
    ci_low: shared.Low = None
    ci_high: shared.High = None
    n: Annotated[int, "The sites that have such a rival."]
    restored: Annotated[float, "The share of the same sites whose verdict counts as restored."]
    agreement: Annotated[float, "The share of them on which this test and the verdict agree."]
