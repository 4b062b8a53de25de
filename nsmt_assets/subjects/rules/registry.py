"""The languages that have rules of their own."""

from functools import cache
from pkgutil import resolve_name

from nsmt_assets.subjects.rules.generic import Rules

VALIDATED = {
    "it": "nsmt_assets.subjects.rules.italian:Italian",
    "es": "nsmt_assets.subjects.rules.spanish:Spanish",
    "el": "nsmt_assets.subjects.rules.greek:Greek",
    "fi": "nsmt_assets.subjects.rules.finnish:Finnish",
    "zh": "nsmt_assets.subjects.rules.chinese:Chinese",
    "ja": "nsmt_assets.subjects.rules.japanese:Japanese",
    "ko": "nsmt_assets.subjects.rules.korean:Korean",
}


@cache
def rules_for(language: str) -> Rules:
    return resolve_name(VALIDATED[language])() if language in VALIDATED else Rules()
