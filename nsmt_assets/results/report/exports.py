"""The figures that a study saves as files, for a paper or a slide."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from nsmt_assets.metrics.verdicts import GENDER_OUTCOMES, VERDICTS
from nsmt_assets.results import figures
from nsmt_assets.results.board import Board, Score, System
from nsmt_assets.results.report.answer import board_name, marked
from nsmt_assets.results.report.remedies import plain_experiments
from nsmt_assets.results.report.results import Results
from nsmt_assets.results.wording import is_share, language_name

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_Choice = Callable[[System], bool]


def _frame(rows: list[dict[str, Any]]) -> pl.DataFrame:
    return pl.DataFrame(rows, infer_schema_length=None)


def _row(panel: str, system: System, metric: str, score: Score, scale: int = 1) -> dict[str, Any]:
    ends = (float("nan") if x is None else x * scale for x in score[:3])
    numbers = dict(zip(("value", "ci_low", "ci_high"), ends, strict=True))
    return {"panel": panel, "bar": marked(system), "metric": metric, **numbers}


def _scores(
    boards: Sequence[Board], metrics: Sequence[str], chosen: _Choice, scale: int = 1
) -> list[dict[str, Any]]:
    return [
        _row(board_name(board, boards), system, metric, score, scale)
        for board in boards
        for system in filter(chosen, board.ranked)
        for metric in metrics
        if (score := system.score(metric))
    ]


def _gender(results: Results, cue: str) -> list[dict[str, Any]]:
    """The thesis's Figure 13."""
    return [
        _row(f"{language_name(board.language)}: the reference says {he} (n={s.n})", system, m, s)
        for board in results.into_english
        if board.test_set == "gender"
        for he in ("he", "she")
        for system in board.systems
        for m in GENDER_OUTCOMES
        if (s := system.score(m, f"cue={cue},reference={he}"))
    ]


def figures_of(results: Results) -> dict[str, "Figure"]:
    """Only those that the study has results for."""
    main, plain = results.main, plain_experiments(results)
    synthetic = any(row["synthetic"] for row in results.rows("FROM corpora"))
    unremedied = [name for name, row in results.experiments.items() if not row["remedy"]]
    drawn = {}
    points: dict[str, tuple[str, str, _Choice]] = {
        "ranking": ("restored", "Dropped subjects restored (%)", lambda s: True),
        "attention_bleu": (
            "bleu",
            "BLEU",
            lambda s: s.experiment in plain and s.architecture in ("lstm", "lstm_attention"),
        ),
    }
    for name, (metric, title, chosen) in points.items():
        if rows := _scores(main, [metric], chosen, 100 if is_share(metric) else 1):
            drawn[name] = figures.intervals(_frame(rows), f"{title}, with 95% intervals", synthetic)
    bars: dict[str, _Choice] = {
        "verdicts": lambda s: s.experiment in plain,
        "lstm_verdicts": lambda s: s.experiment in plain and s.architecture == "lstm",
        "experiment_verdicts": lambda s: len(unremedied) > 1 and s.experiment in unremedied,
        "outside_verdicts": lambda s: s.architecture is None,
    }
    for name, chosen in bars.items():
        if rows := _scores(main, VERDICTS, chosen):
            title = "Verdicts on dropped subjects"
            drawn[name] = figures.stacked_shares(_frame(rows), VERDICTS, title, synthetic)
    for cue in ("ambiguous", "cued"):
        if rows := _gender(results, cue):
            title = f"The subject chosen in {cue} sentences"
            drawn[f"gender_{cue}"] = figures.stacked_shares(
                _frame(rows), GENDER_OUTCOMES, title, synthetic
            )
    if rows := results.rows("FROM census"):
        drawn["census"] = figures.census(_frame(rows), synthetic)
    if rows := results.rows("FROM learning_curves WHERE valid_loss IS NOT NULL"):
        drawn["learning_curves"] = figures.learning_curves(_frame(rows), synthetic)
    return drawn
