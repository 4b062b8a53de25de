"""The ranked table of `nsmt score`: for the terminal, CSV, Markdown and LaTeX."""

from typing import NamedTuple

from nsmt_assets.errors import NsmtError
from nsmt_assets.metrics.correction import CORRECTED
from nsmt_assets.metrics.slices import Facet
from nsmt_assets.metrics.verdicts import VERDICTS
from nsmt_assets.phrases import counted, listed
from nsmt_assets.results import accuracy, audit_notes, formats, wording
from nsmt_assets.results.board import Board, Gap, Score, System
from nsmt_assets.results.wording import number


class Column(NamedTuple):
    title: str
    metric: str
    part: str | None = None
    has_interval: bool = True
    is_tested: bool = False
    """Whether the test against the baseline follows it."""


def by_person(board: Board) -> dict[str, int]:
    order = [Facet.AGREEMENT.at(name) for name in wording.PERSONS]
    found = board.slices(Facet.AGREEMENT)
    return {part: found[part] for part in [*order, *found] if part in found}


def order(board: Board, by: str | None = None) -> tuple[list[System], dict[str, tuple[int, int]]]:
    """The systems, best first, and their ranks: by the corrected scores, if an audit gave any."""
    if board.corrected_ranks and by is None:
        return board.ranked_by_audit, board.corrected_ranks
    return board.ranked, board.ranks


def columns_of(board: Board, by: str | None) -> list[Column]:
    if by is None:
        tested = board.baseline is not None
        headline = ("restored", "restored_shuffled") if board.ranks else ("wrong", "missing")
        return [
            Column(wording.metric_name(metric), metric, None, is_score, is_tested)
            for metric in (CORRECTED, *headline, "bleu", "chrf", *board.plugins)
            for is_score in [metric != "restored_shuffled"]
            for is_tested in [tested and is_score and metric != CORRECTED]
            if board.has(metric)
        ]
    if by == "verdict":
        return [Column(metric, metric) for metric in ("restored", *VERDICTS)]
    if not (parts := by_person(board) if by == "person" else board.slices(Facet(by))):
        if not board.ranks and board.has("wrong"):
            raise NsmtError(accuracy.why_no_rank(board))
        raise NsmtError(f"No dropped subject has a {by}, so there is nothing to show by {by}.")
    return [
        Column("restored", "restored"),
        *(Column(f"{wording.slice_name(p)} (n={n})", "restored", p) for p, n in parts.items()),
    ]


def _score_cell(column: Column, score: Score | None) -> str:
    if score is None:
        return "n/a"
    low, high = (score.low, score.high) if column.has_interval else (None, None)
    return formats.with_interval(column.metric, score.value, low, high)


def _gap_cell(metric: str, gap: Gap | None) -> str:
    if gap is None:
        return "baseline"
    star = "*" if gap.is_shown else ""
    return f"{number(metric, gap.value, signed=True)} ({wording.p_value(gap.p)}){star}"


def as_text(
    board: Board, by: str | None, stacked: bool = False
) -> tuple[list[str], list[list[str]]]:
    """A header and rows. With `stacked`, a gap stands under its score, to fit a terminal."""
    columns, (systems, ranks) = columns_of(board, by), order(board, by)
    header = ["rank", "system"] if ranks else ["system"]
    for column in columns:
        header.append(column.title)
        if column.is_tested and not stacked:
            header.append(f"{column.title} gap")
    rows = []
    for system in systems:
        row = [wording.rank(ranks.get(system.name)), system.name] if ranks else [system.name]
        below = [""] * len(row)
        for column in columns:
            row.append(_score_cell(column, system.score(column.metric, column.part)))
            gap = board.baseline_gaps.get((system.name, column.metric))
            cells = [_gap_cell(column.metric, gap)] if column.is_tested else []
            below += cells or [""]
            row += [] if stacked else cells
        rows += [row, below] if stacked and any(below) else [row]
    return header, rows


