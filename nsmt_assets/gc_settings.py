"""Python's collector of cycles, in the processes that this package starts."""

import atexit
import gc

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def collect_seldom() -> None:
    """By default it searches the libraries' and parsers' objects for a tenth of the time, and
    again on the way out."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
