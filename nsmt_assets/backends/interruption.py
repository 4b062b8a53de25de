"""A request to stop at the next point where nothing is lost."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from nsmt_assets.errors import Abandoned, Cancelled

_requests: list[int] = []


def ask(number: int = signal.SIGTERM, frame: object = None) -> None:
    _requests.append(number)


def asked() -> bool:
    return bool(_requests)


def is_cancelled() -> bool:
    """SIGHUP says only that whoever waited for the work is gone, not that it should end."""
    return any(number != signal.SIGHUP for number in _requests)


def stop_if_asked() -> None:
    if _requests:
        kind = Cancelled if is_cancelled() else Abandoned
        raise kind("The work was stopped. The next run carries on from here.")


@contextmanager
def on_signals(*numbers: int) -> Iterator[list[int]]:
    """Take these signals as requests to stop. Yields the list that those received are put in."""
    before = {number: signal.signal(number, ask) for number in numbers}
    try:
        yield _requests
    finally:
        _requests.clear()
        for number, handler in before.items():
            signal.signal(number, handler)
