"""What lies in a study's folder that the study no longer names."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from nsmt_assets.pipeline.store import sweeping
from nsmt_assets.pipeline.store.job import State
from nsmt_assets.pipeline.store.locks import is_held
from nsmt_assets.pipeline.store.manifest import MANIFEST
from nsmt_assets.pipeline.store.planner import Planner


class Leftover(NamedTuple):
    place: Path
    """The partition's folder, which holds its lock."""
    folder: Path
    why: str

    def size(self) -> int:
        return sum(path.lstat().st_size for path in self.folder.rglob("*") if not path.is_dir())


def leftovers(planner: Planner) -> Iterator[Leftover]:
    """Never what a build is writing or reading, nor what the next run would resume from."""
    named = {planner.place(ref): ref for ref in planner.graph.recipes}
    for place in sweeping.places(planner.root):
        if is_held(place / "lock"):
            continue
        if not (ref := named.get(place)):
            yield Leftover(place, place, "no longer in the study")
            continue
        for folder in sweeping.unfinished(place):
            # While an input is stale, it is not yet known which scratch folder the build will use.
            settled = all(
                planner.status(p).state == State.FRESH for p in planner.graph.parents(ref)
            )
            if folder.name.startswith(sweeping.SCRATCH):
                if settled and folder != planner.scratch(ref):
                    yield Leftover(place, folder, "unfinished work on earlier inputs")
            else:
                yield Leftover(place, folder, "left by a killed run")
        if not planner.graph.asset(ref).keeps_history and (old := sweeping.superseded(place)):
            read = sweeping.being_read(planner.root)
            yield from (Leftover(place, f, "since rebuilt") for f in old if f.name not in read)


def delete(leftover: Leftover, root: Path) -> None:
    with FileLock(leftover.place / "lock"):
        for path in list(leftover.folder.glob(MANIFEST)):
            # First, so that a deletion that is cut short leaves no partition with files missing.
            path.unlink()
        shutil.rmtree(leftover.folder)
    for parent in leftover.folder.relative_to(root / "assets").parents[:-1]:
        with suppress(OSError):
            (root / "assets" / parent).rmdir()
