"""Rows of cells from TSV and CSV."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from nsmt_assets.errors import NsmtError
from nsmt_assets.text import textfile
from nsmt_assets.text.cells import NumberedCells
from nsmt_assets.text.unpacking import Source

MAX_LINES_IN_A_CELL = 1000

_INSIDE = r'(?:[^"]|"")*+'
_QUOTED, _OPENING, _MIDDLE, _CLOSING = (
    re.compile(pattern) for pattern in (f'"{_INSIDE}"', f'"{_INSIDE}', _INSIDE, f'{_INSIDE}"')
)
_LETTER = re.compile(r"[^\W\d]")
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 1000, 120_000


def text_rows(source: Source, encoding: str | None) -> Iterator[NumberedCells]:
    def lines() -> Iterator[str]:
        return textfile.lines_of(source, encoding)

    first = list(islice(lines(), _SAMPLE_LINES))
    widths = Counter(s.count("\t") + 1 for s in first if "\t" in s and not s.count('"') % 2)
    width = max(widths, key=widths.__getitem__, default=2)
    top = islice(_records(source.name, lines(), width), _SAMPLE_LINES)
    filled = [cells for _, cells in top if any(map(str.strip, cells))]
    if 2 * sum(len(cells) > 1 for cells in filled) < len(filled):
        return _csv_rows(source.name, lines(), _delimiter(source.name, "\n".join(first)))
    if not any(b'"' in chunk for chunk in source.chunks()):
        return ((number, line.split("\t")) for number, line in enumerate(lines(), start=1))
    is_quoted = _is_spreadsheet_quoted(cells for _, cells in _records(source.name, lines(), width))
    return (
        (number, [_unquoted(c) if is_quoted or "\n" in c or "\t" in c else c for c in cells])
        for number, cells in _records(source.name, lines(), width)
    )


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if cell.startswith('"') else cell


def _records(name: object, lines: Iterable[str], width: int) -> Iterator[NumberedCells]:
    """Tab-separated rows, with their quote marks.

    Most corpora are not quoted, and their sentences open and close quotations freely. So quote
    marks hold a line break or a tab in a cell only if the row then fits the table.
    """
    rest, ahead, number = iter(lines), deque[str](), 1

    def following() -> Iterator[str]:
        yield from list(ahead)
        for line in rest:
            ahead.append(line)
            yield line

    while (line := ahead.popleft() if ahead else next(rest, None)) is not None:
        cells, taken = line.split("\t"), 0
        if '"' in line and len(cells) > width:
            joined = re.findall(rf'(?:^|\t)("{_INSIDE}"(?![^\t])|[^\t]*)', line)
            cells = joined if len(joined) == width and not line.startswith("\t") else cells
        if '"' in line and _OPENING.fullmatch(cells[-1]):
            cells, taken = _run_on(cells, following(), width)
            if taken == MAX_LINES_IN_A_CELL:
                raise NsmtError(
                    f"{name}, line {number:,}: a quoted cell runs on for over {taken:,} lines. "
                    "Close its quote mark."
                )
            for _ in range(taken):
                ahead.popleft()
        yield number, cells
        number += 1 + taken


def _run_on(cells: list[str], following: Iterator[str], width: int) -> tuple[list[str], int]:
    """The row whose last cell goes on in the next lines, if it does, and how many those are."""
    joined = list(cells)
    for taken, line in enumerate(following, start=1):
        if taken == MAX_LINES_IN_A_CELL:
            return joined, taken
        start, *others = line.split("\t")
        joined[-1:] = [f"{joined[-1]}\n{start}", *others]
        if not others and _MIDDLE.fullmatch(start):
            continue
        if len(joined) > width or not _CLOSING.fullmatch(start):
            break
        if not (others and _OPENING.fullmatch(others[-1])):
            return joined, taken
    return cells, 0


def _is_spreadsheet_quoted(rows: Iterable[list[str]]) -> bool:
    """Whether every quote mark belongs to a quoted cell, and the quoting had a reason."""
    doubles, quotes_all, quotes_commas = False, True, True
    for cell in chain.from_iterable(rows):
        if '"' not in cell:
            quotes_all = quotes_all and not _LETTER.search(cell)
            quotes_commas = quotes_commas and "," not in cell
        elif _QUOTED.fullmatch(cell):
            doubles = doubles or '""' in cell[1:-1]
            quotes_commas = quotes_commas and any(mark in cell for mark in ",\n\t")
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
