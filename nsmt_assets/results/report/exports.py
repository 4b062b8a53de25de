"""The figures and tables that are saved as files, for a paper or a slide."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from nsmt_assets.metrics.correction import CORRECTED
from nsmt_assets.metrics.slices import by_cue_and_reference
from nsmt_assets.metrics.verdicts import GENDER_OUTCOMES, VERDICTS
from nsmt_assets.results import figures, latex, paper
from nsmt_assets.results.board import Board, Score, System
from nsmt_assets.results.report.answer import board_name
from nsmt_assets.results.report.remedies import plain_experiments
from nsmt_assets.results.report.results import Results
from nsmt_assets.results.wording import is_share, language_name, set_name

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_Choice = Callable[[System], bool]
_RESTORED = "Dropped subjects restored (%)"


def _frame(rows: list[dict[str, Any]]) -> pl.DataFrame:
    return pl.DataFrame(rows, infer_schema_length=None)


def _row(panel: str, system: System, metric: str, score: Score, scale: int = 1) -> dict[str, Any]:
    ends = (float("nan") if x is None else x * scale for x in score[:3])
    numbers = dict(zip(("value", "ci_low", "ci_high"), ends, strict=True))
    return {"panel": panel, "bar": system.marked, "metric": metric, **numbers}


def _scores(
    boards: Sequence[Board], metrics: Sequence[str], chosen: _Choice, scale: int = 1
) -> list[dict[str, Any]]:
    return [
        _row(board_name(board, boards), system, metric, score, scale)
        for board in boards
        for system in filter(
            chosen, board.ranked_by_audit if CORRECTED in metrics else board.ranked
        )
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
        if (s := system.score(m, by_cue_and_reference(cue, he)))
    ]


def _points(
    boards: Sequence[Board], metric: str, title: str, chosen: _Choice, synthetic: bool
) -> "Figure | None":
    rows = _scores(boards, [metric], chosen, 100 if is_share(metric) else 1)
    return (
        figures.intervals(_frame(rows), f"{title}, with 95% intervals", synthetic) if rows else None
    )


def _verdicts(boards: Sequence[Board], chosen: _Choice, synthetic: bool) -> "Figure | None":
    rows, title = _scores(boards, VERDICTS, chosen), "Verdicts on dropped subjects"
    return figures.stacked_shares(_frame(rows), VERDICTS, title, synthetic) if rows else None


def _rankings(boards: Sequence[Board], synthetic: bool) -> dict[str, "Figure | None"]:
    audited = [board for board in boards if board.audit]
    return {
        "ranking": _points(boards, "restored", _RESTORED, bool, synthetic),
        "ranking_corrected": _points(
            audited, CORRECTED, f"{_RESTORED}, corrected by an audit", bool, synthetic
        ),
    }


def campaign_figures(board: Board) -> dict[str, "Figure"]:
    drawn = _rankings([board], False) | {"verdicts": _verdicts([board], bool, False)}
    return {name: figure for name, figure in drawn.items() if figure}


def figures_of(results: Results) -> dict[str, "Figure"]:
    """Only those that the study has results for."""
    main, plain = results.main, plain_experiments(results)
    synthetic = any(row["synthetic"] for row in results.rows("FROM corpora"))
    unremedied = [name for name, row in results.experiments.items() if not row["remedy"]]
    drawn = _rankings(main, synthetic)
    drawn["attention_bleu"] = _points(
        main,
        "bleu",
        "BLEU",
        lambda s: s.experiment in plain and s.architecture in ("lstm", "lstm_attention"),
        synthetic,
    )
    bars: dict[str, _Choice] = {
        "verdicts": lambda s: s.experiment in plain,
        "lstm_verdicts": lambda s: s.experiment in plain and s.architecture == "lstm",
        "experiment_verdicts": lambda s: len(unremedied) > 1 and s.experiment in unremedied,
        "outside_verdicts": lambda s: s.architecture is None,
    }
    drawn |= {name: _verdicts(main, chosen, synthetic) for name, chosen in bars.items()}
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
    return {name: figure for name, figure in drawn.items() if figure}


def _figure_13(results: Results, figure: "Figure") -> str:
    boards = [board for board in results.into_english if board.test_set == "gender"]
    caption = latex.Caption(
        f"The subject that each system chose, in %, on {set_name('gender')} whose source does not "
        "show which.",
        paper.provenance(boards, ["restored"]),
    )
    return latex.figure("figures/gender_ambiguous.pdf", caption, "gender", figures.is_wide(figure))


def latex_of(results: Results, drawn: dict[str, "Figure"]) -> dict[str, str]:
    """By name: the ranking, and the thesis's Tables 8 and 12 and Figure 13, where there are any."""
    plain = plain_experiments(results)
    balanced = [
        name
        for name, row in results.experiments.items()
        if row["remedy"] in ("she_share", "control_for") and not row["method"]
    ]
    boards = [board for board in results.main if board.test_set == "null_subject"]
    found = {
        "ranking": "\n".join(paper.ranking_table(b) for b in results.main if b.has("wrong")),
        "table_8": paper.models_table(boards, plain),
        "table_12": paper.balancing_table(boards, plain[:1] + balanced) if balanced else "",
    }
    if "gender_ambiguous" in drawn:
        found["figure_13"] = _figure_13(results, drawn["gender_ambiguous"])
    return {name: text for name, text in found.items() if text}
