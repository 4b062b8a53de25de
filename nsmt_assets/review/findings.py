"""What an audit finds: the scorer's accuracy, each answer, and the corrected scores."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Annotated

from nsmt_assets.metrics.verdicts import RESTORED, VERDICTS
from nsmt_assets.text.rows import Row


class Answer(Row):
    """One judge's verdict on one output at one verb, beside the scorer's."""

    judge: Annotated[int, "The sheet that it comes from: 1 or 2."]
    line: Annotated[int, "The sentence's line in its test set, from 1."]
    source: Annotated[str, "The source."]
    output: Annotated[str, "The translation."]
    verb: Annotated[str, "The verb that was judged."]
    scorer: Annotated[str, "The scorer's verdict, or 'not a site' where it missed one."]
    verdict: Annotated[str, "The judge's verdict, or 'not a site'."]


class Accuracy(Row):
    """One measure of the scorer against the judges."""

    measure: Annotated[
        str,
        "error_precision, error_recall, site_precision or site_recall; or judges_agreement, the "
        "share of two judges' answers that agree on whether there is an error.",
    ]
    value: Annotated[float, "A share, from 0 to 1."]
    ci_low: Annotated[float, "The lower end of its 95% interval."]
    ci_high: Annotated[float, "The upper end of its 95% interval."]
    n: Annotated[int, "The answers that it is a share of."]


class CorrectedScore(Row):
    """One system's `restored`, corrected by the judges' answers."""

    value: Annotated[float, "The corrected share, from 0 to 1."]
    ci_low: Annotated[float, "The lower end of a 95% interval that covers the scorer's mistakes."]
    ci_high: Annotated[float, "Its upper end."]
    n: Annotated[int, "The lines that were judged for this system."]
    rank_best: Annotated[int | None, "The best place that paired tests of these scores allow."]
    rank_worst: Annotated[int | None, "The worst such place."]
    sheet_value: Annotated[float, "The same share from the sheet alone, without the scorer."]
    sheet_low: Annotated[float, "The lower end of its 95% interval."]
    sheet_high: Annotated[float, "The upper end of its 95% interval."]


@dataclass
class Findings:
    answers: list[Answer] = field(default_factory=list)
    accuracy: list[Accuracy] = field(default_factory=list)
    scores: dict[str, CorrectedScore] = field(default_factory=dict)
    """By system. One that has too few judged lines has none."""
    warnings: list[str] = field(default_factory=list)

    @property
    def confusion(self) -> Counter[tuple[str, str]]:
        """How many answers there are for each verdict of the scorer's and each of a judge's."""
        return Counter((answer.scorer, answer.verdict) for answer in self.answers)

    @property
    def disagreements(self) -> list[Answer]:
        """The answers that change a score: an error or a site that only one side sees."""
        return [own for own in self.answers if outcome(own.scorer) != outcome(own.verdict)]


def outcome(verdict: str) -> str:
    """All that `restored` makes of a verdict: restored, error, or not a site."""
    return "restored" if verdict in RESTORED else "error" if verdict in VERDICTS else verdict