def _numbers(board: Board, system: System, column: Column) -> dict[str, float | None]:
    name = wording.slice_name(column.part) if column.part else column.metric
    score = system.score(column.metric, column.part)
    gap = board.baseline_gaps.get((system.name, column.metric))
    values = {name: score.value if score else None}
    if column.has_interval:
        values |= {f"{name}_low": score.low if score else None}
        values |= {f"{name}_high": score.high if score else None}
    if column.is_tested:
        values[f"{name}_gap"] = gap.value if gap else None
    cells = {
        title: None if value is None else float(number(column.metric, value))
        for title, value in values.items()
    }
    if column.is_tested:
        cells[f"{name}_p"] = float(f"{gap.p:.4g}") if gap else None
    if column.part:
        cells[f"{name}_n"] = score.n if score else 0
    return cells


def as_numbers(board: Board, by: str | None) -> tuple[list[str], list[list[object]]]:
    """The same with one number a cell. A spreadsheet would take the rank "1-3" for a date."""
    columns, rows = columns_of(board, by), []
    header: list[str] = []
    systems, ranks = order(board, by)
    for system in systems:
        cells = [cell for column in columns for cell in _numbers(board, system, column).items()]
        header = ["rank_best", "rank_worst", "system", *(title for title, _ in cells)]
        rows.append([*ranks.get(system.name, (None, None)), system.name, *(v for _, v in cells)])
    return header, rows


def _shares(system: System, parts: dict[str, int]) -> str:
    return "; ".join(
        f"{wording.slice_name(part)} "
        f"{wording.figure('restored', system.scores['restored', part].value)} of {n:,}"
        for part, n in parts.items()
    )


def notes(board: Board, by: str | None) -> list[str]:
    """What a reader of the terminal needs in order to read the table."""
    first, found = board.ranked[0], []
    if not board.ranks:
        found.append(accuracy.why_no_rank(board))
    elif len(board.systems) == 1 and by is None:
        verdicts = (f"{name} {wording.figure(name, first[name].value)}" for name in VERDICTS)
        found += [
            f"Verdicts: {', '.join(verdicts)}.",
            f"By person: {_shares(first, by_person(board))}.",
        ]
        if domains := board.slices(Facet.DOMAIN):
            found.append(f"By domain: {_shares(first, domains)}.")
        found.append("")
    if board.ranks:
        found.append(
            f"restored: the share that the system put back, of "
            f"{counted(first['restored'].n, 'dropped subject')} "
            f"in {counted(board.sentences, 'sentence')}."
        )
    if board.has("restored_shuffled") and by is None:
        found.append("shuffled: what its own lines earn at a distant sentence, that is, by luck.")
    if board.has(CORRECTED) and by is None:
        found.append(f"corrected: {audit_notes.meaning(board)}")
    if len(order(board, by)[1]) > 1:
        of = " of the corrected scores" if board.has(CORRECTED) and by is None else ""
        found.append(f"rank: the places that paired tests{of} allow (p < 0.05, Holm-corrected).")
    if board.baseline is not None and by is None:
        found.append(
            f"Under a score: its gap to {board.baseline}; * marks p < 0.05, Holm-corrected."
        )
    found.append(f"Brackets hold 95% intervals, from resampling {board.resampled}s.")
    if board.audit:
        found += ["", *audit_notes.printed(board.audit), ""]
    elif board.has("wrong"):
        found += [f"Scorer's accuracy. {line}" for line in accuracy.measured(board)]
    if len(board.ranks) > 1 and by is None:
        more = ""
        if domains := board.slices(Facet.DOMAIN):
            more = f", --by domain ({listed(map(wording.slice_name, domains), 4)})"
        found.append(f"More: --by person{more}, --by verdict, --html FILE.")
    signed = ["restored"] if board.has("wrong") else []
    signed += [name for name in ("bleu", "chrf", *board.plugins) if board.has(name)]
    return [*found, "", *(f"{name}: {board.signatures[name]}" for name in signed)]
