"""A user's table as rows of cells, from TSV, CSV, xlsx, TMX, JSON or Parquet."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from nsmt_assets.errors import NsmtError
from nsmt_assets.text import delimited, records, tmx, unpacking, workbooks
from nsmt_assets.text.cells import NumberedCells
from nsmt_assets.text.kinds import RECORDS, SUBTITLES, Kind, kind_of
from nsmt_assets.text.unpacking import Source


class Table(NamedTuple):
    kind: Kind
    title: str
    """Of a workbook's sheet."""
    rows: Iterator[NumberedCells]
    """Every record, or the rows that hold anything. They are read as they are needed."""


@contextmanager
def tables_in(path: Path, encoding: str | None = None) -> Iterator[list[Table]]:
    """A workbook's sheets, or the one table of any other file."""
    with unpacking.opened(path) as source:
        yield tables_of(source, kind_of(source, encoding), encoding)


def tables_of(source: Source, kind: Kind, encoding: str | None) -> list[Table]:
    """As `tables_in`, of a file that is open."""
    if kind in SUBTITLES:
        raise NsmtError(
            f"{source.name} holds subtitles in one language. Give it and its translation as "
            "`source` and `target`."
        )
    if kind is Kind.WMT:
        raise NsmtError(f"{source.name} is in {kind}, and no table. Give it as a `wmt` test set.")
    if kind in RECORDS:
        return [Table(kind, "", records.rows(source, kind, encoding))]
    if kind is Kind.WORKBOOK:
        found = workbooks.sheets(source)
    elif kind is Kind.TMX:
        found = {"": tmx.rows(source, encoding)}
    else:
        found = {"": delimited.text_rows(source, encoding)}
    return [Table(kind, title, filter(holds_anything, rows)) for title, rows in found.items()]


def holds_anything(row: NumberedCells) -> bool:
    """A table that was copied from a chat or a web page may stand between Markdown's fences."""
    _, cells = row
    is_fence = len(cells) == 1 and cells[0].startswith("```")
    return any(map(str.strip, cells)) and not is_fence
