"""Rows as a terminal table, CSV, Markdown or LaTeX. In each, text stays text."""

import io
import re
import shutil
from collections.abc import Sequence
from decimal import Decimal

from tabulate import tabulate

from nsmt_assets.results import latex
from nsmt_assets.text.sheets import write_csv

Rows = Sequence[Sequence[object]]


def printable(text: str) -> str:
    """Without control characters, which a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def _shown(cell: object) -> str:
    if isinstance(cell, float):
        # A small p-value must not print as zero.
        return f"{cell:.2e}" if 0 < abs(cell) < 0.001 else str(round(cell, 4))
    return "" if cell is None else printable(str(cell))


def _numeric(columns: Sequence[str], rows: Rows) -> list[bool]:
    return [
        any(isinstance(row[at], int | float | Decimal) for row in rows)
        for at in range(len(columns))
    ]


def as_table(columns: Sequence[str], rows: Rows, wrap: bool = False) -> str:
    """No cell is ever cut. With `wrap`, long cells fold to the terminal's width."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    sides = _numeric(columns, rows)
    headers = (
        Column(Text(name), justify="right" if right else "left", overflow="fold")
        for name, right in zip(columns, sides, strict=True)
    )
    table = Table(
        *headers, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
    )
    for row in rows:
        table.add_row(*(Text(_shown(cell)) for cell in row))
    text = io.StringIO()
    Console(
        file=text, width=shutil.get_terminal_size((10_000, 0)).columns if wrap else 10_000
    ).print(table)
    return "".join(line.rstrip() + "\n" for line in text.getvalue().splitlines())


def as_csv(columns: Sequence[str], rows: Rows) -> str:
    text = io.StringIO()
    write_csv(text, [columns, *rows])
    return text.getvalue()


def as_markdown(columns: Sequence[str], rows: Rows) -> str:
    def escaped(cell: object) -> str:
        return re.sub(r"[\\|*`<>\[\]&~$]|(?<!\w)_|_(?!\w)", r"\\\g<0>", _shown(cell))

    header, *body = (list(map(escaped, row)) for row in (columns, *rows))
    sides = ["right" if right else "left" for right in _numeric(columns, rows)] if rows else None
    return tabulate(body, header, "pipe", colalign=sides, disable_numparse=True) + "\n"


def as_latex(columns: Sequence[str], rows: Rows) -> str:
    """A tabular that needs the package booktabs."""
    sides = "".join("r" if right else "l" for right in _numeric(columns, rows))
    header, *body = ([latex.escaped(_shown(cell)) for cell in row] for row in (columns, *rows))
    return latex.tabular(sides, header, body)


def with_interval(metric: str, value: float | None, low: float | None, high: float | None) -> str:
    """As "71.2% [68.0, 74.1]"."""
    from nsmt_assets.results.wording import figure, number

    if value is None:
        return "n/a"
    if low is None or high is None:
        return figure(metric, value)
    return f"{figure(metric, value)} [{number(metric, low)}, {number(metric, high)}]"
