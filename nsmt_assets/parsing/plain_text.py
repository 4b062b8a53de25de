"""A line as parsers expect it, with each character's offset in the line as given."""

import re
import unicodedata
from collections.abc import Callable

from nsmt_assets.parsing.unspaced import simplified
from nsmt_assets.text.moses import inner_spaces

_LATIN, _GREEK = "ABEZHIKMNOPTYXov", "ΑΒΕΖΗΙΚΜΝΟΡΤΥΧον"
_TO_GREEK = str.maketrans(_LATIN, _GREEK)
_LOOK_ALIKES = str.maketrans("’ʼ\u00b5", "''\u03bc")
_OPENING_WORD = re.compile(r"(?:^|[.!?;:«\"“¿¡])\W*(\w+)")


def plain_text(
    line: str, language: str, is_common_word: Callable[[str], bool]
) -> tuple[str, list[int], list[int]]:
    """The text to parse, and where each of its characters starts and ends in `line`."""
    characters: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    for at, character in enumerate(line):
        if unicodedata.category(character) == "Cf":
            continue
        if characters and unicodedata.combining(character):
            composed = unicodedata.normalize("NFC", characters[-1] + character)
            if len(composed) == 1:
                characters[-1], ends[-1] = composed, at + 1
                continue
        if character.isspace() and characters[-1:] in ([], [" "]):
            continue
        characters.append(" " if character.isspace() else character)
        starts.append(at)
        ends.append(at + 1)
    text = "".join(characters).rstrip().translate(_LOOK_ALIKES)
    spaces = inner_spaces(text, language)
    kept = [at for at in range(len(text)) if at not in spaces]
    text = "".join(text[at] for at in kept)
    if language == "el":
        text = re.sub(r"\w*[α-ωά-ώ]\w*", lambda word: word[0].translate(_TO_GREEK), text)
    if language == "zh":
        text = simplified(text)
    if language == "it":
        text = re.sub(r"\b[Ee]'(?!\w)", "è ", text)
    return _lower_openings(text, is_common_word), [starts[k] for k in kept], [ends[k] for k in kept]


def _lower_openings(text: str, is_common_word: Callable[[str], bool]) -> str:
    """Parsers take a capitalised first verb for a name, just where subjects are dropped."""

    def lowered(opening: re.Match[str]) -> str:
        word = opening[1].lower()
        if len(word) == len(opening[1]) and is_common_word(word):
            return opening[0].removesuffix(opening[1]) + word
        return opening[0]

    return _OPENING_WORD.sub(lowered, text)
