"""How much of this machine the scorer may use, and sharing work among its cores."""

import ctypes
import gc
import os
import platform
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeVar

MOST_USEFUL_THREADS = 8

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Limits:
    threads: int | None = None
    may_use_gpu: bool = True


_limits = ContextVar[Limits | None]("limits", default=None)
_forgetters: list[Callable[[], None]] = []


def limits() -> Limits:
    return _limits.get() or Limits()


@contextmanager
def limited_to(chosen: Limits) -> Iterator[None]:
    earlier = _limits.set(chosen)
    try:
        yield
    finally:
        _limits.reset(earlier)


def cores() -> list[int]:
    """The numbers of the cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def threads() -> int:
    """How many cores to keep busy: the study's number, or else OMP_NUM_THREADS's, or else all."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    wanted = limits().threads or (asked.isdecimal() and int(asked)) or MOST_USEFUL_THREADS
    return min(wanted, len(cores()))


def in_threads(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """Do the work on each item, with each thread taking whole items.

    Threads that share one matrix product wait for each other at its end, and so nearly stop when
    another program takes a core. These never wait.
    """
    if min(threads(), len(items)) < 2:
        return list(map(work, items))
    pool = ThreadPoolExecutor(threads())
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)


def loaded_once(load: Callable[..., _Result]) -> Callable[..., _Result]:
    """As `functools.cache`, but a thread waits for one that is loading, and `unload` empties it."""
    lock, kept = threading.Lock(), cache(load)
    _forgetters.append(kept.cache_clear)

    def loaded(*arguments: object) -> _Result:
        with lock:
            return kept(*arguments)

    return loaded


def unload() -> None:
    """Free the memory of the parsers and networks. Each is loaded again when it is next needed."""
    for forget in _forgetters:
        forget()
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def load_ahead(load: Callable[[], object]) -> None:
    """Start loading on a spare core. An error is left for the step that needs what failed."""

    def quietly(chosen: Limits) -> None:
        with suppress(Exception), limited_to(chosen):
            load()

    if threads() > 1:
        threading.Thread(target=quietly, args=[replace(limits(), threads=1)]).start()


def in_parts_of(size: int, items: Sequence[_Item]) -> list[Sequence[_Item]]:
    return [items[at : at + size] for at in range(0, len(items), size)]
