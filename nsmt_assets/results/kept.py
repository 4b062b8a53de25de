"""The folder kept/, which takes a user's work when a run must put a result in its place."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

_FOLDER, _WHY = "kept", "why.txt"
_NAME = "????????T??????-??????"


def new_folder(root: Path, why: str) -> Path:
    """An empty folder in the study's, with the reason that `notices` gives for it."""
    folder = root / _FOLDER / f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{uuid.uuid4().hex[:6]}"
    folder.mkdir(parents=True)
    explain(folder, why)
    return folder


def explain(folder: Path, why: str) -> None:
    (folder / _WHY).write_text(f"{why}\n", encoding="utf-8")


def remove(folder: Path) -> None:
    # On NFS, a file that a reader still has open cannot be deleted yet.
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        folder.parent.rmdir()


def folders(root: Path) -> list[Path]:
    """The newest comes first."""
    return sorted((note.parent for note in root.glob(f"{_FOLDER}/{_NAME}/{_WHY}")), reverse=True)


def notices(root: Path) -> Iterator[str]:
    """One for each kept file, for as long as the user leaves it there."""
    for folder in folders(root):
        try:
            why = (folder / _WHY).read_text(encoding="utf-8").strip()
            if any(path.name != _WHY for path in folder.iterdir()):
                yield f"{why} It is kept in {folder}, until you delete that folder."
        except FileNotFoundError:
            # Another run has just found nothing of the user's in it.
            continue
