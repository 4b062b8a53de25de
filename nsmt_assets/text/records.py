"""Rows of cells from JSON lines, a JSON list, or Parquet."""

import json
import math
from collections.abc import Callable, Iterator
from typing import Any

from nsmt_assets.errors import NsmtError
from nsmt_assets.text import textfile
from nsmt_assets.text.cells import ABSENT, NumberedCells, whole_characters
from nsmt_assets.text.kinds import COMMENT, FENCE, Kind
from nsmt_assets.text.unpacking import Source

MAX_FIELDS = 1024
MAX_DEPTH = 20
MAX_JSON_BYTES = 100 * 2**20
"""A JSON list is read whole. JSON lines are read one by one."""
_LONGEST_LIST = 20
"""A longer one holds numbers or tokens, and no sentences."""

_Records = Iterator[tuple[int, Any]]


def rows(source: Source, kind: Kind, encoding: str | None) -> Iterator[NumberedCells]:
    """A header that names the fields, inner ones as `outer.inner`, and a row for each record."""
    readers: dict[Kind, Callable[[], _Records]] = {
        Kind.JSON_LINES: lambda: _json_lines(source, encoding),
        Kind.JSON: lambda: _json_list(source, encoding),
        Kind.PARQUET: lambda: _parquet(source),
    }
    # Records may differ in their fields, so all are seen before the header is written.
    fields: dict[str, str] = {}
    for number, record in readers[kind]():
        fields.update(_flattened(record, source.name, number))
        if len(fields) > MAX_FIELDS:
            raise NsmtError(
                f"{source.name} has over {MAX_FIELDS:,} fields. Give one record for each "
                "sentence, with only the fields that are needed."
            )
    yield 0, list(fields)
    for number, record in readers[kind]():
        cells = dict(_flattened(record, source.name, number))
        if any(map(textfile.is_too_long, cells.values())):
            raise textfile.line_too_long(source.name, number)
        yield number, [cells.get(field, ABSENT) for field in fields]


def _too_deep(name: object, number: int) -> NsmtError:
    return NsmtError(f"{name}, line {number:,}: nested over {MAX_DEPTH} deep. Flatten the record.")


def _flattened(value: Any, name: object, number: int, *path: str) -> Iterator[tuple[str, str]]:
    if len(path) > MAX_DEPTH:
        raise _too_deep(name, number)
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened(inner, name, number, *path, key)
    elif isinstance(value, list):
        if len(value) > _LONGEST_LIST:
            return
        for place, inner in enumerate(value, start=1):
            yield from _flattened(inner, name, number, *path, str(place))
    else:
        is_empty = value is None or (isinstance(value, float) and math.isnan(value))
        yield ".".join(path) or "text", "" if is_empty else whole_characters(str(value))


def _parsed(text: str, name: object, first_line: int) -> Any:
    try:
        return json.loads(text, strict=False)
    except RecursionError:
        raise _too_deep(name, first_line) from None
    except ValueError as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        raise NsmtError(
            f"{name}, line {line:,}: not valid JSON ({getattr(error, 'msg', error)}). Write one "
            "whole record on each line, with double quotes."
        ) from None


def _json_lines(source: Source, encoding: str | None) -> _Records:
    for number, line in enumerate(textfile.lines_of(source, encoding), start=1):
        if line.strip() and not (FENCE.match(line) or COMMENT.match(line)):
            yield number, _parsed(line, source.name, number)


def _json_list(source: Source, encoding: str | None) -> _Records:
    if source.unpacked_size() > MAX_JSON_BYTES:
        raise NsmtError(
            f"{source.name} is a JSON list of over {MAX_JSON_BYTES:,} bytes. Save it as JSON lines."
        )
    text = FENCE.sub("", textfile.text_of(source, encoding))
    if not isinstance(found := _parsed(text, source.name, 1), list):
        raise NsmtError(f"{source.name} is JSON, but no list of records. Save it as JSON lines.")
    return enumerate(found, start=1)


def _parquet(source: Source) -> _Records:
    # Imported here, so that `detect` starts without polars.
    from nsmt_assets.text import parquet

    return parquet.records(source)
