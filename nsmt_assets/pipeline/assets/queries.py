"""Reading a study's results, whatever a notebook is doing to results.duckdb."""

from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any

from nsmt_assets.errors import NsmtError
from nsmt_assets.pipeline.assets.publishing import last_build
from nsmt_assets.pipeline.store.seal import damage
from nsmt_assets.results import database, snapshots, working_copy

_SYNTHETIC = "FROM corpora WHERE synthetic"


def built_database(root: Path) -> Path | None:
    """The last build's own file. None if it is damaged, or if an earlier release built it."""
    built = last_build(root, "results_database")
    if not built or database.FILE not in built.manifest.files:
        return None
    is_damaged = damage(replace(built.manifest, exports=[]), built.folder, root)
    return None if is_damaged else built.folder / database.FILE


def exists(root: Path) -> bool:
    """Whether there are results to query."""
    return bool(built_database(root)) or working_copy.holds_results(root / database.FILE)


def _results(root: Path) -> AbstractContextManager[Path]:
    if not exists(root):
        raise NsmtError(f"{root / database.FILE} holds no results yet. `nsmt run` builds it.")
    if not (built := built_database(root)):
        return snapshots.snapshot(root / database.FILE)
    return working_copy.with_own_objects(built, root)


def query(root: Path, sql: str) -> tuple[list[str], list[tuple[Any, ...]]]:
    """The columns and rows of one SELECT on the results as built, and the user's own tables."""
    with _results(root) as path:
        return database.query(path, sql)


def is_a_database(path: Path) -> bool:
    """By its name, or else by the mark with which DuckDB's files begin."""
    if path.suffix == ".duckdb" or not path.is_file():
        return path.suffix == ".duckdb"
    with path.open("rb") as file:
        return file.read(12)[8:] == b"DUCK"


def query_file(path: Path, sql: str) -> tuple[list[str], list[tuple[Any, ...]], bool]:
    """As `query`, on a copy of a study's database. The last says whether its data is synthetic."""
    with snapshots.snapshot(path) as copy:
        if not working_copy.holds_results(copy):
            raise NsmtError(f"{path} is no database of a study's results.")
        return *database.query(copy, sql), bool(database.query(copy, _SYNTHETIC)[1])
