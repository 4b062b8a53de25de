"""A changed setting in one short line."""

from itertools import takewhile
from typing import Any

_WIDTH, _LEAD = 32, 10


def _short(value: Any, skipped: int = 0) -> str:
    text = " ".join(str(value)[skipped:].split())
    return ("…" if skipped else "") + (text if len(text) <= _WIDTH else f"{text[: _WIDTH - 1]}…")


def change(name: str, then: Any, now: Any) -> str:
    """Of a block or a list, only the first part that differs. Of a long text, where it differs."""
    if isinstance(then, dict) and isinstance(now, dict):
        keys = [key for key in {**then, **now} if then.get(key) != now.get(key)]
        if keys:
            more = f" (and {len(keys) - 1} more)" if len(keys) > 1 else ""
            first = change(f"{name}.{keys[0]}", then.get(keys[0]), now.get(keys[0]))
            return first if first.endswith(" more)") else first + more
    if isinstance(then, list) and isinstance(now, list) and len(f"{then}{now}") > 2 * _WIDTH:
        if len(then) == len(now):
            return change(name, *next(p for p in zip(then, now, strict=True) if p[0] != p[1]))
        sides = {"gained": (now, then), "lost": (then, now)}
        found = {verb: [x for x in a if x not in b] for verb, (a, b) in sides.items()}
        parts = [f"{verb} {_short(', '.join(map(str, own)))}" for verb, own in found.items() if own]
        return f"{name} {' and '.join(parts) or 'changed'}"
    is_long = max(len(str(then)), len(str(now))) > _WIDTH
    alike = takewhile(lambda pair: pair[0] == pair[1], zip(str(then), str(now), strict=False))
    skipped = max(len(list(alike)) - _LEAD, 0) if is_long else 0
    return f"{name} changed from {_short(then, skipped)} to {_short(now, skipped)}"
