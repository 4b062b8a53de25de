"""Locks of the operating system, which die with their process: on partitions and on devices."""

import getpass
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from nsmt_assets.errors import NsmtError
from nsmt_assets.nmt.engine import Device

_SECONDS_BETWEEN_REPORTS = 60
_MOST_USEFUL_THREADS = 8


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
def waiting_for(lock: FileLock, while_waiting: Callable[[], None]) -> Iterator[None]:
    seconds = 1
    while not _takes(lock, seconds):
        while_waiting()
        seconds = _SECONDS_BETWEEN_REPORTS
    try:
        yield
    finally:
        lock.release()


def _cores() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def _uses_gpu(wanted: str) -> bool:
    import torch

    if wanted == "cuda" and not torch.cuda.is_available():
        raise NsmtError("compute.device is cuda, but torch sees no GPU. Use `auto` or `cpu`.")
    return wanted != "cpu" and torch.cuda.is_available()


def free_device(wanted: str, threads: int | None) -> Device:
    """The device to use, without queueing for it."""
    count = min(threads or _MOST_USEFUL_THREADS, len(_cores()))
    return Device("cuda" if _uses_gpu(wanted) else "cpu", count)


@contextmanager
def queued_device(
    wanted: str, threads: int | None, report: Callable[[str], None]
) -> Iterator[Device]:
    """Wait for the GPU, or for as many cores as threads. A user's studies share one queue."""
    device = free_device(wanted, threads)
    if device.name == "cuda":
        slots, needed = (
            [os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0].replace("/", "-")],
            1,
        )
    else:
        slots, needed = list(map(str, _cores())), device.threads
    folder = Path(tempfile.gettempdir(), f"nsmt-devices-{getpass.getuser()}")
    folder.mkdir(exist_ok=True)
    free = [FileLock(folder / f"{device.name}-{slot}.lock") for slot in slots]

    def say() -> None:
        report(f"waiting for the {'GPU' if device.name == 'cuda' else 'CPU'}")

    with ExitStack() as held:
        # Only the head of the queue gathers slots, so two jobs never hold half each.
        with waiting_for(FileLock(folder / f"{device.name}.lock"), say):
            reported = -float("inf")
            while needed:
                if lock := next(filter(_takes, free), None):
                    held.callback(lock.release)
                    free.remove(lock)
                    needed -= 1
                    continue
                if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                    reported = time.monotonic()
                    say()
                time.sleep(0.2)
        yield device
