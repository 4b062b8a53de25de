"""The result tables' columns, with their types and comments."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

import polars as pl
import yaml

from nsmt_assets.locations import BUNDLED

_POLARS_TYPES = {
    "TEXT": pl.String,
    "TIMESTAMP": pl.String,
    "BIGINT": pl.Int64,
    "DOUBLE": pl.Float64,
    "BOOLEAN": pl.Boolean,
}


class Column(NamedTuple):
    type: str
    comment: str


class Table(NamedTuple):
    comment: str
    columns: dict[str, Column]


@cache
def tables() -> dict[str, Table]:
    stored = yaml.safe_load((BUNDLED / "tables.yaml").read_text(encoding="utf-8"))
    return {
        name: Table(
            table["comment"],
            {
                c: Column(*(own or stored["shared"][c]).split(" ", 1))
                for c, own in table["columns"].items()
            },
        )
        for name, table in stored["tables"].items()
    }


def frame(table: str, rows: Iterable[Mapping[str, object]]) -> pl.DataFrame:
    """The rows in the table's shape. A column that a row lacks is null."""
    types = {name: _POLARS_TYPES[column.type] for name, column in tables()[table].columns.items()}
    return pl.DataFrame(
        [[row.get(name) for name in types] for row in rows], schema=types, orient="row"
    )
