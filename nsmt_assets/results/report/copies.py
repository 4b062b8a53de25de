"""A table of the page as CSV and as LaTeX, for its reader to copy."""

import re
from collections.abc import Iterator, Sequence

from nsmt_assets.results import formats, latex
from nsmt_assets.results.report.blocks import Cell, Table
from nsmt_assets.results.report.tables import NOTHING

Copy = tuple[str, list[str], str]
"""What stands before the rows, each row, and what follows. The page orders the rows as it shows
them."""

_FIGURE = re.compile(r"[+−]?\d[\d,]*(\.\d+)?%?")
_MOST_IN_A_COLUMN = 4


def _words(cell: Cell) -> str:
    return cell.text + "".join(f" [{mark}]" for mark in cell.marks)


def _is_figure(cell: Cell) -> bool:
    return cell.order is not None and bool(_FIGURE.fullmatch(cell.text))


def _number(text: str) -> float | int:
    plain = text.replace("−", "-").replace(",", "").rstrip("%")
    return float(plain) if re.search("[.e]", plain) else int(plain)


def _csv_columns(title: Cell, cells: Sequence[Cell]) -> Iterator[list[object]]:
    """One number a cell, each column under its name."""
    if title.text == "rank":
        # A spreadsheet would take "1–3" for a date.
        ends = [["", ""] if cell is NOTHING else cell.text.split("–") for cell in cells]
        yield ["rank_best", *(own[0] for own in ends)]
        yield ["rank_worst", *(own[-1] for own in ends)]
        return
    filled = [cell for cell in cells if cell is not NOTHING]
    if not all(map(_is_figure, filled)):
        yield [title.text, *("" if cell is NOTHING else _words(cell) for cell in cells)]
    else:
        name = title.text + (" (%)" if any(cell.text.endswith("%") for cell in filled) else "")
        yield [name, *(None if cell is NOTHING else _number(cell.text) for cell in cells)]
        if any(cell.marks for cell in cells):
            yield [f"{title.text} marks", *(" ".join(cell.marks) for cell in cells)]
    numbers = [cell.numbers | (title.numbers if cell is not NOTHING else {}) for cell in cells]
    for key in dict.fromkeys(key for own in numbers for key in own):
        yield [f"{title.text} {key}", *(own.get(key) and _number(own[key]) for own in numbers)]


def _as_csv(table: Table) -> Copy:
    columns = [
        column
        for at, title in enumerate(table.header)
        for column in _csv_columns(title, [row[at] for row in table.rows])
    ]
    head, *rows = (formats.as_csv(row, []) for row in zip(*columns, strict=True))
    return head, rows, ""


def _latex_cell(cell: Cell) -> str:
    if cell is NOTHING:
        return "--"
    # A grid shows its intervals only as hints, and has no room for them.
    ends = cell.numbers if cell.below else {}
    text = latex.with_interval(_words(cell), ends.get("low"), ends.get("high"))
    return text + ("$^*$" if cell.look == "shown" else "")


def _as_latex(table: Table, provenance: str) -> Copy:
    cells = [cell for row in table.rows for cell in row]
    notes = [table.caption.removesuffix(" Choose a gap to read the sentences behind it.")]
    if any(own.below and "low" in own.numbers for own in cells):
        notes.append("Brackets hold 95% intervals.")
    if any(own.look == "shown" for own in cells):
        notes.append("A star marks p < 0.05, Holm-corrected.")
    count = len(table.header)
    sides = ("l" * table.labels).ljust(count, "r")
    header = [latex.escaped(cell.text) for cell in table.header]
    rows = [list(map(_latex_cell, row)) for row in table.rows]
    if table.look == "words":
        sides = "l" * count
        rows = [[latex.paragraph(cell, 0.9 / count) for cell in row] for row in rows]
    lines = latex.table(
        latex.tabular(sides, header, rows),
        latex.Caption(" ".join(filter(None, notes)), provenance),
        is_wide=count > _MOST_IN_A_COLUMN,
    ).split("\n")
    first = lines.index("\\midrule") + 1
    head, body, foot = lines[:first], lines[first : first + len(rows)], lines[first + len(rows) :]
    return "\n".join(head) + "\n", [f"{line}\n" for line in body], "\n".join(foot)


def copies_of(table: Table, provenance: str) -> dict[str, Copy]:
    """`provenance` ends the caption in LaTeX."""
    return {"csv": _as_csv(table), "latex": _as_latex(table, provenance)}
