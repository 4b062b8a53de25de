"""The record of one finished build. A partition exists exactly when its manifest does."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from nsmt_assets.files import digest, read_stamped, write_json

FORMAT = 1
MANIFEST = "manifest.json"
Fingerprint = dict[str, Any]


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

    def version(self, prefix: str = "") -> str:
        """Of the content, so a rebuild that changes nothing leaves its children fresh."""
        return digest({name: d for name, d in self.files.items() if name.startswith(prefix)})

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
