"""A user's table as rows of cells, from TSV, CSV, xlsx or TMX."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from nsmt_assets.text import delimited, tmx, unpacking, workbooks
from nsmt_assets.text.cells import Row


class Table(NamedTuple):
    kind: str
    """text, workbook or tmx."""
    title: str
    """Of a workbook's sheet."""
    rows: Iterator[Row]
    """Those that hold anything. They are read as they are needed."""


@contextmanager
def tables_in(path: Path, encoding: str | None = None) -> Iterator[list[Table]]:
    """A workbook's sheets, or the one table of any other file."""
    with unpacking.opened(path) as source:
        if workbooks.is_workbook(source):
            kind, found = "workbook", workbooks.sheets(source)
        elif tmx.is_tmx(source):
            kind, found = "tmx", {"": tmx.rows(source, encoding)}
        else:
            kind, found = "text", {"": delimited.text_rows(source, encoding)}
        yield [Table(kind, title, filter(_holds_anything, rows)) for title, rows in found.items()]


def _holds_anything(row: Row) -> bool:
    """A table that was copied from a chat or a web page may stand between Markdown's fences."""
    _, cells = row
    is_fence = len(cells) == 1 and cells[0].startswith("```")
    return any(map(str.strip, cells)) and not is_fence
