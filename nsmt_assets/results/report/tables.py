"""Tables of scores and of gaps. None is wider than a printed page."""

from collections.abc import Sequence
from urllib.parse import urlencode

from nsmt_assets.results import wording
from nsmt_assets.results.board import Board, Gap, Score, System
from nsmt_assets.results.report.blocks import Cell, Table
from nsmt_assets.results.wording import figure, metric_name, number

_MOST_COLUMNS = 7
_MOST_IN_A_GRID = 17
_MOST_IN_A_LIST = 5
NOTHING = Cell("–")


def _interval(metric: str, low: float | None, high: float | None) -> list[str]:
    ends = _ends(metric, low, high)
    return [" to ".join(ends.values()).replace("-", "−")] if ends else []


def _ends(metric: str, low: float | None, high: float | None) -> dict[str, str]:
    # Two systems that agree on every sentence give a gap no width, which would claim certainty.
    if low is None or high is None or low == high:
        return {}
    return {"low": number(metric, low), "high": number(metric, high)}


def score_cell(metric: str, score: Score | None, with_n: bool = False) -> Cell:
    if score is None:
        return NOTHING
    below = [*_interval(metric, score.low, score.high), *([f"n = {score.n:,}"] if with_n else [])]
    numbers = _ends(metric, score.low, score.high) | ({"n": str(score.n)} if with_n else {})
    return Cell(figure(metric, score.value), below, score.value, numbers=numbers)


def signed(metric: str, value: float) -> str:
    return number(metric, value, signed=True).replace("-", "−")


def gap_cell(metric: str, gap: Gap | None) -> Cell:
    if gap is None:
        return NOTHING
    below = [*_interval(metric, gap.low, gap.high), wording.p_value(gap.p)]
    look = "shown" if gap.is_shown else "unshown"
    numbers = _ends(metric, gap.low, gap.high) | {"p": f"{gap.p:.4g}"}
    marks = ["stale"] if gap.stale else []
    return Cell(signed(metric, gap.value), below, gap.value, marks, look, numbers=numbers)


def rank_cell(ranks: tuple[int, int] | None) -> Cell:
    return Cell(wording.rank(ranks), order=ranks[0] + ranks[1] / 1e3) if ranks else NOTHING


def name_cell(system: System) -> Cell:
    return Cell(system.name, marks=system.marks)


def narrow(
    caption: str,
    header: Sequence[Cell],
    rows: Sequence[Sequence[Cell]],
    labels: int = 1,
    most: int = _MOST_COLUMNS,
    look: str = "",
) -> list[Table]:
    """One table, or several that share its first columns. Empty columns are left out."""
    filled = [at for at in range(labels, len(header)) if any(r[at] is not NOTHING for r in rows)]
    parts = [[*range(labels), *filled[at : at + most]] for at in range(0, len(filled), most)]
    return [
        Table(
            "Continued." if index else caption,
            [header[at] for at in part],
            [[row[at] for at in part] for row in rows],
            labels,
            look,
        )
        for index, part in enumerate(parts)
    ]


def scores(
    caption: str, board: Board, columns: Sequence[tuple[str, str | None]], ranked: bool = False
) -> list[Table]:
    """A column for each metric and slice. Its n stands in the header if all rows share it."""
    ranked = ranked and len(board.ranks) > 1
    header = [Cell("rank"), Cell("system")] if ranked else [Cell("system")]
    rows = [[name_cell(system)] for system in board.ranked]
    if ranked:
        for row, system in zip(rows, board.ranked, strict=True):
            row.insert(0, rank_cell(board.ranks.get(system.name)))
    for metric, part in columns:
        found = [system.score(metric, part) for system in board.ranked]
        counts = {score.n for score in found if score}
        title = wording.slice_name(part) if part else metric_name(metric)
        shared = list(counts) if len(counts) == 1 else []
        numbers = {"n": str(shared[0])} if shared else {}
        header.append(Cell(title, [f"n = {n:,}" for n in shared], numbers=numbers))
        for row, score in zip(rows, found, strict=True):
            row.append(score_cell(metric, score, len(counts) > 1))
    return narrow(caption, header, rows, 1 + ranked)


def whole(*metrics: str) -> list[tuple[str, str | None]]:
    return [(metric, None) for metric in metrics]


def against_baseline(board: Board, metrics: Sequence[str]) -> list[Table]:
    rows = [
        [name_cell(s), *(gap_cell(m, board.baseline_gaps.get((s.name, m))) for m in metrics)]
        for s in board.ranked
        if s.name != board.baseline
    ]
    header = [Cell("system"), *(Cell(metric_name(metric)) for metric in metrics)]
    return narrow(f"Each system minus {board.baseline}.", header, rows)


def browse_link(board: Board, **filters: str) -> str:
    return "#" + urlencode({"set": f"{board.language}/{board.test_set or ''}", **filters})


def _grid(board: Board, metric: str) -> list[Table]:
    def cell(first: System, second: System) -> Cell:
        if (gap := board.gap(first, second, metric)) is None:
            return NOTHING
        made = gap_cell(metric, gap)
        made.hint, made.below = f"{first.name} minus {second.name}: {', '.join(made.below)}", ()
        if metric == "restored":
            loser, winner = (second, first) if gap.value > 0 else (first, second)
            made.link = browse_link(board, system=loser.name, versus=winner.name, show="first")
        return made

    places = [Cell(str(place), order=place) for place in range(1, len(board.ranked) + 1)]
    rows = [
        [place, name_cell(first), *(cell(first, second) for second in board.ranked)]
        for place, first in zip(places, board.ranked, strict=True)
    ]
    caption = f"{metric_name(metric)}: each row minus the system with that column’s number."
    if metric == "restored":
        caption += " Choose a gap to read the sentences behind it."
    return narrow(caption, [Cell("no."), Cell("system"), *places], rows, 2, _MOST_IN_A_GRID, "grid")


def pairs(board: Board, metrics: Sequence[str]) -> list[Table]:
    """A few systems' pairs as a list; many as a grid for each metric."""
    if len(board.systems) > _MOST_IN_A_LIST:
        return [table for metric in metrics for table in _grid(board, metric)]
    rows = [
        [name_cell(a), name_cell(b), *(gap_cell(m, board.gap(a, b, m)) for m in metrics)]
        for at, a in enumerate(board.ranked)
        for b in board.ranked[at + 1 :]
        if any(board.gap(a, b, metric) for metric in metrics)
    ]
    header = [Cell("system"), Cell("minus"), *(Cell(metric_name(metric)) for metric in metrics)]
    return narrow("Under each gap stand its 95% interval and its p.", header, rows, 2)
