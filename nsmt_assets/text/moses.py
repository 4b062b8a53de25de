"""Moses tokenising and its inverse, and noticing text that was already prepared."""

import html
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from nsmt_assets.text import scripts
from nsmt_assets.text.moses_cache import CachedMoses

SAMPLE = 5000
"""About how many lines tell how a text was prepared."""
_ENTITY = re.compile(r"&(?:#\d+|#x[0-9a-fA-F]+|amp|apos|quot|lt|gt|nbsp);")
_APOSTROPHE = re.compile(r"(?<=\w)[’ʼ]|[’ʼ](?=\w)")
# sacremoses has Moses's rule for Finnish case endings (EU:ssa) switched off.
_FINNISH_ENDING = re.compile(r"\w+:[a-zäö]+")
_MOST_PROTECTED = 500

# Where a tokeniser left spaces inside a word. Only the groups are spaces to remove.
_SPLIT_WORDS = {
    "en": r"\w( ?)'( )(?=(?:s|t|m|d|re|ve|ll|clock)\b)|\w( )(?=n't\b|'(?:s|t|m|d|re|ve|ll)\b)",
    "it": r"\b(?:\w*ll|[lcdmstvn]|un|quest|\w+un|com|dov|cos|anch|senz|tutt|quant|\w+ant|\w+ent)"
    r"( ?)'( )(?=[aeiouhàèéìòù\d])|\b(?:e|po)( )'",
    "el": r"[α-ωά-ώ]( )'(?= [αεηιουωάέήίόύώ])",
    **dict.fromkeys(scripts.UNSPACED, rf"(?<={scripts.LETTER})( )|( )(?={scripts.LETTER})"),
    "fi": r"\w( ):( )(?=(?:n|t|(?:t|ss|st|ll|lt|n)?[aä]|lle|ksi|h?[aeiouyäö]+n)\b)",
}


@cache
def _moses(language: str) -> tuple[Any, Any]:
    from sacremoses import MosesDetokenizer, MosesTokenizer

    return MosesTokenizer(language), MosesDetokenizer(language)


@cache
def _cached_moses(language: str) -> CachedMoses:
    return CachedMoses(_moses(language)[0])


def unescape(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def moses_tokenised(text: str, language: str) -> str:
    """The tokens, separated by single spaces."""
    if "’" in text or "ʼ" in text:
        text = _APOSTROPHE.sub("'", text)
    if (
        language == "fi"
        and ":" in text
        and 0 < len(_FINNISH_ENDING.findall(text)) < _MOST_PROTECTED
    ):
        patterns = [f"(?-i:{_FINNISH_ENDING.pattern})"]
        return " ".join(_moses("fi")[0].tokenize(text, escape=False, protected_patterns=patterns))
    return _cached_moses(language).tokenised(text)


def inner_spaces(text: str, language: str) -> set[int]:
    """The offsets of the spaces in "minute ' s", "l ' Europa" and "EU : n"."""
    if language not in _SPLIT_WORDS:
        return set()
    return {
        match.start(group)
        for match in re.finditer(_SPLIT_WORDS[language], text, re.IGNORECASE)
        for group, space in enumerate(match.groups(), start=1)
        if space
    }


def detokenise(tokens: Sequence[str], language: str) -> str:
    if language in scripts.UNSPACED:
        return scripts.joined(tokens)
    text = " ".join(tokens).replace(" @-@ ", "-")
    spaces = inner_spaces(text, language)
    joined = "".join(character for at, character in enumerate(text) if at not in spaces)
    return _moses(language)[1].detokenize(joined.split(), unescape=False)


def _sample(lines: Sequence[str]) -> Sequence[str]:
    return lines[:: len(lines) // SAMPLE + 1]


def is_tokenised(lines: Sequence[str]) -> bool:
    """Whether most commas and full stops stand apart from their word."""
    text = "\n".join(_sample(lines))
    apart = len(re.findall(r"[\w”»] [,.](?!\S)", text))
    return apart > len(re.findall(r"[\w”»][,.](?!\S)", text))


def is_lowercased(lines: Sequence[str]) -> bool:
    cased = [line for line in _sample(lines) if line.lower() != line.upper()]
    return sum(line == line.lower() for line in cased) > 0.98 * len(cased)
