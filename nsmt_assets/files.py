"""Digests, and writing files so that a crash never leaves half of one."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nsmt_assets.errors import NsmtError


@contextmanager
def written_aside(path: Path) -> Iterator[Path]:
    """Yield a neighbouring path, which replaces `path` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        yield aside
        flush_to_disk(aside)
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)


def flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def write_json(path: Path, value: Any) -> None:
    with written_aside(path) as aside:
        aside.write_text(json.dumps(value, ensure_ascii=False, indent=1), encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def read_stamped(path: Path, newest: int) -> dict[str, Any]:
    """Read a stored JSON object, refusing a format that a later release wrote."""
    stored = read_json(path)
    if stored["format"] > newest:
        raise NsmtError(
            f"{path} has format {stored['format']}, and this release reads up to {newest}. "
            "Upgrade nsmt-assets."
        )
    return stored


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
