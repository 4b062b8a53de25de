"""Typed rows. One declaration gives a row's type, its schema and its columns' descriptions."""

from collections.abc import Iterable, Mapping
from dataclasses import MISSING, dataclass, fields
from typing import Any, NamedTuple, NewType, TypeVar, dataclass_transform, get_args

import polars as pl

Timestamp = NewType("Timestamp", str)
"""In ISO 8601."""

_SQL_TYPES = {str: "TEXT", Timestamp: "TIMESTAMP", int: "BIGINT", float: "DOUBLE", bool: "BOOLEAN"}
_POLARS_TYPES = {
    "TEXT": pl.String,
    "TIMESTAMP": pl.String,
    "BIGINT": pl.Int64,
    "DOUBLE": pl.Float64,
    "BOOLEAN": pl.Boolean,
}


@dataclass_transform(kw_only_default=True, frozen_default=True)
@dataclass(frozen=True)
class Row:
    """Each field is a column, declared as `name: Annotated[type, "its description"]`.

    A column that has a default may be left out, and is then null.
    """

    def __init_subclass__(cls) -> None:
        dataclass(cls, frozen=True, kw_only=True)


class Column(NamedTuple):
    type: str
    comment: str


_Row = TypeVar("_Row", bound=Row)


def _column(annotation: Any) -> Column:
    kind, comment = get_args(annotation)
    return Column(_SQL_TYPES[(get_args(kind) or [kind])[0]], comment)


def columns_of(kind: type[Row]) -> dict[str, Column]:
    return {field.name: _column(field.type) for field in fields(kind)}


def schema_of(kind: type[Row]) -> dict[str, Any]:
    return {name: _POLARS_TYPES[column.type] for name, column in columns_of(kind).items()}


def row_from(kind: type[_Row], cells: Mapping[str, Any]) -> _Row:
    """From cells that may have further columns."""
    return kind(**{field.name: cells[field.name] for field in fields(kind)})


def frame_of(kind: type[_Row], rows: Iterable[_Row]) -> pl.DataFrame:
    schema = schema_of(kind)
    values = [[getattr(row, name) for name in schema] for row in rows]
    return pl.DataFrame(values, schema=schema, orient="row")


def checked(kind: type[Row], table: pl.DataFrame) -> pl.DataFrame:
    """For a table that was worked out by columns: the same check that making each row gives."""
    required = {field.name for field in fields(kind) if field.default is MISSING}
    if unknown := set(table.columns) - columns_of(kind).keys():
        raise TypeError(f"{kind.__name__} has no column {', '.join(sorted(unknown))}.")
    if absent := required - set(table.columns):
        raise TypeError(f"{kind.__name__} needs the column {', '.join(sorted(absent))}.")
    return table
