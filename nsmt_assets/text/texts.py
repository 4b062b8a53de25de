"""One side's sentences from any file: its lines, its cues, or one field of its records."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from nsmt_assets.errors import NsmtError
from nsmt_assets.text import subtitles, tables, textfile, unpacking
from nsmt_assets.text.cells import ABSENT, NumberedCells
from nsmt_assets.text.directions import Directions
from nsmt_assets.text.fields import Choice, Role, chosen_field, role_of, usual_fields
from nsmt_assets.text.headers import heading
from nsmt_assets.text.kinds import SUBTITLES, Kind, kind_of, suffixes_of
from nsmt_assets.text.unpacking import Source

_SEPARATOR = re.compile("[\t,;|]")
_ROWS_ABOVE_A_HEADER = 10


def each_text(path: Path, encoding: str | None, choice: Choice) -> Iterator[str]:
    """Read as they are needed. A file in WMT's markup gives its lines."""
    with unpacking.opened(path) as source:
        yield from texts_of(source, encoding, choice)


def texts_of(source: Source, encoding: str | None, choice: Choice) -> Iterator[str]:
    """As `each_text`, of a file that is open."""
    kind = kind_of(source, encoding)
    if kind in SUBTITLES:
        return iter(subtitles.cues(source, kind, encoding))
    if rows := _table(source, kind, encoding):
        return _column(source.name, rows, choice)
    return textfile.lines_of(source, encoding)


def holds_outputs(path: Path, encoding: str | None, field: str | None) -> bool:
    """Whether the file has a field of outputs, beside whatever else it holds."""
    with unpacking.opened(path) as source:
        rows = _table(source, kind_of(source, encoding), encoding)
        fields = next(rows, (0, []))[1] if rows else []
        return field in fields or Role.OUTPUT in map(role_of, fields)


def columns_in(path: Path, encoding: str | None) -> dict[str, list[str]]:
    """Each field of a table, with its cells. Nothing for any other file."""
    with unpacking.opened(path) as source:
        rows = _table(source, kind_of(source, encoding), encoding)
        fields = [cell.strip() for cell in next(rows, (0, []))[1]] if rows else []
        for field in filter(None, (name for name in fields if fields.count(name) > 1)):
            raise NsmtError(f"{path} has two columns named '{field}'. Rename one.")
        padded = [[*cells, *[""] * (len(fields) - len(cells))] for _, cells in rows or ()]
    return {
        field: [" ".join(cells[at].splitlines()) for cells in padded]
        for at, field in enumerate(fields)
    }


def ids_in(path: Path, encoding: str | None, field: str | None = None) -> list[str] | None:
    """The user's own name for each row, if the file is a table that has such a field."""
    columns = columns_in(path, encoding) if path.is_file() else {}
    if field and columns:
        return columns[chosen_field(path, list(columns), Choice(Role.IDS, field))]
    found = usual_fields(list(columns), Choice(Role.IDS)) if len(columns) > 1 else []
    return columns[found[0]] if found else None


def _is_a_header(cells: Sequence[str]) -> bool:
    names = [name for cell in cells if (name := cell.strip('" '))]
    is_named = any(usual_fields(names, Choice(role)) for role in Role)
    return len(names) > 1 and is_named and all(len(name.split()) < 4 for name in names)


def _has_a_header(source: Source, encoding: str | None) -> bool:
    """Plain sentences hold commas too, so a table must be named as one, and name a column."""
    if not suffixes_of(source) & {".csv", ".tsv"}:
        return False
    top = islice(filter(str.strip, textfile.lines_of(source, encoding)), _ROWS_ABOVE_A_HEADER)
    return any(_is_a_header(_SEPARATOR.split(line)) for line in top)


def _from_the_header(rows: Iterator[NumberedCells]) -> Iterator[NumberedCells]:
    """Without any title above it."""
    top = list(islice(rows, _ROWS_ABOVE_A_HEADER))
    start = next((at for at, (_, cells) in enumerate(top) if _is_a_header(cells)), 0)
    return chain(top[start:], rows)


def _table(source: Source, kind: Kind, encoding: str | None) -> Iterator[NumberedCells] | None:
    """Its header and then its rows, unless it is lines or cues."""
    is_lines = kind is Kind.WMT or (kind is Kind.TEXT and not _has_a_header(source, encoding))
    if is_lines or kind in SUBTITLES:
        return None
    sheets = tables.tables_of(source, kind, encoding)
    tops = [(list(islice(table.rows, 1)), table) for table in sheets]
    filled = [chain(top, table.rows) for top, table in tops if top]
    if len(filled) > 1:
        raise NsmtError(f"{source.name} has {len(filled)} sheets. Save the one to read as CSV.")
    rows = chain(*filled)
    return _from_the_header(rows) if kind in (Kind.TEXT, Kind.WORKBOOK) else rows


def _column(name: object, rows: Iterator[NumberedCells], choice: Choice) -> Iterator[str]:
    _, header = next(rows, (0, []))
    if not header:
        return
    fields = [cell.strip() for cell in header]
    field = chosen_field(name, fields, choice)
    place, directions = fields.index(field), Directions(fields)
    checks_language = choice.language and directions and not heading(field).language
    for line, cells in rows:
        # A sheet's row ends at its last filled cell.
        cell = cells[place] if place < len(cells) else ""
        if cell is ABSENT:
            raise NsmtError(f"{name}, line {line:,}: the field '{field}' is missing. Add it.")
        if checks_language and (found := directions.of(cells).source) not in (
            choice.language,
            None,
        ):
            raise NsmtError(
                f"{name}, line {line:,}: this row's source is in {found}. Keep only the rows whose "
                f"source is in {choice.language}."
            )
        yield " ".join(cell.splitlines())
