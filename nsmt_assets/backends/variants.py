"""Which variant of its language a text is in, such as zh-Hant, as its script tells."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

from langcodes import Language

_ALPHABETS = {"LATIN": "Latn", "CYRILLIC": "Cyrl"}


def _chinese_script(character: str) -> str | None:
    """GB 2312 has only the simplified characters and Big5 the traditional. Most are in both."""
    if not unicodedata.name(character, "").startswith("CJK UNIFIED"):
        return None
    simplified, traditional = (bool(character.encode(c, "ignore")) for c in ("gb2312", "big5"))
    return None if simplified == traditional else "Hans" if simplified else "Hant"


def _alphabet(character: str) -> str | None:
    return _ALPHABETS.get(unicodedata.name(character, "").partition(" ")[0])


def variant_in(texts: Iterable[str], language: str) -> str:
    """Give the language's tag, with the script of most of the texts if that is another one.

    It tells Simplified from Traditional Chinese, and Latin from Cyrillic, as in Serbian.
    """
    usual = Language.get(language).maximize().script
    if usual not in ("Hans", "Hant", *_ALPHABETS.values()):
        return language
    script_of = _chinese_script if usual in ("Hans", "Hant") else _alphabet
    counts = Counter[str]()
    for character, count in Counter("".join(texts)).items():
        if script := script_of(character):
            counts[script] += count
    found = max(counts, key=counts.__getitem__, default=usual)
    return language if counts[found] <= counts[usual] else f"{language.partition('-')[0]}-{found}"
