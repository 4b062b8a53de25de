"""The test sentences, and what each system made of them."""

from typing import Annotated

from nsmt_assets.metrics import rows as scored
from nsmt_assets.results.tables import shared
from nsmt_assets.text.rows import Row


class Sentence(Row):
    """One row per system, seed and test sentence."""

    language: shared.Language
    experiment: shared.Experiment
    architecture: shared.Architecture = None
    seed: shared.Seed = None
    test_set: shared.TestSet
    line: shared.Line
    doc: shared.Doc = None
    source: shared.Source
    reference: shared.Reference = None
    output: shared.Output
    bleu: Annotated[
        float | None, "BLEU of this sentence alone. Its mean is not the corpus's BLEU."
    ] = None
    chrf: Annotated[float | None, "chrF of this sentence alone."] = None
    stm: scored.Stm = None
    sites: scored.SiteCount
    hedged: scored.Hedged = None
    commentary: scored.Commentary = None
    in_training: Annotated[
        bool | None,
        "Whether the checkpoint was trained on the source or a reference. If so, no score counts "
        "the sentence.",
    ] = None
    reference_gender: scored.ReferenceGender = None
    gender_cue: scored.GenderCue = None
    gender_outcome: scored.GenderOutcome = None
    she_log_odds: Annotated[
        float | None, "log P(reference with she) minus log P(reference with he)."
    ] = None
    domain: shared.Domain = None
    reply: Annotated[
        str | None, "Of an endpoint's reply, if unusual: refused, cut_off, empty or reasoned."
    ] = None


class _Output(Row):
    """One system's translation of one sentence."""

    language: shared.Language
    experiment: shared.Experiment
    architecture: shared.Architecture = None
    seed: shared.Seed = None
    test_set: shared.TestSet
    line: shared.Line
    source: shared.Source
    reference: shared.Reference = None
    output: shared.Output


class Verdict(scored.SiteVerdict, _Output):
    """One row per system, seed and site, except in sentences that it was trained on."""


class LineHistory(_Output):
    """One row per evaluation, system, seed and test sentence with a site. Rows are only added."""

    evaluated_at: shared.EvaluatedAt
    sites: scored.SiteCount
    errors: Annotated[int, "How many of them are wrong or missing."]
    reasons: Annotated[str | None, "Each error's verb, and its reason in words."] = None
    signature: Annotated[str | None, "The judge that gave the verdicts."] = None


class TestSentence(Row):
    """One row per test sentence that is scored."""

    language: shared.Language
    test_set: shared.TestSet
    line: shared.Line
    doc: shared.Doc = None
    source: shared.Source
    reference: shared.Reference = None
    sites: Annotated[str, "Its sites, such as abbiamo:1pl."]
    gold: Annotated[bool, "Whether the sites were given and not detected."]
    reference_gender: scored.ReferenceGender = None
    gender_cue: scored.GenderCue = None
    domain: shared.Domain = None
    context: Annotated[
        str | None, "Up to three source sentences before it in its document, one a line."
    ] = None
    speaker: Annotated[str | None, "Who says it, where known."] = None
    row_id: Annotated[str | None, "Your own name for it, from your table's column `id`."] = None


class PersonMix(Row):
    """One row per test set and agreement."""

    language: shared.Language
    test_set: shared.TestSet
    agreement: Annotated[str, "Person and number, such as 1sg, or unknown."]
    sites: Annotated[int, "Sites with this agreement."]
    share: Annotated[float, "Their share of the set's sites."]
