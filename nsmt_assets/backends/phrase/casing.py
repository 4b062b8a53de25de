"""The model counts lower-cased words, so their case is learnt apart and put back afterwards."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

_MARK = re.compile(r"\*.+\*")


def is_mark(token: str) -> bool:
    return bool(_MARK.fullmatch(token))


def folded(tokens: Iterable[str]) -> list[str]:
    """*pro* and *PRO* stay apart. Bars part the fields of a phrase table."""
    return [token if is_mark(token) else token.lower().replace("|", "¦") for token in tokens]


def _with_starts(tokens: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Each token, and whether it is a sentence's first word."""
    starts = True
    for token in tokens:
        is_word = any(map(str.isalnum, token))
        yield token, starts and is_word
        starts = token in (".", "!", "?") or (starts and not is_word)


def usual_forms(sentences: Iterable[Sequence[str]]) -> dict[str, str]:
    """How each word is mostly written where it does not begin a sentence."""
    inside, first = Counter[str](), Counter[str]()
    for sentence in sentences:
        for token, starts in _with_starts(sentence):
            (first if starts else inside)[token] += 1
    forms = dict[str, str]()
    for token, _ in inside.most_common():
        forms.setdefault(folded([token])[0], token)
    for token, _ in first.most_common():
        forms.setdefault(
            folded([token])[0], token if token == "I" else token[0].lower() + token[1:]
        )
    return forms


def recased(
    words: Sequence[str], forms: Mapping[str, str], source: Sequence[str], capitals: bool
) -> list[str]:
    """A word that was copied from the source is written as it is there."""
    copied = dict(zip(folded(source), source, strict=True))
    usual = (forms.get(word) or copied.get(word, word) for word in words)
    return [
        word[0].upper() + word[1:] if starts and capitals else word
        for word, starts in _with_starts(usual)
    ]
