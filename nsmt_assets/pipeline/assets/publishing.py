"""The results that lie under fixed names in a study's folder, beside any files of the user's."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from nsmt_assets.errors import NsmtError
from nsmt_assets.files import read_stamped, sha256_of, write_json, written_aside
from nsmt_assets.pipeline.store.job import Built
from nsmt_assets.pipeline.store.manifest import MANIFEST, Manifest
from nsmt_assets.pipeline.store.seal import damage
from nsmt_assets.results import database, kept, working_copy

_RECORD, _FORMAT = ".published.json", 1
_PUBLISHERS = ("results_database", "report")


def last_build(root: Path, asset: str) -> Built | None:
    """Of an asset with one partition, whether or not its files are still intact."""
    place = root / "assets" / asset / "@all"
    manifest = Manifest.load(place / MANIFEST)
    return Built(manifest, place / manifest.generation) if manifest else None


def _record(root: Path) -> dict[str, list[str]]:
    """The digests written under each name. Unlike a manifest, it is saved before the file is."""
    try:
        return read_stamped(root / _RECORD, _FORMAT)["files"]
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}


def note(root: Path, name: str, digests: list[str] | None) -> None:
    """Record that the name is taken for a result, or with None that it no longer is."""
    with FileLock(root / f"{_RECORD}.lock"):
        files = {own: d for own, d in (_record(root) | {name: digests}).items() if d is not None}
        write_json(root / _RECORD, {"format": _FORMAT, "files": files})


def _exporter(root: Path, name: str) -> Built | None:
    builds = (last_build(root, asset) for asset in _PUBLISHERS)
    return next((built for built in builds if built and name in built.manifest.exports), None)


def is_as_exported(root: Path, name: str) -> bool:
    """Whether a manifest lists the file, and it has not changed since."""
    if not (built := _exporter(root, name)):
        return False
    return not damage(replace(built.manifest, files={}, exports=[name]), built.folder, root)


def refuse_foreign_files(root: Path, names: Iterable[str]) -> None:
    """Raise if one of the names is taken by a file that no run has put there."""
    record = _record(root)
    foreign = [
        str(root / name)
        for name in names
        if os.path.lexists(root / name)
        and name not in record
        and not _exporter(root, name)
        and not (name == database.FILE and working_copy.is_replaceable(root / name))
    ]
    if foreign:
        raise NsmtError(
            f"A run would replace {', '.join(foreign)}, which no run of this study wrote. Move "
            "that away, give the study another `name`, or set NSMT_HOME to another folder."
        )


def _keep_if_edited(root: Path, name: str) -> list[str]:
    """Gives the digest of the file that stays in place, if one does."""
    path = root / name
    if not os.path.lexists(path):
        return []
    digest = sha256_of(path) if path.is_file() else None
    if digest and (digest in _record(root).get(name, ()) or is_as_exported(root, name)):
        return [digest]
    folder = kept.new_folder(root, f"The earlier {name} was changed after a run wrote it.")
    path.rename(folder / path.name)
    return []


@contextmanager
def publishing(root: Path, name: str) -> Iterator[Path]:
    """Yield a path to write to, which takes that name if the block ends well."""
    refuse_foreign_files(root, [name])
    with written_aside(root / name) as aside:
        yield aside
        note(root, name, [*_keep_if_edited(root, name), sha256_of(aside)])


def withdraw(root: Path, keeping: Iterable[str]) -> None:
    """Delete what earlier runs published under any other name, except the database."""
    earlier = last_build(root, "report")
    names = {*_record(root), *(earlier.manifest.exports if earlier else ())}
    for name in names - {*keeping, database.FILE}:
        _keep_if_edited(root, name)
        (root / name).unlink(missing_ok=True)
        note(root, name, None)
