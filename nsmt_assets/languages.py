"""Languages by code and by name."""

STUDY_LANGUAGES = {"it": "Italian", "es": "Spanish", "el": "Greek", "fi": "Finnish"}

_OTHER_NAMES = {
    "en": "english eng inglese inglés ingles αγγλικά englanti",
    "it": "italian ita italiano",
    "es": "spanish spa español espanol castellano",
    "el": "greek ell gre ελληνικά",
    "fi": "finnish fin suomi",
    "pt": "portuguese por português",
}
_CODES = {name: code for code, names in _OTHER_NAMES.items() for name in [code, *names.split()]}


def language_code(name: str) -> str | None:
    """The code for "it", "IT", "it-IT", "ita" or "Italian"; None for a name that is not known."""
    plain = name.strip().lower()
    first, _, region = plain.replace("_", "-").partition("-")
    return _CODES.get(plain) or (_CODES.get(first) if len(region) in (2, 3) else None)
