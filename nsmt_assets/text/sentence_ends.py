"""Cutting a line into its sentences."""

import math
import re
from itertools import pairwise

from nsmt_assets.text.markup import HIDDEN, PARAGRAPH
from nsmt_assets.text.moses import moses_tokenised

_CLOSING = "\"'»”’)\\]」』）"
_END = re.compile(rf"([.!?…;;])[{_CLOSING}]*\s+(?=[¿¡\"'«“‘(\[—–-]*(\w))|[。！？]+[{_CLOSING}]*\s*")
_LONGEST_ABBREVIATION = 30
MOST_SENTENCES = 2000
"""Of one line. Any more are taken two or three at a time, since aligning them is quadratic."""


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


def _ends(line: str, language: str) -> list[int]:
    has_capitals = line != line.lower()
    found = _END.finditer(line)
    return [end.end() for end in found if _ends_a_sentence(line, end, language, has_capitals)]


def sentences_in(line: str, language: str) -> list[str]:
    """At least one, which for a blank line is empty."""
    bounds = [0, *_ends(line, language), len(line)]
    return [line[start:end].strip() for start, end in pairwise(bounds)]


def sentence_bounds(line: str, language: str) -> list[int]:
    """Zero, the offset of each later sentence, and the line's length.

    The line's markup is already hidden. What has no letter, such as an emoji, is no sentence.
    """
    spaced = line.replace(HIDDEN, " ")
    paragraphs = [found.end() for found in re.finditer(f"{PARAGRAPH}+", line)]
    ends = sorted({*_ends(spaced, language), *paragraphs})
    worded = [
        start
        for start, end in pairwise([0, *ends, len(line)])
        if any(map(str.isalpha, line[start:end]))
    ]
    starts = [0, *worded[1:]]
    return [*starts[:: math.ceil(len(starts) / MOST_SENTENCES)], len(line)]
