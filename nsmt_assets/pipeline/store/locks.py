"""Locks of the operating system, which die with their process."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from nsmt_assets.progress import Report

_SECONDS_BETWEEN_REPORTS = 60


def _takes(lock: FileLock, seconds: float = 0) -> bool:
    try:
        lock.acquire(timeout=seconds)
    except Timeout:
        return False
    return True


def is_held(path: Path) -> bool:
    if not path.exists():
        return False
    lock = FileLock(path)
    if _takes(lock):
        lock.release()
        return False
    return True


@contextmanager
def waiting_for(lock: FileLock, while_waiting: Callable[[float], None]) -> Iterator[None]:
    started = time.monotonic()
    while not _takes(lock, 1):
        while_waiting(time.monotonic() - started)
    try:
        yield
    finally:
        lock.release()


@contextmanager
def holding_some(
    queue: Path, slots: Mapping[str, Path], needed: int, while_waiting: Callable[[float], None]
) -> Iterator[list[str]]:
    """Wait for so many of the slots, and yield their names.

    `while_waiting` is called often, with the seconds waited so far.
    """
    free = {name: FileLock(path) for name, path in slots.items()}
    taken, started = list[str](), time.monotonic()
    with ExitStack() as held:
        # Only the head of the queue gathers slots, so two jobs never hold half each.
        head = FileLock(queue)
        while not _takes(head, 0.2):
            while_waiting(time.monotonic() - started)
        try:
            while len(taken) < needed:
                if name := next((name for name in free if _takes(free[name])), None):
                    held.callback(free.pop(name).release)
                    taken.append(name)
                else:
                    time.sleep(0.2)
                    while_waiting(time.monotonic() - started)
        finally:
            head.release()
        yield taken


def periodic_report(
    message: str, report: Report, poll: Callable[[], None]
) -> Callable[[float], None]:
    """A `while_waiting` that reports once a minute."""
    due = 0.0

    def while_waiting(seconds: float) -> None:
        nonlocal due
        poll()
        if seconds > due:
            due = seconds + _SECONDS_BETWEEN_REPORTS
            report(message)

    return while_waiting
