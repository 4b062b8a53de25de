"""A results.duckdb that a run has replaced while a connection could still write to it."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock

from nsmt_assets.files import read_stamped, write_json
from nsmt_assets.results import kept
from nsmt_assets.results.database import FILE
from nsmt_assets.results.snapshots import (
    Contents,
    is_open_for_writing,
    listed,
    logs_of,
    read_contents,
    state_of,
)

_STILL_OPEN, _FORMAT = ".open.json", 1
"""A note beside a replaced file to which a connection could still write."""
_LOGS = ".logs"
_BYTES_OF_HEADERS = 3 * 4096


def lock(root: Path) -> FileLock:
    return FileLock(root / f".{FILE}.lock")


def set_aside(path: Path, folder: Path) -> None:
    """An open connection follows its files, so what it writes later goes to the folder too."""
    try:
        # With a second name, readers find a database at the first one at every moment.
        os.link(path, folder / FILE)
    except OSError:
        with suppress(FileNotFoundError):
            path.rename(folder / FILE)
    _move_logs(path, folder)


def _move_logs(path: Path, folder: Path) -> None:
    for log in logs_of(path):
        with suppress(FileNotFoundError):
            folder.mkdir(exist_ok=True)
            log.rename(folder / log.name)


def _checkpoint(path: Path) -> str:
    """Changes exactly when DuckDB moves its log into the file."""
    with path.open("rb") as file:
        return hashlib.sha256(file.read(_BYTES_OF_HEADERS)).hexdigest()


def await_closing(
    folder: Path, found: Contents, fault: str | None, successor: tuple[int, int]
) -> None:
    # The connection will not delete a log that was moved, though a checkpoint makes it void.
    _move_logs(folder / FILE, folder / _LOGS)
    note = {"contents": found, "fault": fault, "successor": successor}
    write_json(
        folder / _STILL_OPEN, {"format": _FORMAT, "checkpoint": _checkpoint(folder / FILE), **note}
    )
    kept.explain(
        folder,
        f"A program has an earlier {FILE} open for writing, and sees the old results until it "
        f"reconnects. What it writes until then stays in that file. {fault or ''}",
    )


def _notes(root: Path) -> list[Path]:
    return [note for folder in kept.folders(root) if (note := folder / _STILL_OPEN).exists()]


def note_successor(root: Path, successor: tuple[int, int]) -> None:
    """Record the state of a new working copy, since a connection may outlive several runs."""
    for path in _notes(root):
        write_json(path, read_stamped(path, _FORMAT) | {"successor": successor})


def settle(root: Path) -> None:
    """Look after the replaced files that connections had open, and drop those with nothing new."""
    if not _notes(root):
        return
    # A folder that cannot be written to can still be looked at.
    with suppress(PermissionError), lock(root):
        for note in _notes(root):
            if note.with_name(FILE).exists():
                _settle(note.parent, root / FILE)


def _is_in_use(log: Path) -> bool:
    processes = psutil.process_iter(["open_files"])
    name = str(log.resolve())
    return any(file.path == name for own in processes for file in own.info["open_files"] or ())


def _has_logged_astray(folder: Path, note: Mapping[str, Any], path: Path) -> bool:
    """Whether the log beside the working copy is that of the connection to the replaced file.

    DuckDB begins each log under the name that it opened, and a log does not say whose it is.
    """
    if not (logs := logs_of(path)) or is_open_for_writing(path):
        return False
    if logs_of(folder / _LOGS / FILE) and note["checkpoint"] == _checkpoint(folder / FILE):
        # It is still writing to the log that was moved with it.
        return False
    if is_open_for_writing(folder / FILE):
        return _is_in_use(logs[0])
    return state_of(path)[:1] == [tuple(note["successor"])]


def _settle(folder: Path, path: Path) -> None:
    note, replaced = read_stamped(folder / _STILL_OPEN, _FORMAT), folder / FILE
    if _has_logged_astray(folder, note, path):
        shutil.rmtree(folder / _LOGS, ignore_errors=True)
        _move_logs(path, folder / _LOGS)
        note["checkpoint"] = _checkpoint(replaced)
        write_json(folder / _STILL_OPEN, note)
    if is_open_for_writing(replaced):
        return
    if note["checkpoint"] == _checkpoint(replaced):
        _move_logs(folder / _LOGS / FILE, folder)
    shutil.rmtree(folder / _LOGS, ignore_errors=True)
    found = read_contents(replaced)
    news = [key for key, own in (found or {}).items() if note["contents"].get(key) != own]
    late = f"A program wrote {listed(news) or 'something'} to an earlier {FILE} that it had open."
    reasons = [note["fault"]] if note["fault"] else []
    if news or found is None:
        reasons.append(late)
    if reasons:
        kept.explain(folder, " ".join(reasons))
        (folder / _STILL_OPEN).unlink()
    else:
        kept.remove(folder)
