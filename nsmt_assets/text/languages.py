"""Languages by code and by name, as langcodes knows them."""

import re
from functools import lru_cache

import langcodes
from langcodes import Language

STARTER_LANGUAGES = {"it": "Italian", "es": "Spanish", "el": "Greek", "fi": "Finnish"}
STUDY_LANGUAGES = {**STARTER_LANGUAGES, "zh": "Chinese", "ja": "Japanese", "ko": "Korean"}
FAMILIAR = frozenset({*STUDY_LANGUAGES, "en", "pt"})
"""Any code of these stands for the two-letter one. Another language keeps the code it is given."""

_WRITTEN_ONE_WAY = {"it", "el", "fi", "ja", "ko"}
_NAMES_THAT_LANGCODES_LACKS = {"espanol": "es", "castellano": "es"}
_TAG = re.compile(r"[a-z]{2,3}([-_][a-z]{4})?([-_]([a-z]{2,3}|\d{3}))?", re.IGNORECASE)


def by_code(code: str) -> Language | None:
    """For "it", "ita", "it-IT", "ita_Latn" or "cmn_Hans"."""
    if not (_TAG.fullmatch(code) and langcodes.tag_is_valid(code)):
        return None
    return Language.get(code).prefer_macrolanguage()


def by_name(name: str) -> Language | None:
    """For "Italian", "italiano" or "Traditional Chinese". Words may follow the name."""
    try:
        found = langcodes.find(name)
    except LookupError:
        return by_code(_NAMES_THAT_LANGCODES_LACKS.get(name.lower(), ""))
    # "Chinese (Traditional)" is no name of its own, so only its first word was understood.
    if found.language == "zh" and (script := re.search("(?i)(simplified)|traditional", name)):
        return Language.get("zh-Hans" if script[1] else "zh-Hant")
    return found.prefer_macrolanguage()


@lru_cache(maxsize=256)
def language_of(name: str) -> Language | None:
    """By its code or its name."""
    return by_code(name.strip()) or by_name(name.strip())


def language_code(name: str) -> str | None:
    """The code for "it", "IT", "it-IT", "ita_Latn" or "Italian"; None for an unknown name."""
    found, plain = language_of(name), name.strip().lower()
    if not found or (found.language not in FAMILIAR and re.fullmatch("[a-z]{2,3}", plain)):
        return None
    return found.language


def as_code(name: str) -> str:
    """Its code, or else the name in lower case, for a later check to refuse or accept."""
    return language_code(name) or name.lower()


def variant_of(name: str) -> str | None:
    """The tag of a name such as "zh_tw" or "pt-BR", which says more than its language does."""
    found = language_of(name)
    if not found or found.language in _WRITTEN_ONE_WAY:
        return None
    return found.to_tag() if found.territory or (found.script and found.language == "zh") else None


def distance(wanted: Language, found: Language) -> int | None:
    """0 for the same variant, more for another region, None for another language or script."""
    a, b = wanted.maximize(), found.maximize()
    if (a.language, a.script) != (b.language, b.script):
        return None
    return 0 if wanted == found else 1 if a == b else 2 if not found.territory else 3
