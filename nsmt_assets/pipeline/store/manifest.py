"""The record of one finished build. A partition exists exactly when its manifest does."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypedDict

import polars as pl

from nsmt_assets.files import digest, read_stamped, write_json

FORMAT = 2
"""Format 2 added `basis`, `stands_for` and `earlier`."""
MANIFEST = "manifest.json"
MEMO = "memo."
"""How the name of a file begins that is kept for the next build, and is no part of a version."""
_MOST_RECORDS = 32
Fingerprint = dict[str, Any]


class Record(TypedDict):
    """What is remembered of a build, to tell whether a later one stands for it."""

    fingerprint: Fingerprint
    basis: dict[str, str | None]
    files: dict[str, str]
    stands_for: dict[str, str]


def _version(files: dict[str, str], prefix: str) -> str:
    return digest({name: found for name, found in files.items() if name.startswith(prefix)})


def table_digest(table: pl.DataFrame) -> str:
    """Of the rows, not of the Parquet bytes, which change with the library's version."""
    state = hashlib.sha256(json.dumps(table.columns).encode())
    for rows in table.iter_slices(50_000):
        state.update(json.dumps(rows.rows(), default=str).encode())
    return state.hexdigest()[:16]


@dataclass
class Manifest:
    generation: str
    """The folder, beside the manifest, that holds the files."""
    fingerprint: Fingerprint
    built_at: str
    run_id: str
    seconds: float = 0.0
    files: dict[str, str] = field(default_factory=dict)
    """Each file's digest."""
    exports: list[str] = field(default_factory=list)
    """Files written at the top of the study's folder."""
    tables: dict[str, dict[str, Any]] = field(default_factory=dict)
    figures: list[str] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    checks: dict[str, str] = field(default_factory=dict)
    libraries: dict[str, str] = field(default_factory=dict)
    basis: dict[str, str | None] = field(default_factory=dict)
    """The versions that its inputs stood for, where they were not their own."""
    stands_for: dict[str, str] | None = None
    """The digests by which a training knows its files. None where they are their own."""
    earlier: list[Record] = field(default_factory=list)
    """The partition's earlier builds, the latest first."""

    @property
    def record(self) -> Record:
        files = {name: found for name, found in self.files.items() if not name.startswith(MEMO)}
        return Record(
            fingerprint=self.fingerprint,
            basis=self.fingerprint["inputs"] | self.basis,
            files=files,
            stands_for=files if self.stands_for is None else self.stands_for,
        )

    def version(self, prefix: str = "") -> str:
        """Of the content, so a rebuild that changes nothing leaves its children fresh."""
        return _version(self.record["files"], prefix)

    def version_stood_for(self, prefix: str = "") -> str:
        """The version from before any excused changes."""
        return _version(self.record["stands_for"], prefix)

    def remember(self, previous: "Manifest") -> None:
        """Keep more than the last build, so that an edit can be undone after a run."""
        records = [previous.record, *previous.earlier]
        self.earlier = [r for at, r in enumerate(records) if r not in records[:at]][:_MOST_RECORDS]

    def build_with(self, version: str | None, prefix: str = "") -> Record | None:
        """The latest of the earlier builds that had this version."""
        return next((r for r in self.earlier if _version(r["files"], prefix) == version), None)

    def save(self, path: Path) -> None:
        write_json(path, {"format": FORMAT, **asdict(self)})

    @classmethod
    def read(cls, path: Path) -> "Manifest | None":
        """None for one that is absent or damaged."""
        try:
            stored = read_stamped(path, FORMAT)
            del stored["format"]
            return cls(**stored)
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    @classmethod
    def load(cls, path: Path) -> "Manifest | None":
        """A partition's manifest. For a damaged one, the copy that its generation holds."""
        if (found := cls.read(path)) or not path.exists():
            return found
        copies = filter(None, map(cls.read, path.parent.glob(f"*/{MANIFEST}")))
        return max(copies, key=lambda copy: copy.built_at, default=None)
