"""sacremoses's output at a fraction of its cost: each word type is tokenised once.

Moses looks past a word only to decide on a full stop, an apostrophe or a comma, and then only at
whether the word opens the line and at the class of the next character.
"""

from itertools import compress, count
from operator import not_
from typing import Any

_MOST_TYPES = 1_000_000
_EDGES = frozenset(".',")


class CachedMoses:
    def __init__(self, tokeniser: Any) -> None:
        self._tokeniser = tokeniser
        self._letters = frozenset(tokeniser.IsAlnum) - set("\\^-[]")
        self._lower = frozenset(tokeniser.IsLower)
        self._anywhere: dict[str, str] = {}
        self._in_context: dict[tuple[str, str, str], str] = {}

    def _slowly(self, text: str) -> list[str]:
        return self._tokeniser.tokenize(text, escape=False)

    def tokenised(self, text: str) -> str:
        words = text.split()
        parts: list[Any] = list(map(self._anywhere.get, words))
        for at in compress(count(), map(not_, parts)):
            word, following = words[at], words[at + 1][0] if at + 1 < len(words) else ""
            # Moses deletes control characters, and one space cannot serve two apostrophes.
            if word[-1] == following == "'" or not word.isprintable():
                return " ".join(self._slowly(text))
            parts[at] = self._word(word, "X" if at else "", self._stand_in(following))
        return " ".join(parts)

    def _stand_in(self, character: str) -> str:
        """A word that begins with the same class of character."""
        if character in self._lower:
            return "a"
        return character and ("1" if "0" <= character <= "9" else "X")

    def _word(self, word: str, before: str, after: str) -> str:
        if found := self._in_context.get((word, before, after)):
            return found
        if len(self._anywhere) + len(self._in_context) > _MOST_TYPES:
            self._anywhere.clear()
            self._in_context.clear()
        stem, mark = (word[:-1], word[-1]) if word[-1] in ",?!;" else (word, "")
        # Moses writes DOTDOTMULTI for an ellipsis while it works.
        if stem.isalpha() and self._letters.issuperset(stem) and "MULTI" not in stem:
            found = self._anywhere[word] = f"{stem} {mark}".rstrip()
            return found
        tokens = self._slowly(f"{before} {word} {after}")
        found = " ".join(tokens[len(before) : len(tokens) - len(after)])
        if word[0] in _EDGES or word[-1] in ".'":
            self._in_context[word, before, after] = found
        else:
            self._anywhere[word] = found
        return found
