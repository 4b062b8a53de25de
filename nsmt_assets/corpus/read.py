"""Parallel text as a frame: one row per pair, with `line`, `foreign`, `english` and `doc`."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

import polars as pl

from nsmt_assets.corpus.columns import Layout, Wanted, by_header, by_position, cell_at, wrong_header
from nsmt_assets.corpus.sorting import DirectionSorter
from nsmt_assets.errors import NsmtError, unknown
from nsmt_assets.text.cells import ABSENT, NumberedCells, tidy
from nsmt_assets.text.fields import Choice, Role
from nsmt_assets.text.kinds import RECORDS, Kind
from nsmt_assets.text.tables import Table, holds_anything, tables_in
from nsmt_assets.text.textfile import unequal
from nsmt_assets.text.texts import each_text

Warn = Callable[[str], None]
Lines = Sequence[str] | pl.Series

_FIRST_ROWS = 1000
_ROWS_AT_ONCE = 50_000
_ENGLISH_WORDS = re.compile(
    r"\b(the|of|and|is|are|was|you|that|this|it|we|she|they|not|have|with|what|my)\b", re.I
)
_SPREADSHEET_ERROR = r"^#(NAME\?|VALUE!|REF!|N/A|ERROR!)$"


def _tidied(cells: Iterable[str]) -> pl.Series:
    cells, parts = iter(cells), [pl.Series(dtype=pl.String)]
    while part := list(map(tidy, islice(cells, _ROWS_AT_ONCE))):
        parts.append(pl.Series(part, dtype=pl.String))
    return pl.concat(parts)


def pairs_frame(lines: Sequence[int], columns: Mapping[str, Iterable[str]]) -> pl.DataFrame:
    return _frame(lines, {name: _tidied(cells) for name, cells in columns.items()})


def _frame(lines: Sequence[int], texts: Mapping[str, pl.Series]) -> pl.DataFrame:
    frame = pl.DataFrame({"line": pl.Series(lines, dtype=pl.Int64), **texts})
    doc = pl.col("doc").replace("", None) if "doc" in texts else pl.lit(None, pl.String)
    return frame.with_columns(doc=doc).select(
        "line", "foreign", "english", "doc", pl.exclude("line", "foreign", "english", "doc")
    )


def read_aligned(
    foreign: Path,
    english: Path,
    encoding: str | None = None,
    choices: tuple[Choice, Choice] = (Choice(Role.SOURCE), Choice(Role.REFERENCE)),
) -> pl.DataFrame:
    """`choices` say which field to read, of a file that has several."""
    left, right = (
        _tidied(each_text(path, encoding, choice))
        for path, choice in zip((foreign, english), choices, strict=True)
    )
    length = max(sum(found[-1:] + 1) for found in ((s != "").arg_true() for s in (left, right)))
    if min(len(left), len(right)) < length:
        raise unequal((foreign, left[:length]), (english, right))
    left, right = left[:length], right[:length]
    if not length:
        raise NsmtError(f"{foreign} and {english} hold no sentences.")
    if looks_swapped(left, right):
        raise NsmtError(
            f"{foreign} looks English and {english} does not. `source` is the other language "
            "and `target` is English: swap them."
        )
    return _frame(range(1, length + 1), {"foreign": left, "english": right})


def read_table(
    path: Path,
    language: str,
    warn: Warn,
    encoding: str | None = None,
    optional: Sequence[str] = (),
    *,
    variant: str | None = None,
    columns: Sequence[str] | None = None,
    sheet: str | None = None,
    both_directions: bool = True,
) -> pl.DataFrame:
    """Columns are found by their header; without one they are the source, then the English.

    Rows that say they were translated from English are turned round if `both_directions`, and are
    otherwise left out, as are rows in other languages.
    """
    wanted, parts = Wanted(language, variant, columns, optional), []
    with tables_in(path, encoding) as tables:
        table = _sheet_of_pairs(path, tables, wanted, sheet, warn)
        rows = list(islice(table.rows, _ROWS_AT_ONCE))
        layout = _layout(path, table.kind, rows, wanted)
        rows, sorter = rows[layout.start :], DirectionSorter(layout, language, both_directions)
        while rows:
            if table.kind is Kind.TEXT:
                _refuse_stray_cells(path, rows, layout.width)
            rows = sorter.forward(
                list(filter(holds_anything, rows)) if table.kind in RECORDS else rows
            )
            if table.kind is Kind.TEXT or table.kind in RECORDS:
                _refuse_missing_cells(path, rows, layout)
            parts += [_rows_frame(rows, layout)] if rows else []
            rows = list(islice(table.rows, _ROWS_AT_ONCE))
    if not parts:
        raise NsmtError(
            " ".join([f"{path} holds no sentence pairs.", *(f"It {w}" for w in sorter.warnings())])
        )
    pairs = pl.concat(parts)
    for warning in (*layout.warnings, *sorter.warnings()):
        warn(f"{path.name} {warning}")
    sides = pl.col("foreign", "english")
    for line in pairs.filter(pl.any_horizontal(sides.str.contains(_SPREADSHEET_ERROR)))["line"][:1]:
        warn(
            f"{path.name}, line {line:,}: a spreadsheet took a sentence for a formula, and left an "
            "error such as #NAME? in its place. Import the columns as text."
        )
    if looks_swapped(pairs["foreign"], pairs["english"]):
        warn(f"{path.name} has the English in the source's column, so the two were swapped.")
        return pairs.with_columns(foreign="english", english="foreign")
    return pairs


def _layout(path: Path, kind: Kind, rows: list[NumberedCells], wanted: Wanted) -> Layout:
    if not (rows and rows[0][1]):
        raise NsmtError(f"{path} holds no sentence pairs.")
    has_header = kind is Kind.TMX or kind in RECORDS
    if (layout := by_header(path, rows, wanted)) and (layout.start == 1 or not has_header):
        return layout
    if has_header:
        raise wrong_header(path, *rows[0], wanted.language)
    if kind is Kind.WORKBOOK:
        # A sheet's rows end at their last filled cell.
        width = max(len(cells) for _, cells in rows[:_FIRST_ROWS])
        rows = [(line, cells + [""] * (width - len(cells))) for line, cells in rows[:_FIRST_ROWS]]
    return by_position(path, rows, wanted)


def _sheet_of_pairs(
    path: Path, tables: list[Table], wanted: Wanted, sheet: str | None, warn: Warn
) -> Table:
    if sheet is not None:
        titled = {table.title: table for table in tables if table.title}
        if sheet not in titled:
            raise NsmtError(f"{path}: {unknown('sheet', sheet, titled)}")
        return titled[sheet]
    if len(tables) == 1:
        return tables[0]
    tops = {table.title: list(islice(table.rows, _FIRST_ROWS)) for table in tables}
    filled = [t for t, rows in tops.items() if any(sum(map(bool, c)) > 1 for _, c in rows)]
    if not filled:
        raise NsmtError(f"{path} holds no sentence pairs.")
    found = (
        [title for title in filled if by_header(path, tops[title], wanted)]
        or [title for title in filled if _has_english_beside_another(tops[title])]
        or filled
    )
    if len(found) > 1:
        raise NsmtError(
            f"{path} has a table on each of the sheets {found}. Keep one, or name it in the "
            "study as `sheet`."
        )
    if others := [title for title in filled if title not in found]:
        warn(f"Of {path.name}, the sheet '{found[0]}' was read, and {others} left.")
    table = next(table for table in tables if table.title == found[0])
    return table._replace(rows=chain(tops[table.title], table.rows))


def _has_english_beside_another(rows: list[NumberedCells]) -> bool:
    """Whether two columns hold sentences, and only one of them English ones."""
    columns = [
        [cell_at(c, place) for _, c in rows] for place in range(max(len(c) for _, c in rows))
    ]
    counts = [
        _english_words(cells)
        for cells in columns
        if 2 * sum(len(cell.split()) > 1 or not cell.isascii() for cell in cells) > len(cells)
    ]
    return len(counts) > 1 and max(counts) > 4 * min(counts)


def _refuse_stray_cells(path: Path, rows: list[NumberedCells], width: int) -> None:
    for line, cells in rows:
        if len(cells) > width and any(cell.strip() for cell in cells[width:]):
            raise NsmtError(
                f"{path}, line {line:,}: {len(cells)} cells, where the table has {width} columns. "
                "Remove the stray separator, or quote the cell that holds it."
            )


def _refuse_missing_cells(path: Path, rows: list[NumberedCells], layout: Layout) -> None:
    """An empty cell is the corpus's own gap. One that is not there at all is a broken row."""
    sides = {"source": layout.places["foreign"], "English": layout.places["english"]}
    for line, cells in rows:
        for what, places in sides.items():
            if len(cells) > (first := places[0]) and cells[first] is not ABSENT:
                continue
            if all(place >= len(cells) or cells[place] is ABSENT for place in places):
                column = f"'{tidy(layout.header[first])}'" if layout.header else first + 1
                raise NsmtError(
                    f"{path}, line {line:,}: the {what} column ({column}) is missing. Add it, "
                    "after a separator like the other rows', or remove the line."
                )


def _rows_frame(rows: list[NumberedCells], layout: Layout) -> pl.DataFrame:
    columns = {}
    for name, (first, *others) in layout.places.items():
        columns[name] = [cells[first] if first < len(cells) else "" for _, cells in rows]
        for place in others:
            columns[name] = [
                text.strip() or cell_at(cells, place)
                for text, (_, cells) in zip(columns[name], rows, strict=True)
            ]
    return pairs_frame([line for line, _ in rows], columns)


def _english_words(lines: Lines) -> int:
    return sum(len(_ENGLISH_WORDS.findall(line)) for line in lines[:: len(lines) // 2000 + 1])


def looks_swapped(foreign: Lines, english: Lines) -> bool:
    return _english_words(foreign) >= 3 + 4 * _english_words(english)
