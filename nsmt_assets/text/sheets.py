"""Tables for a spreadsheet, in which no cell turns into a formula, and reading them back."""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from string import ascii_uppercase
from typing import IO, Any

from nsmt_assets.errors import NsmtError
from nsmt_assets.files import written_aside
from nsmt_assets.text.cells import column_name, tidy
from nsmt_assets.text.tables import tables_in

SUFFIXES = (".xlsx", ".csv", ".tsv")

_FORMULA = re.compile(r"'*\s*[=+\-@]")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_LIKE_AN_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
_MOST_IN_A_WORKBOOK_CELL = 32_767


class NoHeaderError(NsmtError):
    """The file can be read, but is not the kind of sheet that was sought."""


def _guarded(cell: object) -> object:
    """A leading apostrophe tells a spreadsheet that the cell is text."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_csv(file: IO[str], rows: Iterable[Sequence[object]], delimiter: str = ",") -> None:
    csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows(
        map(_guarded, row) for row in rows
    )


def write_sheet(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    suffix = path.suffix.lower()
    with written_aside(path) as aside:
        if suffix == ".xlsx":
            return _write_workbook(aside, [header, *rows])
        # Without the byte order mark, Excel reads the file in a legacy encoding.
        with aside.open("w", encoding="utf-8-sig", newline="") as file:
            return write_csv(file, [header, *rows], "\t" if suffix == ".tsv" else ",")


def _escaped(text: str) -> str:
    # A workbook needs no guard, but reading back takes one off.
    safe = str(_guarded(text)) if text.startswith("'") else text
    return _LIKE_AN_ESCAPE.sub("_x005F_", _CONTROLS.sub("", safe))


def _write_workbook(path: Path, rows: Sequence[Sequence[Any]]) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font
    from rich.cells import cell_len

    book = Workbook()
    sheet = book.worksheets[0]
    for number, row in enumerate(rows, start=1):
        for column, text in enumerate(row, start=1):
            cell = sheet.cell(number, column, _escaped(text) if isinstance(text, str) else text)
            if isinstance(text, str):
                cell.data_type, cell.number_format = "s", "@"
            cell.alignment, cell.font = (
                Alignment(wrap_text=True, vertical="top"),
                Font(bold=number == 1),
            )
    for letter, cells in zip(ascii_uppercase, zip(*rows, strict=True), strict=False):
        widest = max(cell_len(str(cell)) for cell in cells)
        sheet.column_dimensions[letter].width = min(widest + 4, 55)
    sheet.freeze_panes = "A2"
    book.save(path)


def is_unedited(cell: str, text: str) -> bool:
    """Whether a cell that was read back is that text, less what no sheet can hold."""
    in_a_workbook = _CONTROLS.sub("", text)[:_MOST_IN_A_WORKBOOK_CELL]
    return cell in (tidy(text), tidy(in_a_workbook))


def read_sheet(path: Path, columns: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Each row's line and its cells by column name. The columns may stand in any order."""
    with tables_in(path) as tables:
        for table in tables:
            for _, header in islice(table.rows, 10):
                names = list(map(column_name, header))
                if set(columns) <= set(names):
                    return [(line, _by_name(cells, names, columns)) for line, cells in table.rows]
    raise NoHeaderError(
        f"{path} has no header with the columns {', '.join(columns)}. Keep the header as exported."
    )


def has_only(path: Path, headers: Sequence[Sequence[str]]) -> bool:
    """Whether the file is one sheet with one of those headers, and no cell beside its columns."""
    try:
        with tables_in(path) as tables:
            (rows,) = ([cells for _, cells in table.rows] for table in tables)
    except (NsmtError, ValueError):
        return False
    return rows[:1] in ([list(own)] for own in headers) and max(map(len, rows)) == len(rows[0])


def _by_name(cells: list[str], names: list[str], columns: Sequence[str]) -> dict[str, str]:
    cells = cells + [""] * len(names)
    return {name: _unguarded(tidy(cells[names.index(name)])) for name in columns}
