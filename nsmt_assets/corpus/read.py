"""Parallel text as a frame: one row per pair, with `line`, `foreign`, `english` and `doc`."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path

import polars as pl

from nsmt_assets.errors import NsmtError
from nsmt_assets.text.cells import column_name, tidy
from nsmt_assets.text.languages import language_code
from nsmt_assets.text.tables import Row, each_row
from nsmt_assets.text.textfile import each_line, unequal

Warn = Callable[[str], None]
Lines = Sequence[str] | pl.Series

_ROLES = {
    "foreign": {"source", "src", "foreign", "original"},
    "english": {"target", "tgt", "trg", "reference", "ref", "translation"},
    "doc": {"doc", "document", "doc_id", "docid", "document_id"},
}
_ROWS_ABOVE_A_HEADER = 10
_ROWS_AT_ONCE = 50_000
_ENGLISH_WORDS = re.compile(
    r"\b(the|of|and|is|are|was|you|that|this|it|we|she|they|not|have|with|what|my)\b", re.I
)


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


def read_aligned(foreign: Path, english: Path, encoding: str | None = None) -> pl.DataFrame:
    left, right = (_tidied(each_line(path, encoding)) for path in (foreign, english))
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
) -> pl.DataFrame:
    """Columns are found by their header; without one they are the source, then the English."""
    rest, parts = each_row(path, encoding), []
    first = list(islice(rest, _ROWS_AT_ONCE))
    places, width, rows = _find_columns(path, first, language, optional, warn)
    if not rows:
        raise NsmtError(f"{path} holds no sentence pairs.")
    while rows:
        parts.append(_rows_frame(path, rows, places, width))
        rows = list(islice(rest, _ROWS_AT_ONCE))
    pairs = pl.concat(parts)
    if looks_swapped(pairs["foreign"], pairs["english"]):
        warn(f"{path.name} has the English in the source's column, so the two were swapped.")
        return pairs.with_columns(foreign="english", english="foreign")
    return pairs


def _rows_frame(path: Path, rows: list[Row], places: dict[str, int], width: int) -> pl.DataFrame:
    for line, cells in rows:
        if any(cell.strip() for cell in cells[width:]):
            raise NsmtError(
                f"{path}, line {line:,}: {len(cells)} cells, where the table has {width} columns. "
                "Remove the stray separator, or quote the cell that holds it."
            )
    columns = {
        name: [cells[place] if place < len(cells) else "" for _, cells in rows]
        for name, place in places.items()
    }
    return pairs_frame([line for line, _ in rows], columns)


def _role(cell: str, language: str, optional: Sequence[str]) -> str | None:
    name = column_name(cell)
    if code := language_code(cell):
        return {language: "foreign", "en": "english"}.get(code, code)
    if name in optional:
        return name
    return next((role for role, names in _ROLES.items() if name in names), None)


def _find_columns(
    path: Path, rows: list[Row], language: str, optional: Sequence[str], warn: Warn
) -> tuple[dict[str, int], int, list[Row]]:
    """Each column's place, the table's width, and the rows below the header."""
    for index, (line, cells) in enumerate(rows[:_ROWS_ABOVE_A_HEADER]):
        roles = [_role(cell, language, optional) for cell in cells]
        if "english" not in roles or sum(role is not None for role in roles) < 2:
            continue
        if roles.count("foreign") != 1 or roles.count("english") != 1:
            raise NsmtError(
                f"{path}, line {line}: the header is {cells}, but it needs one column named "
                f"'{language}' and one named 'en'."
            )
        wanted = [*_ROLES, *optional]
        return {r: roles.index(r) for r in wanted if r in roles}, len(cells), rows[index + 1 :]
    widths = Counter(len(cells) for _, cells in rows)
    width = max(widths, key=widths.__getitem__, default=2)
    filled = [p for p in range(width) if any(c[p:] and c[p].strip() for _, c in rows)]
    texts = [
        p for p in filled if any(re.search(r"[^\W\d]", "".join(c[p : p + 1])) for _, c in rows)
    ]
    if rows and len(texts) < 2:
        raise NsmtError(f"{path} needs two columns of text: '{language}' and 'en'.")
    if len(texts) > 2:
        warn(
            f"{path.name} has no header, so only its first two columns of text were read. To "
            f"choose others, or a `doc` column, add a header that names '{language}' and 'en'."
        )
    return dict(zip(("foreign", "english"), texts, strict=False)), width, rows


def looks_swapped(foreign: Lines, english: Lines) -> bool:
    def english_words(lines: Lines) -> int:
        return sum(len(_ENGLISH_WORDS.findall(line)) for line in lines[:: len(lines) // 2000 + 1])

    return english_words(foreign) >= 3 + 4 * english_words(english)
