"""Rows of cells from TSV and CSV."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from copy import copy
from itertools import chain, islice, tee
from typing import NamedTuple

from nsmt_assets.errors import NsmtError
from nsmt_assets.text import textfile
from nsmt_assets.text.cells import NumberedCells
from nsmt_assets.text.unpacking import Source

MAX_LINES_IN_A_CELL = 1000

_LETTER = re.compile(r"[^\W\d]")
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 1000, 120_000


class _TabRow(NamedTuple):
    """Most corpora are not quoted, and their sentences open and close quotations freely."""

    line: int
    plain: list[str]
    """Its cells, if quote marks are part of the text."""
    unquoted: list[str] | None = None
    """Its cells, if it has quote marks and they can be a spreadsheet's."""


def text_rows(source: Source, encoding: str | None) -> Iterator[NumberedCells]:
    first = list(islice(textfile.lines_of(source, encoding), _SAMPLE_LINES))
    widths = Counter(s.count("\t") + 1 for s in first if "\t" in s and not s.count('"') % 2)
    width = max(widths, key=widths.__getitem__, default=2)

    def rows() -> Iterator[_TabRow]:
        return _tab_rows(source.name, textfile.lines_of(source, encoding), width)

    filled = [row.plain for row in islice(rows(), _SAMPLE_LINES) if any(map(str.strip, row.plain))]
    if 2 * sum(len(cells) > 1 for cells in filled) < len(filled):
        delimiter = _delimiter(source.name, "\n".join(first))
        return _csv_rows(source.name, textfile.lines_of(source, encoding), delimiter)
    has_quotes = any(b'"' in line for line in source.stream())
    is_quoted = has_quotes and _is_spreadsheet_quoted(rows())
    return ((row.line, (is_quoted and row.unquoted) or row.plain) for row in rows())


def _tab_rows(name: object, lines: Iterable[str], width: int) -> Iterator[_TabRow]:
    """Quote marks hold a line break or a tab in a cell only if the row then fits the table."""
    (numbered,) = tee(enumerate(lines, start=1), 1)
    for number, line in numbered:
        plain = line.split("\t")
        if '"' not in line:
            yield _TabRow(number, plain)
            continue
        reader = csv.reader(_as_far_as_a_row_may_go(name, number, line, copy(numbered)), _Tabs)
        try:
            cells = next(reader)
        except csv.Error:
            yield _TabRow(number, plain)
            continue
        if reader.line_num > 1:
            fits = len(cells) <= width and not any("\t" in c and "\n" in c for c in cells)
        else:
            fits = len(plain) > len(cells) == width and not line.startswith("\t")
        if fits:
            deque(islice(numbered, reader.line_num - 1), maxlen=0)
            yield _TabRow(number, cells, cells)
        else:
            is_alike = reader.line_num == 1 and len(cells) == len(plain)
            yield _TabRow(number, plain, cells if is_alike else None)


class _Tabs(csv.excel_tab):
    strict = True


def _as_far_as_a_row_may_go(
    name: object, number: int, first: str, following: Iterator[tuple[int, str]]
) -> Iterator[str]:
    for count, line in enumerate(chain([first], (line for _, line in following))):
        if count == MAX_LINES_IN_A_CELL:
            raise NsmtError(
                f"{name}, line {number:,}: a quoted cell runs on for over {count:,} lines. "
                "Close its quote mark."
            )
        if count and "\t" in line and '"' not in line.partition("\t")[0]:
            return
        yield line.replace("\r", " ") + "\n"


def _is_spreadsheet_quoted(rows: Iterable[_TabRow]) -> bool:
    """Whether every quote mark belongs to a quoted cell, and the quoting had a reason."""
    doubles, quotes_all, quotes_commas = False, True, True
    for row in rows:
        if row.unquoted is row.plain:
            # Only a spreadsheet's quoting could hold this row together.
            doubles = doubles or any('"' in cell for cell in row.plain)
            continue
        for written, cell in zip(row.plain, row.unquoted or row.plain, strict=True):
            if '"' not in written:
                quotes_all = quotes_all and not _LETTER.search(cell)
                quotes_commas = quotes_commas and "," not in cell
            elif row.unquoted and written.startswith('"'):
                doubles = doubles or '"' in cell
                quotes_commas = quotes_commas and "," in cell
            else:
                return False
    return quotes_all or quotes_commas or doubles


def _delimiter(name: object, text: str) -> str:
    """The one that gives most rows the same number of cells."""
    sample = text[:_SAMPLE_CHARACTERS].replace("\r", " ")
    regular = {}
    for delimiter in ";,|":
        widths = Counter(
            map(len, filter(None, csv.reader(io.StringIO(sample), delimiter=delimiter)))
        )
        most = max((count for width, count in widths.items() if width > 1), default=0)
        regular[delimiter] = most / max(widths.total(), 1)
    best = max(regular, key=regular.__getitem__)
    if regular[best] <= 0.5:
        raise NsmtError(
            f"{name} has no columns separated by tabs, commas or semicolons. If it holds one "
            "language, give it and its translation as `source` and `target`."
        )
    return best


def _csv_rows(name: object, lines: Iterable[str], delimiter: str) -> Iterator[NumberedCells]:
    ended = (line.replace("\r", " ") + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, strict=True, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise NsmtError(
            f"{name}, line {line:,}: a quoted cell does not close properly. Double each quote "
            "mark inside a cell, or save the table with tabs and no quoting."
        ) from None
