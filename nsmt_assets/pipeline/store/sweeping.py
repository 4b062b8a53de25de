"""Deleting the folders of a partition that nothing needs any more.

An unfinished build notes in its scratch folder which generations of its inputs it reads. Those
stay until it has finished, also while a Slurm job carries on with no run to follow it.
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from nsmt_assets.files import read_json, write_json
from nsmt_assets.pipeline.store.manifest import MANIFEST, Manifest

SCRATCH = "scratch-"
_READS = ".reads.json"


def places(root: Path) -> Iterator[Path]:
    """The folder of each partition that was ever begun, whether or not the study names it."""
    for parent, folders, _ in os.walk(root / "assets"):
        yield from (Path(parent, name) for name in sorted(folders) if name.startswith("@"))
        folders[:] = sorted(name for name in folders if not name.startswith("@"))


def note_reading(scratch: Path, generations: Iterable[str]) -> None:
    write_json(scratch / _READS, sorted(generations))


def being_read(root: Path) -> set[str]:
    found: set[str] = set()
    for place in places(root):
        for note in place.glob(f"{SCRATCH}*/{_READS}"):
            # Its build may end at any moment.
            with suppress(OSError, ValueError):
                found.update(read_json(note))
    return found


def superseded(place: Path) -> list[Path]:
    """The finished generations before the one that stands."""
    if not (current := Manifest.load(place / MANIFEST)):
        return []
    others = (
        path for path in place.glob(f"*/{MANIFEST}") if path.parent.name != current.generation
    )
    return [
        path.parent
        for path in others
        if (found := Manifest.read(path)) and found.built_at < current.built_at
    ]


def sweep_superseded(root: Path, partitions: Iterable[Path]) -> None:
    """Needs no lock, since no build returns to an earlier generation."""
    old = [folder for place in partitions for folder in superseded(place)]
    read = being_read(root) if old else set()
    remove(folder for folder in old if folder.name not in read)


def unfinished(place: Path) -> list[Path]:
    """Scratch folders, and generations whose build was killed."""
    return [path for path in place.iterdir() if path.is_dir() and not (path / MANIFEST).exists()]


def remove(folders: Iterable[Path]) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
