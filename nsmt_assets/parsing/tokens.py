"""A line's tokens: Moses's, or the words of Chinese and Japanese."""

import unicodedata

from nsmt_assets.parsing.unspaced import segmented
from nsmt_assets.text.moses import moses_tokenised, unescape
from nsmt_assets.text.scripts import UNSPACED


def tokenised(text: str, language: str, only_moses: bool = False) -> str:
    """The tokens, separated by single spaces."""
    text = unicodedata.normalize("NFC", unescape(text) if "&" in text else text)
    if language in UNSPACED and not only_moses:
        return segmented(text, language)
    return moses_tokenised(text, language)


def tokenise(text: str, language: str) -> list[str]:
    return tokenised(text, language).split()


def each_tokenised(lines: list[str], language: str) -> list[str]:
    """For another process, which then imports no more than this module."""
    return [tokenised(line, language) for line in lines]
