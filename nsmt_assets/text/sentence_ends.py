"""Cutting a line into its sentences."""

import re
from itertools import pairwise

from nsmt_assets.text.moses import moses_tokenised

_CLOSING = "\"'»”’)\\]」』）"
_END = re.compile(rf"([.!?…;;])[{_CLOSING}]*\s+(?=[¿¡\"'«“‘(\[—–-]*(\w))|[。！？]+[{_CLOSING}]*\s*")
_LONGEST_ABBREVIATION = 30


def _ends_a_sentence(line: str, end: re.Match[str], language: str, has_capitals: bool) -> bool:
    mark, following = end.groups()
    if not mark:
        # 「行こう。」と言った goes on after its quotation.
        return end.end() < len(line) and not end[0].rstrip().endswith(("」", "』"))
    if (has_capitals and following.islower()) or following.isdigit():
        return False
    if mark != ".":
        # Greek asks with a semicolon.
        return mark != ";" or language == "el"
    before = line[max(end.start() - _LONGEST_ABBREVIATION, 0) : end.start() + 1].split()[-1]
    # Moses knows each language's abbreviations, and leaves the full stop on them.
    return moses_tokenised(f"{before} X", language).split()[-2].strip(".") == ""


def sentences_in(line: str, language: str) -> list[str]:
    """At least one, which for a blank line is empty."""
    has_capitals = line != line.lower()
    ends = (
        e.end() for e in _END.finditer(line) if _ends_a_sentence(line, e, language, has_capitals)
    )
    return [line[start:end].strip() for start, end in pairwise([0, *ends, len(line)])]
