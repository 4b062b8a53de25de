"""The section on what changed: each system's trend, and the lines that broke or were fixed."""

from collections.abc import Sequence
from itertools import groupby

from nsmt_assets.phrases import counted
from nsmt_assets.results.board import Record, Score
from nsmt_assets.results.report import plots
from nsmt_assets.results.report.blocks import Cell, Finding, Fold, PlotRow, Section, Table
from nsmt_assets.results.report.results import Results, name_of
from nsmt_assets.results.report.tables import NOTHING
from nsmt_assets.results.wording import figure, language_name, set_name

_MOST_EVALUATIONS, _MOST_LINES = 12, 50
_TRENDS = """
SELECT *, strftime(evaluated_at, '%-d %b %Y, %H:%M') AS day FROM score_trend
WHERE (system_id, language, test_set) IN (SELECT (system_id, language, test_set) FROM scores)
QUALIFY bool_or(what_changed LIKE '%outputs%') OVER (PARTITION BY system_id, language, test_set)
ORDER BY language, test_set, system_id, evaluation
"""


def _key(row: Record) -> tuple[str, str, str]:
    return row["language"], row["test_set"], row["system_id"]


def _label(row: Record) -> str:
    return f"{row['evaluation']}: {row['version'] or row['day']}"


def _trend(rows: Sequence[Record]) -> list[object]:
    dots = [
        PlotRow(
            _label(row),
            [],
            plots.point("restored", Score(row["restored"], row["ci_low"], row["ci_high"], 0)),
            figures=[figure("restored", row["restored"])],
        )
        for row in rows
        if row["restored"] is not None
    ]
    header = ["evaluation", "when (UTC)", "prompt", "what changed", "lines fixed", "lines broken"]
    cells = [
        [
            Cell(_label(row), order=row["evaluation"]),
            *(Cell(row[name] or "–") for name in ("day", "prompt", "what_changed")),
            *(
                NOTHING if row[name] is None else Cell(f"{row[name]:,}", order=row[name])
                for name in ("fixed", "broke")
            ),
        ]
        for row in rows
    ]
    caption = "The oldest evaluation comes first. Each line is a 95% interval."
    plot = [plots.dots("Restored, by evaluation", caption, dots, ["restored"])] if dots else []
    return [*plot, Table("", list(map(Cell, header)), cells, labels=4)]


def _lines(changes: Sequence[Record], kind: str, title: str) -> list[Fold]:
    rows = [row for row in changes if row["change"] == kind]
    header = list(map(Cell, ["line", "source", "before", "now", "the error"]))
    cells = [
        [
            Cell(f"{row['line']:,}", order=row["line"]),
            *(Cell(row[name]) for name in ("source", "old_output", "new_output", "reasons")),
        ]
        for row in rows[:_MOST_LINES]
    ]
    caption = ""
    if len(rows) > len(cells):
        caption = f"The first {_MOST_LINES}. The view line_changes has them all."
    table = Table(caption, header, cells, labels=5)
    return [Fold(f"{title} ({len(rows):,})", [table])] if rows else []


def section(results: Results) -> list[Section]:
    """Only for the systems whose outputs have ever changed."""
    changes = results.rows("FROM line_changes ORDER BY line")
    blocks: list[object] = []
    for key, group in groupby(results.rows(_TRENDS), _key):
        rows = list(group)
        last = next(row for row in reversed(rows) if "outputs" in (row["what_changed"] or ""))
        own = [c for c in changes if (_key(c), c["evaluated_at"]) == (key, last["evaluated_at"])]
        text = f"Its outputs last changed in evaluation {last['evaluation']}. "
        if last["fixed"] is None:
            text += "Its lines cannot be compared with those before, which another scorer judged."
        else:
            text += f"That fixed {counted(last['fixed'], 'line')} and broke {last['broke']:,}."
        blocks += [
            Finding(f"{name_of(last)}: {language_name(key[0])}, {set_name(key[1])}.", text),
            *_trend(rows[-_MOST_EVALUATIONS:]),
            *_lines(own, "broke", "The lines that broke"),
            *_lines(own, "fixed", "The lines that were fixed"),
        ]
    intro = (
        "A line broke if its new output has more wrong or missing subjects than the one before, "
        "and was fixed if it has fewer."
    )
    return [Section("history", "What changed?", [intro, *blocks], "Changes")] if blocks else []
