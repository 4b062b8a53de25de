"""Rows of cells from Excel's workbooks."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from nsmt_assets.errors import NsmtError
from nsmt_assets.text import textfile
from nsmt_assets.text.cells import NumberedCells, whole_characters
from nsmt_assets.text.unpacking import Source, check_size

MAX_ROWS = 1_048_576
"""Excel's own."""
MAX_COLUMNS = 1024
"""What stands further right is a stray cell, and is not read."""


def is_workbook(source: Source) -> bool:
    source.file.seek(0)
    start, names = source.file.read(4), []
    if start == b"PK\x03\x04" and zipfile.is_zipfile(source.file):
        with _damage_named(source), zipfile.ZipFile(source.file) as archive:
            check_size(source.name, sum(m.file_size for m in archive.infolist()), source.size)
            names = archive.namelist()
    if start == b"\xd0\xcf\x11\xe0" or {"content.xml", "xl/workbook.bin"}.intersection(names):
        raise NsmtError(
            f"{source.name} is a workbook of another kind (xls, xlsb or ods), or has a password. "
            "Save it as xlsx or CSV."
        )
    return "xl/workbook.xml" in names


@contextmanager
def _damage_named(source: Source) -> Iterator[None]:
    try:
        yield
    except (NsmtError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise.
        raise NsmtError(f"{source.name} is a damaged workbook ({error}). Save it again.") from None


def sheets(source: Source) -> dict[str, Iterator[NumberedCells]]:
    """By title. A sheet is read as it is needed, so the space between its cells costs nothing."""
    from openpyxl import load_workbook

    # openpyxl warns of the styles and extensions that it would lose in saving.
    with _damage_named(source), warnings.catch_warnings(action="ignore", category=UserWarning):
        book = load_workbook(source.file, read_only=True, data_only=True, keep_links=False)
    return {sheet.title: _rows(source, sheet) for sheet in book.worksheets}


def _rows(source: Source, sheet: Any) -> Iterator[NumberedCells]:
    from openpyxl.utils.escape import unescape

    # The size that a sheet declares counts formatted empty cells, and is often wrong.
    sheet.reset_dimensions()
    with _damage_named(source):
        for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
            if number > MAX_ROWS:
                raise NsmtError(f"{source.name} has over {MAX_ROWS:,} rows. Save it as TSV.")
            cells: list[str] = []
            for place, value in enumerate(values[:MAX_COLUMNS]):
                if value is not None:
                    cells += [""] * (place - len(cells)) + [whole_characters(unescape(str(value)))]
            if cells:
                if any(map(textfile.is_too_long, cells)):
                    raise textfile.line_too_long(source.name, number)
                yield number, cells
