"""Counts and lists in plain English, for messages and reports."""

from collections.abc import Iterable


def counted(count: int, thing: str) -> str:
    return f"1 {thing}" if count == 1 else f"{count:,} {thing}s"


def listed(names: Iterable[str], most: int = 99) -> str:
    """As "a, b and c", or "a, b and 5 others"."""
    words = list(names)
    if len(words) > most + 1:
        words[most:] = [f"{len(words) - most} others"]
    return f"{', '.join(words[:-1])} and {words[-1]}" if words[1:] else "".join(words)
