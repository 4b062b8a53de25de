"""Looking into a database that a notebook may hold, by way of a copy of it."""

import errno
import fcntl
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from nsmt_assets.files import digest
from nsmt_assets.results.database import FILE, literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Contents = dict[str, str]
"""A digest of each object, by its kind and name, such as "table notes"."""

_ATTEMPTS, _MOST_NAMES = 5, 5
_OBJECTS = """
SELECT kind, schema_name, name, list(definition ORDER BY definition) FROM (
    SELECT database_name, schema_name, 'table' AS kind, table_name AS name,
           concat(sql, comment) AS definition FROM duckdb_tables()
    UNION ALL SELECT database_name, schema_name, 'table', table_name, column_name || comment
        FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid) WHERE comment IS NOT NULL
    UNION ALL SELECT database_name, schema_name, 'table', table_name, sql FROM duckdb_indexes()
    UNION ALL SELECT database_name, schema_name, 'table', table_name, sql FROM duckdb_triggers()
    UNION ALL SELECT database_name, schema_name, 'view', view_name, concat(sql, comment)
        FROM duckdb_views()
    UNION ALL SELECT database_name, schema_name, 'macro', function_name, macro_definition
        FROM duckdb_functions()
    UNION ALL SELECT database_name, schema_name, 'sequence', sequence_name, ''
        FROM duckdb_sequences()
    UNION ALL SELECT database_name, schema_name, 'type', type_name,
           concat(logical_type, labels::VARCHAR) FROM duckdb_types() WHERE NOT internal
    UNION ALL SELECT database_name, 'main', 'schema', schema_name, ''
        FROM duckdb_schemas() WHERE schema_name <> 'main'
) WHERE database_name = 'source' GROUP BY ALL ORDER BY ALL
"""


def logs_of(path: Path) -> list[Path]:
    """DuckDB's write-ahead logs. Whoever opens the file replays them, whatever wrote them."""
    return sorted(path.parent.glob(f"{path.name}.wal*"))


def is_open_for_writing(path: Path) -> bool:
    """Whether another process holds the lock that DuckDB takes to write."""
    try:
        with path.open("rb") as file:
            fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno in (errno.EAGAIN, errno.EACCES) and error.filename is None
    return False


def state_of(path: Path) -> list[tuple[int, int]]:
    """Differs after any write to the database, and stays the same when it is renamed."""
    found = []
    for file in (path, *logs_of(path)):
        with suppress(FileNotFoundError):
            found.append(((known := file.stat()).st_size, known.st_mtime_ns))
    return found


@contextmanager
def snapshot(path: Path, with_logs: bool = True) -> Iterator[Path]:
    """A copy with all that was committed so far. It takes no lock, and so waits for nobody."""
    for attempt in range(1, _ATTEMPTS + 1):
        with tempfile.TemporaryDirectory(prefix="nsmt-") as folder:
            before = state_of(path)
            copy = shutil.copyfile(path, Path(folder, FILE))
            if with_logs:
                for log in logs_of(path):
                    with suppress(FileNotFoundError):
                        shutil.copyfile(log, Path(folder, log.name))
            if state_of(path) == before or attempt == _ATTEMPTS:
                yield copy
                return


@contextmanager
def _attached(read_only: bool, **paths: Path) -> Iterator["DuckDBPyConnection"]:
    """From a catalogue of its own, where no macro of the user's can hide a function."""
    import duckdb

    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        for name, path in paths.items():
            options = "TYPE duckdb" + (", READ_ONLY" if read_only else "")
            connection.execute(f"ATTACH {literal(str(path))} AS {name} ({options})")
        connection.execute("SET enable_external_access = false")
        yield connection


def _quoted(names: Sequence[str]) -> str:
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)


def _objects(connection: "DuckDBPyConnection") -> Iterator[tuple[str, str, str, list[str]]]:
    """Each one's key in `Contents`, its kind, its name for SQL, and its definition."""
    for kind, schema, name, definition in connection.execute(_OBJECTS).fetchall():
        key = f"{kind} {name if schema == 'main' else f'{schema}.{name}'}".lower()
        yield key, kind, _quoted(["source", schema, name]), definition


def contents(path: Path) -> Contents:
    """Of a file that nobody writes to. Raises duckdb.Error if it is damaged."""
    found = {}
    with _attached(True, source=path) as connection:
        for key, kind, name, definition in _objects(connection):
            rows = f"SELECT count(*), sum(hash(*COLUMNS(*))) FROM {name}"
            held = connection.execute(rows).fetchall() if kind == "table" else None
            found[key] = digest([definition, held])
    return found


def listed(keys: Iterable[str]) -> str:
    names = sorted(keys)
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + more


def read_contents(path: Path, with_logs: bool = True) -> Contents | None:
    """None for a file that DuckDB cannot open."""
    import duckdb

    try:
        with snapshot(path, with_logs) as copy:
            return contents(copy)
    except (duckdb.Error, FileNotFoundError, IsADirectoryError, UnicodeDecodeError):
        return None


def copy_objects(source: Path, target: Path, but: Collection[str]) -> None:
    """Add all of a snapshot to the target but these tables and views, which the snapshot loses."""
    # The target has the name by which the user's views may know their database.
    with _attached(False, source=source, results=target) as connection:
        for key, kind, name, _ in _objects(connection):
            if key in but:
                connection.execute(f"DROP {kind} {name}")
        connection.execute("COPY FROM DATABASE source TO results; CHECKPOINT results")
