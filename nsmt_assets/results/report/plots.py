"""The page's plots, as data. Observable Plot draws them in the reader's browser."""

from collections.abc import Sequence
from itertools import combinations

from nsmt_assets.results import wording
from nsmt_assets.results.board import Board, Gap, Score
from nsmt_assets.results.report.blocks import PlotRow, RowPlot
from nsmt_assets.results.report.tables import signed


def point(metric: str, found: Score | Gap) -> list[float | None]:
    scale = 100 if wording.is_share(metric) else 1
    return [
        None if x is None else round(x * scale, 4) for x in (found.value, found.low, found.high)
    ]


def dots(
    title: str, caption: str, rows: list[PlotRow], header: Sequence[str], unit: str = "%"
) -> RowPlot:
    """With the unit "gap", the axis holds zero and marks it."""
    ends = [x for row in rows for x in row.data if x is not None] + ([0] if unit == "gap" else [])
    margin = max((max(ends) - min(ends)) * 0.03, 0.5)
    low, high = min(ends) - margin, max(ends) + margin
    domain = [max(low, 0), min(high, 100)] if unit == "%" else [low, high]
    return RowPlot(title, caption, {"kind": "dot", "domain": domain, "unit": unit}, rows, header)


def share_axis(found: Sequence[RowPlot]) -> None:
    """So that equal lengths mean equal gaps in plots that stand together."""
    ends = [end for plot in found for end in plot.scale["domain"]]
    for plot in found:
        plot.scale["domain"] = [min(ends), max(ends)]


def ranking(board: Board, title: str, explained: bool = True) -> RowPlot:
    metrics = [metric for metric in ("restored", "restored_shuffled") if board.has(metric)]
    ranks = board.ranks if len(board.ranks) > 1 else {}
    rows = [
        PlotRow(
            system.name,
            system.marks,
            point("restored", system["restored"]),
            wording.rank(ranks.get(system.name)),
            [
                wording.figure(m, found.value) if (found := system.score(m)) else "–"
                for m in metrics
            ],
        )
        for system in board.ranked
        if system.score("restored")
    ]
    caption = (
        "The dot is the score. The line is its 95% interval: how far the score might move with "
        f"other {board.resampled}s of the same kind."
    )
    if ranks:
        caption += " A rank such as 1–3 means that the tests allow any of those places."
    if any(not board.gap(*pair, "restored") for pair in combinations(board.contenders, 2)):
        caption += " Models that differ in more than one thing are not tested, which widens ranks."
    if metrics[1:]:
        caption += " “Shuffled” is what luck earns: the score of each line at a distant sentence."
    header = [wording.metric_name(metric) for metric in metrics]
    return dots(title, caption if explained else "", rows, header)


def against_baseline(board: Board) -> RowPlot:
    rows = [
        PlotRow(
            system.name,
            system.marks,
            point("restored", gap),
            figures=[signed("restored", gap.value), "yes" if gap.is_shown else "no"],
        )
        for system in board.ranked
        if (gap := board.baseline_gaps.get((system.name, "restored")))
    ]
    caption = (
        "The intervals are not corrected for the number of systems, and the tests are. So a line "
        "may miss zero though its gap is not significant."
    )
    return dots(
        f"Points restored, minus {board.baseline}", caption, rows, ["gap", "significant"], "gap"
    )


def shares(board: Board, title: str, metrics: Sequence[str], part: str | None = None) -> RowPlot:
    """A bar for each system, divided among metrics that add up to the whole."""
    rows = [
        PlotRow(
            system.name,
            system.marks,
            [[m, round(100 * system.scores[m, part].value, 2)] for m in metrics],
        )
        for system in board.ranked
        if system.score(metrics[0], part)
    ]
    used = {metric for row in rows for metric, share in row.data if share}
    legend = {metric: metric for metric in metrics if metric in used}
    return RowPlot(title, "", {"kind": "bar", "domain": [0, 100], "unit": "%"}, rows, (), legend)
