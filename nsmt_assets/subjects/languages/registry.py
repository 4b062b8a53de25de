"""The languages that have rules of their own."""

from functools import cache
from pkgutil import resolve_name

from nsmt_assets.subjects.languages.generic import Rules

_RULES = {
    "it": "nsmt_assets.subjects.languages.it.rules:Italian",
    "es": "nsmt_assets.subjects.languages.es.rules:Spanish",
    "el": "nsmt_assets.subjects.languages.el.rules:Greek",
    "fi": "nsmt_assets.subjects.languages.fi.rules:Finnish",
    "zh": "nsmt_assets.subjects.languages.zh.rules:Chinese",
    "ja": "nsmt_assets.subjects.languages.ja.rules:Japanese",
    "ko": "nsmt_assets.subjects.languages.ko.rules:Korean",
}


def has_rules(language: str) -> bool:
    return language in _RULES


@cache
def rules_for(language: str) -> Rules:
    return resolve_name(_RULES[language])() if has_rules(language) else Rules()
