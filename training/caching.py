"""Work that is done once and kept in a file, by whichever process comes to it first."""

import gc
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from nsmt_assets.files import written_aside


def make_once(place: Path, make: Callable[[], object]) -> None:
    """Pickle what `make` gives, unless the file is there or another process is making it."""
    with suppress(Timeout), FileLock(place.with_suffix(".lock"), timeout=0):
        if not place.exists():
            made = make()
            with written_aside(place) as aside:
                aside.write_bytes(pickle.dumps(made))


def made_in(folder: Path) -> dict[str, Any]:
    """By name, all that was kept there."""
    # Millions of small objects stay to the end, and the collector would search them many times.
    gc.disable()
    found = {path.stem: pickle.loads(path.read_bytes()) for path in sorted(folder.glob("*.pickle"))}
    gc.freeze()
    gc.enable()
    return found
