"""Noticing that a built partition's files are no longer as they were written.

A seal lists each file's digest, size and times. Only a file whose size or times have moved is
read again, so looking at an untouched study costs one `stat` a file.
"""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import polars as pl

from nsmt_assets.files import read_stamped, sha256_of, write_json
from nsmt_assets.pipeline.store.manifest import MANIFEST, Manifest, table_digest

_SEAL, _FORMAT = ".seal.json", 1
_MOST_BYTES_TO_COMPARE_BY_ROWS = 5_000_000


def stamp(path: Path) -> list[int] | None:
    """Differs after any write. None for a file that is not there."""
    try:
        found = path.stat()
    except OSError:
        return None
    return [found.st_size, found.st_mtime_ns, found.st_ctime_ns]


def file_digest(path: Path) -> str | None:
    """None for a file that is not there or cannot be read."""
    try:
        return _digest_once(path, *state) if (state := stamp(path)) else None
    except OSError:
        return None


@lru_cache(maxsize=4096)
def _digest_once(path: Path, *state: int) -> str:
    return sha256_of(path)[:16]


def _paths(manifest: Manifest, folder: Path, root: Path) -> dict[str, Path]:
    own = {name: folder / name for name in manifest.files}
    return own | {name: root / name for name in manifest.exports}


def _entry(path: Path) -> dict[str, Any]:
    return {"stamp": stamp(path), "digest": file_digest(path)}


def seal(manifest: Manifest, folder: Path, root: Path) -> None:
    entries = {name: _entry(path) for name, path in _paths(manifest, folder, root).items()}
    write_json(folder / _SEAL, {"format": _FORMAT, "files": entries})


def damage(manifest: Manifest, folder: Path, root: Path) -> str | None:
    """What is wrong with the first file that differs from what was built."""
    try:
        sealed = read_stamped(folder / _SEAL, _FORMAT)["files"]
    except (OSError, ValueError, KeyError, TypeError):
        sealed = {}
    seen = {}
    for name, path in _paths(manifest, folder, root).items():
        known, now = sealed.get(name), stamp(path)
        if now is None:
            return f"its file {name} is gone"
        if known and known["stamp"] == now:
            continue
        if not (
            known["digest"] == file_digest(path)
            if known
            else _fits_manifest(path, manifest.files.get(name))
        ):
            return f"its file {name} was cut short or altered"
        seen[name] = _entry(path)
    if seen:
        # A folder that cannot be written to is only slower to look at.
        with suppress(OSError):
            write_json(folder / _SEAL, {"format": _FORMAT, "files": sealed | seen})
    return None


def is_intact(folder: Path, root: Path) -> bool:
    """Whether a generation's folder is finished, and still holds what was built."""
    manifest = Manifest.read(folder / MANIFEST)
    return manifest is not None and not damage(manifest, folder, root)


def _fits_manifest(path: Path, expected: str | None) -> bool:
    """For a folder without a seal. A manifest holds a table's digest by rows, which is slow."""
    if expected in (None, file_digest(path)):
        return True
    try:
        if path.stat().st_size > _MOST_BYTES_TO_COMPARE_BY_ROWS:
            return bool(pl.scan_parquet(path, glob=False).collect_schema())
        return table_digest(pl.read_parquet(path, glob=False)) == expected
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return False
