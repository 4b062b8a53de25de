"""Where the spaces go between tokens: Moses's rules, fixed for the marks that it does not know."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate

from nsmt_assets.text import moses, scripts

_CLOSING = '"”»’›…·°²³™®‰'
_PAIRED = {'"': '"”', "“": '”"', "„": "“”", "«": "»", "‘": "’'", "‹": "›"}
_IN_FINNISH = {**_PAIRED, "”": "”", "»": "»"}
_ABBREVIATION = re.compile(r"[A-Z]{1,3}|[A-Z]s")


def gaps_in(text: str, tokens: Sequence[str]) -> list[bool] | None:
    """After each token but the last, whether the text has a space. None if they do not fit."""
    spaces, ends = list(accumulate(map(len, text.split()))), list(accumulate(map(len, tokens)))
    if spaces[-1:] != ends[-1:]:
        return None
    return list(map(set(spaces).__contains__, ends[:-1]))


def _stand_ins(tokens: Sequence[str], language: str) -> list[str]:
    """Each mark as one of the same length that Moses spaces in the right way."""
    paired, awaited, found = _IN_FINNISH if language == "fi" else _PAIRED, [""], list(tokens)
    for at, token in enumerate(tokens):
        if len(token) > 1 or token.isalnum():
            continue
        following = tokens[at + 1] if at + 1 < len(tokens) else ""
        cannot_open = following in ("", *",.;:!?)")
        is_elision = token == "'" and following in ("s", "t", "m", "d", "re", "ve", "ll")
        if token in awaited[-1] and not is_elision:
            found[at] = ")"
            awaited.pop()
        elif token in paired and not cannot_open:
            found[at] = "("
            awaited.append(paired[token])
        elif token in _CLOSING:
            found[at] = ")"
        elif token in "#@":
            found[at] = "("
        elif unicodedata.category(token) == "Sc" and not following[:1].isdigit():
            found[at] = "x"
    return found


def _is_inside_a_word(left: str, mark: str, right: str, language: str) -> bool:
    """As in 10:30, R&D, and/or, 5–10 and ana@example.org."""
    match mark:
        case ":":
            return bool(re.fullmatch(r"(.*\D)?\d\d?", left) and re.match(r"\d\d?(?!\d)", right))
        case "&":
            return bool(_ABBREVIATION.fullmatch(left) and _ABBREVIATION.fullmatch(right))
        case "–" | "×":
            return left[-1].isdigit() and right[0].isdigit()
        case "—":
            return language == "en" and left[-1].isalnum()
        case "@":
            return "." in right
        case "°":
            return right.rstrip(".") in ("C", "F")
    return mark in ("/", "_", "\\")


def gaps(tokens: Sequence[str], language: str) -> list[bool]:
    """After each token but the last, whether a space follows."""
    stand_ins = _stand_ins(tokens, language)
    if language in scripts.UNSPACED:
        # Latin words and numbers within the text are spaced as in English.
        text = scripts.joined([moses.detokenise(stand_ins, "en")])
    else:
        text = moses.detokenise(stand_ins, language)
    found = gaps_in(text, tokens) or [True] * (len(tokens) - 1)
    for at in range(1, len(tokens) - 1):
        left, mark, right = tokens[at - 1 : at + 2]
        if len(mark) == 1 and _is_inside_a_word(left, mark, right, language):
            found[at - 1] = found[at] = False
    return found


def without_hyphen_marks(tokens: Sequence[str]) -> list[str]:
    return " ".join(tokens).replace(" @-@ ", "-").split()


def with_gaps(tokens: Sequence[str], spaces: Sequence[bool]) -> str:
    return "".join(
        token + (" " if space else "")
        for token, space in zip(tokens, [*spaces, False], strict=False)
    )


def detokenise(tokens: Sequence[str], language: str) -> str:
    words = without_hyphen_marks(tokens)
    return with_gaps(words, gaps(words, language))
