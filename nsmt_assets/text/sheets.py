"""Tables for a spreadsheet, in which no cell turns into a formula, and reading them back."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from string import ascii_uppercase
from typing import IO, Any, NamedTuple

from nsmt_assets.errors import NsmtError
from nsmt_assets.files import written_aside
from nsmt_assets.text.cells import column_name, tidy
from nsmt_assets.text.tables import tables_in

SUFFIXES = (".xlsx", ".csv", ".tsv")

_FORMULA = re.compile(r"'*\s*[=+\-@]")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_LIKE_AN_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
_MOST_IN_A_WORKBOOK_CELL = 32_767
_GUIDE = "definitions"


class Guide(NamedTuple):
    """Help for whoever fills a sheet in."""

    definitions: Mapping[str, str]
    choices: Mapping[str, Sequence[str]]
    """By column, what a workbook offers in each of its cells."""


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


def write_sheet(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[object]], guide: Guide | None = None
) -> None:
    """A workbook has a guide's definitions on a second page, and a text file in a last column."""
    suffix, table = path.suffix.lower(), [header, *rows]
    with written_aside(path) as aside:
        if suffix == ".xlsx":
            return _write_workbook(aside, table, guide)
        if guide:
            notes = [
                _GUIDE,
                " ".join(f"{term}: {text}" for term, text in guide.definitions.items()),
            ]
            table = [[*row, notes[at] if at < 2 else ""] for at, row in enumerate(table)]
        # Without the byte order mark, Excel reads the file in a legacy encoding.
        with aside.open("w", encoding="utf-8-sig", newline="") as file:
            return write_csv(file, table, "\t" if suffix == ".tsv" else ",")


def _escaped(text: str) -> str:
    # A workbook needs no guard, but reading back takes one off.
    safe = str(_guarded(text)) if text.startswith("'") else text
    return _LIKE_AN_ESCAPE.sub("_x005F_", _CONTROLS.sub("", safe))


def _write_workbook(path: Path, rows: Sequence[Sequence[Any]], guide: Guide | None) -> None:
    from openpyxl import Workbook
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    _fill(sheet := book.worksheets[0], rows)
    if guide:
        _fill(book.create_sheet(_GUIDE), [("term", "meaning"), *guide.definitions.items()])
        for name, choices in guide.choices.items():
            letter = ascii_uppercase[rows[0].index(name)]
            cells, listed = f"{letter}2:{letter}{max(len(rows), 2)}", f'"{",".join(choices)}"'
            sheet.add_data_validation(DataValidation("list", listed, allowBlank=True, sqref=cells))
            sheet.column_dimensions[letter].width = 18
    book.save(path)


def _fill(sheet: Any, rows: Sequence[Sequence[Any]]) -> None:
    from openpyxl.styles import Alignment, Font
    from rich.cells import cell_len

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


def is_unedited(cell: str, text: str) -> bool:
    """Whether a cell that was read back is that text, less what no sheet can hold."""
    in_a_workbook = _CONTROLS.sub("", text)[:_MOST_IN_A_WORKBOOK_CELL]
    return cell in (tidy(text), tidy(in_a_workbook))


def read_sheet(
    path: Path, columns: Sequence[str], optional: Sequence[str] = ()
) -> list[tuple[int, dict[str, str]]]:
    """Each row's line and its cells by column name. The columns may stand in any order."""
    with tables_in(path) as tables:
        for table in tables:
            for _, header in islice(table.rows, 10):
                names = list(map(column_name, header))
                if set(columns) <= set(names):
                    wanted = [*columns, *optional]
                    return [(line, _by_name(cells, names, wanted)) for line, cells in table.rows]
    raise NoHeaderError(
        f"{path} has no header with the columns {', '.join(columns)}. Keep the header as exported."
    )


def has_only(path: Path, headers: Sequence[Sequence[str]], guided: bool = False) -> bool:
    """Whether the file is one sheet with one of those headers, and no cell beside its columns.

    With `guided`, it may also have a guide's definitions.
    """
    try:
        with tables_in(path) as tables:
            rows, *others = ([cells for _, cells in table.rows] for table in tables)
    except (NsmtError, ValueError):
        return False
    known = [[list(own)] for own in headers] + [[[*own, _GUIDE]] for own in headers if guided]
    return len(others) <= guided and rows[:1] in known and max(map(len, rows)) == len(rows[0])


def _by_name(cells: list[str], names: list[str], columns: Sequence[str]) -> dict[str, str]:
    cells = cells + [""] * len(names)
    return {
        name: _unguarded(tidy(cells[names.index(name)])) if name in names else ""
        for name in columns
    }
