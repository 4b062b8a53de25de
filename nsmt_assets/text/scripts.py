"""Chinese and Japanese, which are written without spaces."""

import re
from collections.abc import Iterable

UNSPACED = ("ja", "zh")
LETTER = r"[\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]"
_SPACE_BY_A_LETTER = re.compile(rf"(?<={LETTER}) +| +(?={LETTER})")


def joined(words: Iterable[str]) -> str:
    """A space stays only between words of other scripts."""
    return _SPACE_BY_A_LETTER.sub("", " ".join(words))
