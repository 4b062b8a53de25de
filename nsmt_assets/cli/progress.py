"""Long work's progress, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from nsmt_assets.cli.options import say
from nsmt_assets.results.formats import printable

_SECONDS_BETWEEN_LINES = 5


@contextmanager
def shown_progress() -> Iterator[Callable[[str, int, int], None]]:
    """A bar in a terminal. In a log, a line every few seconds, so short work prints none."""
    if not sys.stderr.isatty():
        last = time.monotonic()

        def log(what: str, done: int, total: int) -> None:
            nonlocal last
            if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
                last = time.monotonic()
                say(f"[{done / total:4.0%}] {printable(what)}")

        yield log
        return

    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=2,
    )
    task = bar.add_task("", total=None)

    def draw(what: str, done: int, total: int) -> None:
        bar.start()
        bar.update(task, description=printable(what), completed=done, total=total)

    try:
        yield draw
    finally:
        bar.stop()
