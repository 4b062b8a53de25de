"""What a step is handed: its inputs, a folder to write in, and ways to report."""

import shutil
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from enum import auto
from pathlib import Path
from typing import Any

import polars as pl

from nsmt_assets import hardware
from nsmt_assets.closed_set import ClosedSet
from nsmt_assets.errors import NsmtError
from nsmt_assets.pipeline.store.manifest import MEMO, Manifest, table_digest
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.progress import Report

_BYTES_OF_A_LARGE_TABLE = 2**28
"""About a million pairs. The scorer's models, another gigabyte, do not wait beside such a table."""
_PREVIEW_ROWS = 8
_PREVIEW_CHARACTERS = 200


class CheckFailedError(NsmtError):
    """`failed` and `passed` have, by the check's name, what it found."""

    LEAD = "The check "

    def __init__(self, failed: Mapping[str, str], passed: Mapping[str, str]) -> None:
        super().__init__(" ".join(f"{self.LEAD}{n} failed: {text}" for n, text in failed.items()))
        self.failed, self.passed = failed, passed


@dataclass(frozen=True)
class Built:
    """A finished partition."""

    manifest: Manifest
    folder: Path

    def path(self, table: str) -> Path:
        return self.folder / f"{table}.parquet"

    def table(self, name: str) -> pl.DataFrame:
        if self.path(name).stat().st_size > _BYTES_OF_A_LARGE_TABLE:
            hardware.unload()
        return pl.read_parquet(self.path(name), glob=False)

    def memo(self, name: str) -> pl.DataFrame | None:
        """The table that its build remembered under this name, if it did."""
        return self.table(MEMO + name) if self.path(MEMO + name).exists() else None


class State(ClosedSet):
    FRESH = auto()
    STALE = auto()
    MISSING = auto()
    FAILED = auto()
    UNKNOWN = auto()
    """Only Dagster's checks say this, while the study file cannot be read."""


@dataclass(frozen=True)
class Status:
    state: State
    reason: str


class Watcher:
    """Whoever follows a build. This one follows nothing."""

    def poll(self) -> None:
        """Raises Cancelled if the build should stop."""

    def was_terminated(self) -> bool:
        """Whether the user has ended this very run, as against the program that it ran in."""
        return False

    @contextmanager
    def pipes(self) -> Iterator[Mapping[str, str]]:
        """Yields the environment through which a subprocess reaches the watcher."""
        yield {}


@dataclass
class Job:
    ref: Ref
    inputs: Mapping[str, Built]
    statuses: Mapping[str, Status]
    previous: Built | None
    manifest: Manifest
    folder: Path
    scratch: Path
    """Kept if the step is interrupted, for as long as its fingerprint stays the same."""
    report: Report
    watcher: Watcher

    @property
    def language(self) -> str:
        assert self.ref.language
        return self.ref.language

    def write(self, name: str, table: pl.DataFrame, shown: bool = True) -> None:
        """A table that is not shown is for the next step only, and has no preview."""
        path = self.folder / f"{name}.parquet"
        with ThreadPoolExecutor(1) as other:
            written = other.submit(table.clone().write_parquet, path, compression_level=1)
            self.manifest.files[path.name] = table_digest(table)
            written.result()
        if not shown:
            return
        self.manifest.tables[name] = {
            "rows": table.height,
            "columns": {column: str(kind) for column, kind in table.schema.items()},
            "preview": [list(map(_shown, row)) for row in table.head(_PREVIEW_ROWS).rows()],
        }

    def remember(self, name: str, table: pl.DataFrame) -> None:
        """Keep a table for the partition's next build. A change in it makes nothing stale."""
        self.write(MEMO + name, table, shown=False)

    def figure_path(self, name: str) -> Path:
        self.manifest.figures.append(name)
        return self.folder / f"{name}.png"

    def keep_log(self, path: Path, name: str) -> None:
        """Beside the results, but no part of their version."""
        assert name.endswith(".log")
        shutil.copyfile(path, self.folder / name)

    def note(self, **facts: Any) -> None:
        self.manifest.facts.update(facts)

    def warn(self, message: str) -> None:
        self.manifest.warnings.append(message)

    def check(self, name: str, passed: bool, finding: str) -> None:
        """A failed check ends the step, so what it made is never published."""
        if not passed:
            raise CheckFailedError({name: finding}, self.manifest.checks)
        self.manifest.checks[name] = finding


def _shown(value: object) -> object:
    if value is None or isinstance(value, bool | int):
        return value
    return round(value, 4) if isinstance(value, float) else str(value)[:_PREVIEW_CHARACTERS]
