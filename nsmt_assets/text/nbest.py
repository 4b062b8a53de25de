"""An n-best list: several translations of each source line, in one file."""

import re
from collections.abc import Sequence

from nsmt_assets.errors import NsmtError

_MOSES = re.compile(r"\s*(\d{1,9}) \|\|\| ?(.*?) ?(?:\|\|\|.*)?")
_FAIRSEQ = {kind: re.compile(rf"{kind}-(\d{{1,9}})\t\S+(?:\t|$)(.*)") for kind in "DH"}
"""D has the text detokenised, and is not printed by early versions."""


def candidates_in(lines: Sequence[str], count: int, name: object) -> list[list[str]] | None:
    """Give the translations of each of `count` sources, or None if this is no n-best list.

    It reads the lists of Moses and Marian, and what `fairseq-generate --nbest` prints.
    """
    rows = _numbered(lines, name)
    if rows is None:
        return None
    found: list[list[str]] = [[] for _ in range(count)]
    for number, text in rows:
        if number >= count:
            raise NsmtError(
                f"{name} has translations of sentence {number:,}, but the source has only "
                f"{count:,} lines. An n-best list numbers them from 0."
            )
        found[number].append(text)
    return found


def _numbered(lines: Sequence[str], name: object) -> list[tuple[int, str]] | None:
    for pattern in _FAIRSEQ.values():
        if found := list(filter(None, map(pattern.fullmatch, lines))):
            return [(int(own[1]), own[2]) for own in found]
    filled = {number: line for number, line in enumerate(lines, start=1) if line.strip()}
    matches = {number: _MOSES.fullmatch(line) for number, line in filled.items()}
    if not any(matches.values()):
        return None
    for number in (number for number, own in matches.items() if not own):
        raise NsmtError(f"{name} is an n-best list, but line {number:,} is not `number ||| text`.")
    return [(int(own[1]), own[2].strip()) for own in matches.values() if own]
