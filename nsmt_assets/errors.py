"""The error that a user can fix."""

from collections.abc import Iterable
from difflib import get_close_matches

DISK_IS_FULL = "The disk is full. Free some space and run again; earlier results are intact."

BELOW_THRESHOLD = 3
"""The exit status where all was scored, and a system missed a threshold."""


class NsmtError(Exception):
    """A mistake in the user's files or arguments. The message names the place and the fix."""


def unknown(what: str, given: object, valid: Iterable[str]) -> str:
    """Say that `given` is no valid `what`, and name the nearest that is."""
    options = list(valid)
    nearest = get_close_matches(str(given).lower(), options, n=1, cutoff=0)
    if not nearest:
        return f"unknown {what} '{given}': there are none."
    return f"unknown {what} '{given}'. Did you mean '{nearest[0]}'? Valid: {', '.join(options)}."


class Cancelled(NsmtError):
    """The run was stopped from outside. This is no failure of the step."""


class Abandoned(Cancelled):
    """The process that started this one has died. Nobody asked for the work to end."""


def is_a_full_disk(error: BaseException | str) -> bool:
    """By its words, since SQLite, DuckDB and Polars each raise an error of their own."""
    signs = ("No space left on device", "Disk quota exceeded", "database or disk is full")
    return any(sign in str(error) for sign in signs)


def is_a_stop(error: BaseException) -> bool:
    """Whether it is a cancellation or an interrupt, and not a mishap."""
    return isinstance(error, Cancelled) or not isinstance(error, Exception)
