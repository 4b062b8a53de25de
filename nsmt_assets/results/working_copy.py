"""The results.duckdb at the top of a study's folder, which users may hold open and write to.

Our own results are never read from it, but from the database as it was built. A run puts a new
copy of that in its place, with the user's own objects carried over. What cannot be carried over
goes to kept/.
"""

import filecmp
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from nsmt_assets.errors import is_a_full_disk
from nsmt_assets.files import flush_to_disk, written_aside
from nsmt_assets.results import kept, replaced, snapshots
from nsmt_assets.results.database import FILE
from nsmt_assets.results.snapshots import (
    Contents,
    is_open_for_writing,
    listed,
    logs_of,
    read_contents,
    state_of,
)


def holds_results(path: Path) -> bool:
    """Whether it is the database of some study."""
    return {"table scores", "table partitions"} <= (read_contents(path) or {}).keys()


def is_replaceable(path: Path) -> bool:
    """Whether it holds results, or is the empty file that connecting before any run leaves."""
    return holds_results(path) or read_contents(path) == {}


def is_copy_of(built: Path, path: Path) -> bool:
    """Whether the file is there, and nobody has written to it."""
    return path.is_file() and not logs_of(path) and filecmp.cmp(built, path, shallow=False)


def alteration(built: Path, root: Path) -> str | None:
    """How the working copy no longer shows what was built. The user's own objects do not count."""
    replaced.settle(root)
    if not (root / FILE).exists():
        return f"its file {FILE} is gone"
    return _alteration(built, root / FILE, *state_of(root / FILE))


@lru_cache(maxsize=8)
def _alteration(built: Path, path: Path, *state: object) -> str | None:
    with suppress(FileNotFoundError):
        if is_copy_of(built, path):
            return None
    if (found := read_contents(path)) is None:
        # A copy that was taken in the middle of a write proves nothing.
        return None if is_open_for_writing(path) else f"its file {FILE} was cut short or altered"
    if (ours := read_contents(built)) is None:
        return "another run has just built it again"
    changed = [key for key, own in ours.items() if found.get(key) != own]
    return f"{listed(changed)} was changed in {FILE}" if changed else None


def _with_own_objects(built: Path, path: Path, target: Path) -> tuple[Contents | None, str | None]:
    """Write the built database and the user's objects to `target`.

    Gives what the working copy holds, and why something of the user's is left out, if it is.
    """
    import duckdb

    shutil.copyfile(built, target)
    found = read_contents(path)
    readable = found if found is not None else read_contents(path, with_logs=False)
    fault = None if found is not None else f"The earlier {FILE} could not be read whole."
    ours = snapshots.contents(target).keys()
    if not (theirs := (readable or {}).keys() - ours):
        return found, fault
    try:
        with snapshots.snapshot(path, with_logs=found is not None) as copy:
            snapshots.copy_objects(copy, target, but=ours)
    except duckdb.Error as error:
        if is_a_full_disk(error):
            raise
        for log in logs_of(target):
            log.unlink()
        shutil.copyfile(built, target)
        cause = str(error).partition("\n")[0].rstrip(".")
        fault = f"The earlier {FILE} holds your {listed(theirs)}, which failed to copy ({cause})."
    return found, fault


@contextmanager
def with_own_objects(built: Path, root: Path) -> Iterator[Path]:
    """A database to query, with our results as they were built and the user's own objects."""
    replaced.settle(root)
    if is_copy_of(built, root / FILE):
        yield built
        return
    with tempfile.TemporaryDirectory(prefix="nsmt-") as folder:
        _with_own_objects(built, root / FILE, Path(folder, FILE))
        yield Path(folder, FILE)


def publish(built: Path, root: Path, earlier: Path | None) -> None:
    """Replace the working copy. `earlier` is a database that holds our tables as they were."""
    path = root / FILE
    replaced.settle(root)
    with replaced.lock(root):
        before = state_of(path)
        with written_aside(path) as aside:
            found, fault = _successor(built, path, earlier, aside)
            flush_to_disk(aside)
            successor = state_of(aside)[0]
            replaced.note_successor(root, successor)
            if not before:
                return
            # The file is set aside in any case, since it may be opened at this very moment.
            folder = kept.new_folder(root, fault or f"A run was stopped while it replaced {FILE}.")
            replaced.set_aside(path, folder)
        if is_open_for_writing(folder / FILE):
            replaced.await_closing(folder, found, fault, successor)
        elif not fault and state_of(folder / FILE) != before:
            kept.explain(folder, f"The earlier {FILE} was written to while a run replaced it.")
        elif not fault:
            kept.remove(folder)


def _successor(
    built: Path, path: Path, earlier: Path | None, target: Path
) -> tuple[Contents, str | None]:
    """Write the next working copy. Gives what this one holds, and why it must be kept, if so."""
    if earlier and earlier != path and is_copy_of(earlier, path):
        shutil.copyfile(built, target)
        return snapshots.contents(earlier), None
    found, fault = _with_own_objects(built, path, target)
    return found or {}, fault or _edits(found or {}, snapshots.contents(built), earlier)


def _edits(found: Contents, ours: Contents, earlier: Path | None) -> str | None:
    """What a new copy undoes of the user's changes to our own tables and views."""
    if not (present := found.keys() & ours.keys()):
        return None
    if not (known := earlier and read_contents(earlier, with_logs=False)):
        return f"The earlier {FILE} may hold changes of yours to the study's own tables."
    changed = [key for key in present if found[key] != known.get(key)]
    return f"The earlier {FILE} holds your changes to {listed(changed)}." if changed else None
