"""What an audit found, in words and as the table of confusions."""

from nsmt_assets.metrics.verdicts import VERDICTS
from nsmt_assets.phrases import counted
from nsmt_assets.results import formats
from nsmt_assets.results.board import Board
from nsmt_assets.review.audit_sheet import NOT_A_SITE
from nsmt_assets.review.findings import Answer, Findings, outcome

_MOST_PRINTED, _LONGEST_PRINTED = 10, 110
_MEASURES = {
    "error_precision": "Precision: of the {n} errors that the scorer reports, {share} are real.",
    "error_recall": "Recall: of the {n} real errors, it finds {share}.",
    "site_precision": "Of the {n} dropped subjects that it reports, {share} are real.",
    "site_recall": "Of the {n} real ones, it finds {share}.",
    "judges_agreement": "The two judges agree on whether there is an error in {share} of {n} rows.",
}


def meaning(board: Board) -> str:
    """Of the corrected score, as the rest of a sentence."""
    counts = [own.n for own in board.audit.scores.values()] if board.audit else [0]
    lines = " to ".join(dict.fromkeys(f"{end(counts):,}" for end in (min, max)))
    return (
        f"restored, corrected by a blind audit of {lines} lines (prediction-powered inference). "
        "Its interval covers the scorer's mistakes."
    )


def accuracy(findings: Findings) -> list[str]:
    return [
        _MEASURES[own.measure].format(
            n=f"{own.n:,}", share=f"{own.value:.0%} ({own.ci_low:.0%} to {own.ci_high:.0%})"
        )
        for own in findings.accuracy
    ]


def confusion(findings: Findings) -> tuple[list[str], list[list[object]]]:
    """A row for each verdict of the scorer's, and a column for each of the judges'."""
    kinds, counts = (*VERDICTS, NOT_A_SITE), findings.confusion
    rows = [[scorer, *(counts[scorer, judge] for judge in kinds)] for scorer in kinds]
    return ["scorer", *kinds], [list(row) for row in rows]


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_PRINTED else f"{text[:_LONGEST_PRINTED]}…"


def _has_an_error(answer: Answer) -> bool:
    return "error" in (outcome(answer.scorer), outcome(answer.verdict))


def printed(findings: Findings) -> list[str]:
    """For the terminal."""
    lines = [f"The audit has {counted(len(findings.answers), 'answer')}.", *accuracy(findings)]
    lines += ["", "The scorer's verdicts, and across them the judge's:"]
    lines += formats.as_table(*confusion(findings)).splitlines()
    if differing := findings.disagreements:
        lines += ["", f"{counted(len(differing), 'disagreement')} that change a score:"]
    # One for each verb, and first those where only one side sees an error.
    by_verb = {(own.line, own.verb): own for own in sorted(differing, key=_has_an_error)}
    shown = sorted(by_verb.values(), key=lambda own: (not _has_an_error(own), own.line))
    for own in shown[:_MOST_PRINTED]:
        lines.append(f"  line {own.line:,}, {own.verb}: scorer {own.scorer}, judge {own.verdict}")
        lines.append(f"    {_short(own.output)}")
    if (more := len(differing) - len(shown[:_MOST_PRINTED])) > 0:
        lines.append(f"  And {more:,} more. --json and --html list them all.")
    return lines
