"""Tables whose rows say for themselves which language is translated into which."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from nsmt_assets.text.languages import language_of

_LANGUAGE = r"(?:lang(?:uage)?|locale)(?:code|id)?"
_SOURCE = re.compile(rf"(?:source|src|from){_LANGUAGE}|{_LANGUAGE}(?:source|src|from)|sl")
_TARGET = re.compile(rf"(?:target|tgt|trg|to){_LANGUAGE}|{_LANGUAGE}(?:target|tgt|trg|to)|tl")
_PAIR = re.compile(r"lp|(?:lang(?:uage)?)?pair|(?:translation)?direction")


class Direction(NamedTuple):
    """A side is None where the row does not say."""

    source: str | None
    target: str | None

    def fits(self, source: str, target: str) -> bool:
        return self.source in (source, None) and self.target in (target, None)


def _code(cell: str) -> str | None:
    """None for what names no language, such as "auto"."""
    found = language_of(cell)
    return found.language if found else None


@lru_cache(maxsize=256)
def _direction(source: str, target: str, pair: str) -> Direction:
    sides = re.split(r"\s*(?:-*>|→|2|/)\s*", pair)
    sides = sides if len(sides) == 2 else re.split("[-_]", pair.strip())
    # In "zh_CN-en_US" and "ita_Latn-eng_Latn", each language has two parts.
    if len(sides) == 4:
        sides = sides[::2]
    elif len(sides) == 3:
        sides = sides[::2] if sides[1].isupper() or len(sides[1]) == 4 else sides[:2]
    if len(sides) == 2 and all(map(_code, sides)) and not (source or target):
        source, target = sides
    return Direction(_code(source), _code(target))


class Directions:
    """Reads each row's direction from columns such as `source_language` or `lp`."""

    def __init__(self, header: Sequence[str]) -> None:
        names = [re.sub(r"[\W_]", "", cell.rpartition(".")[2].lower()) for cell in header]
        self._places = [
            next((at for at, name in enumerate(names) if pattern.fullmatch(name)), None)
            for pattern in (_SOURCE, _TARGET, _PAIR)
        ]

    def __bool__(self) -> bool:
        return any(place is not None for place in self._places)

    def of(self, cells: Sequence[str]) -> Direction:
        return _direction(
            *(cells[at] if at is not None and at < len(cells) else "" for at in self._places)
        )
