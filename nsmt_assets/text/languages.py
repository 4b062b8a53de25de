"""Languages by code and by name."""

STARTER_LANGUAGES = {"it": "Italian", "es": "Spanish", "el": "Greek", "fi": "Finnish"}
STUDY_LANGUAGES = {**STARTER_LANGUAGES, "zh": "Chinese", "ja": "Japanese", "ko": "Korean"}

_OTHER_NAMES = {
    "en": "english eng inglese inglés ingles αγγλικά englanti",
    "it": "italian ita italiano",
    "es": "spanish spa español espanol castellano",
    "el": "greek ell gre ελληνικά",
    "fi": "finnish fin suomi",
    "zh": "chinese zho chi cmn mandarin zh-hans zh-hant 中文",
    "ja": "japanese jpn 日本語",
    "ko": "korean kor 한국어",
    "pt": "portuguese por português",
}
_CODES = {name: code for code, names in _OTHER_NAMES.items() for name in [code, *names.split()]}


def language_code(name: str) -> str | None:
    """The code for "it", "IT", "it-IT", "ita" or "Italian"; None for a name that is not known."""
    plain = name.strip().lower()
    first, _, region = plain.replace("_", "-").partition("-")
    return _CODES.get(plain) or (_CODES.get(first) if len(region) in (2, 3) else None)
