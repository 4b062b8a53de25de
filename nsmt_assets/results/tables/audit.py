"""What a blind audit of a study's verdicts found."""

from typing import Annotated

from nsmt_assets.results.tables import shared
from nsmt_assets.review import findings
from nsmt_assets.text.rows import Row


class ScorerAgreement(Row):
    """One row per language whose verdicts the user has judged blind."""

    language: shared.Language
    sites: Annotated[int, "Sites judged."]
    agreement: Annotated[float, "The share on which user and scorer agree."]
    kappa: Annotated[float | None, "Cohen's kappa."] = None


class _OfASet(Row):
    language: shared.Language
    test_set: shared.TestSet


class _OfASystem(_OfASet):
    experiment: shared.Experiment
    architecture: shared.Architecture = None


class AuditAnswer(findings.Answer, _OfASet):
    """One row per judge, output and verb of an audit: the judge's verdict, and the scorer's."""


class AuditAccuracy(findings.Accuracy, _OfASet):
    """One row per audit and measure of the scorer's accuracy."""


class AuditScore(findings.CorrectedScore, _OfASystem):
    """One row per audited system: restored, corrected by the judges' answers."""
