"""Systems' names, from the names of their files."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

_SEPARATOR = re.compile(r"([/\\._\- ]+)")


def _without_shared(names: Sequence[str]) -> list[str]:
    """Whole words only are cut, and each name keeps at least one."""
    # Words stand at the even places, and what parts them at the odd ones.
    split = [_SEPARATOR.split(name) for name in names]
    words = [parts[::2] for parts in split]
    spare = min(map(len, words)) - 1
    end = next((at for at in range(spare) if len({own[-1 - at] for own in words}) > 1), spare)
    spare -= end
    start = next((at for at in range(spare) if len({own[at] for own in words}) > 1), spare)

    def cut(start: int) -> list[str]:
        return ["".join(parts[2 * start : len(parts) - 2 * end]) for parts in split]

    # "Online-A" and "step_1000" say more than "A" and "1000".
    is_bare = any(len(name) < 2 or name[0].isdigit() for name in cut(start))
    short = cut(start - 1 if start and is_bare and split[0][2 * start - 1] in "-_ " else start)
    return short if all(short) and len(set(short)) == len(names) else list(names)


def numbered(names: Iterable[str]) -> list[str]:
    """A name that is taken gets " (2)", " (3)" and so on."""
    found: list[str] = []
    for name in names:
        free, count = name, 1
        while free in found:
            free = f"{name} ({(count := count + 1)})"
        found.append(free)
    return found


def short_names(paths: Sequence[Path]) -> list[str]:
    """Without what all the names share. Folders count only where two files have one name."""
    distinct = list(dict.fromkeys(path.absolute() for path in paths))
    names = [path.name for path in distinct]
    if len(set(names)) < len(names):
        names = list(map(str, distinct))
    short = dict(zip(distinct, _without_shared(names) if names[1:] else names, strict=True))
    return numbered(short[path.absolute()] for path in paths)
