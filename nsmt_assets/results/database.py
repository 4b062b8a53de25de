"""Building results.duckdb from the Parquet tables, and reading it."""

import csv
import glob
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nsmt_assets.errors import NsmtError
from nsmt_assets.files import digest
from nsmt_assets.locations import BUNDLED
from nsmt_assets.results.schema import tables

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

FILE = "results.duckdb"
FORMAT = 1
STORAGE_VERSION = "v1.0.0"
"""DuckDB's own format. By default it writes one that only its newest releases can open."""
_VIEWS, _COMMENTS = BUNDLED / "views.sql", BUNDLED / "view_columns.csv"

_MARK_STALE = """
CREATE TEMP MACRO is_stale(key, code, model) AS (
    SELECT state <> 'fresh' FROM partitions p
    WHERE p.asset = key AND p.language = code AND p.architecture IS NOT DISTINCT FROM model
);
UPDATE scores s SET stale = is_stale(s.experiment || '/metrics', s.language, s.architecture);
UPDATE checkpoints c SET stale = is_stale(
    c.experiment || if(c.seed = 1, '', '/seed_' || c.seed) || '/checkpoint',
    c.language, c.architecture
);
UPDATE comparisons c SET stale = is_stale('comparisons', c.language, NULL)
    OR is_stale(c.experiment || '/metrics', c.language, c.architecture)
    OR is_stale(c.other_experiment || '/metrics', c.language, c.other_architecture);
"""


@cache
def layout() -> str:
    """Changes with any table, column or view, so that a database without it is built again."""
    return digest([tables(), *(path.read_text(encoding="utf-8") for path in (_VIEWS, _COMMENTS))])


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def build(path: Path, files: Mapping[str, Sequence[Path]]) -> dict[str, int]:
    """Write real tables, so that a copy works elsewhere. Gives each table's number of rows."""
    import duckdb

    counts = {}
    settings: dict[str, Any] = {"storage_compatibility_version": STORAGE_VERSION}
    with duckdb.connect(path, config=settings) as connection:
        connection.execute("BEGIN")
        for name, table in tables().items():
            declared = [f'"{column}" {kind}' for column, (kind, _) in table.columns.items()]
            declared += [
                f"{key.name} TEXT AS (concat_ws('/', {', '.join(key.parts)}))" for key in table.keys
            ]
            columns = ", ".join(declared)
            connection.execute(
                f"CREATE TABLE {name} ({columns}); COMMENT ON TABLE {name} IS "
                f"{literal(table.comment)}"
            )
            comments = {column: comment for column, (_, comment) in table.columns.items()}
            for column, comment in (comments | {k.name: k.comment for k in table.keys}).items():
                connection.execute(f'COMMENT ON COLUMN {name}."{column}" IS {literal(comment)}')
            reader, paths = (
                "read_parquet(?, union_by_name = true, hive_partitioning = false)",
                files[name],
            )
            if name == "published":
                reader, paths = (
                    "read_csv(?, hive_partitioning = false)",
                    [BUNDLED / "published.csv"],
                )
            patterns = [glob.escape(str(file)) for file in paths]
            inserted = (
                connection.execute(
                    f"INSERT INTO {name} BY NAME FROM {reader}", [patterns]
                ).fetchall()
                if paths
                else [[0]]
            )
            counts[name] = inserted[0][0]
        connection.execute(_MARK_STALE)
        connection.execute(_VIEWS.read_text(encoding="utf-8"))
        _comment_on_views(connection)
        connection.execute("COMMIT; CHECKPOINT")
    return counts


def _comment_on_views(connection: "DuckDBPyConnection") -> None:
    """A column has the comment that names its view, or else the one for all views."""
    with _COMMENTS.open(encoding="utf-8", newline="") as file:
        comments = {(row["view"], row["column"]): row["comment"] for row in csv.DictReader(file)}
    columns = connection.execute(
        "SELECT table_name, column_name FROM duckdb_columns() "
        "WHERE table_name IN (SELECT view_name FROM duckdb_views() WHERE NOT internal)"
    )
    for view, column in columns.fetchall():
        comment = comments.get((view, column)) or comments["", column]
        connection.execute(f'COMMENT ON COLUMN {view}."{column}" IS {literal(comment)}')


@contextmanager
def reading(path: Path) -> Iterator["DuckDBPyConnection"]:
    """A connection that can write neither to the database nor to any other file."""
    import duckdb

    settings: dict[str, Any] = {"enable_external_access": False, "lock_configuration": True}
    try:
        with duckdb.connect(path, read_only=True, config=settings) as connection:
            yield connection
    except duckdb.Error as error:
        raise NsmtError(str(error)) from None


def query(path: Path, sql: str) -> tuple[list[str], list[tuple[Any, ...]]]:
    """The column names and rows of one SELECT."""
    with reading(path) as connection:
        kinds = [statement.type.name for statement in connection.extract_statements(sql)]
        if kinds == ["MULTI"]:
            # A PIVOT, which is several statements to DuckDB. As a subquery it can only read.
            sql = f"FROM ({sql.strip().rstrip(';')}\n)"
        elif kinds != ["SELECT"]:
            raise NsmtError("The results are read-only. Give one SELECT, PIVOT, DESCRIBE or SHOW.")
        result = connection.execute(sql)
        return [column[0] for column in result.description], result.fetchall()
