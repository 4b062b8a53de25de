"""A trigram model with Witten-Bell interpolation.

It gives what nltk's does, whose every query counts a context's followers anew.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

_START, _END = "<s>", "</s>"


class LanguageModel:
    def __init__(self, sentences: Iterable[Sequence[str]]) -> None:
        self._grams = Counter[tuple[str, ...]]()
        for sentence in sentences:
            words = [_START, _START, *sentence, _END]
            self._grams.update(zip(words[2:]))
            self._grams.update(pairwise(words[1:]))
            self._grams.update(zip(words, words[1:], words[2:], strict=False))
        self._seen, self._followers = Counter[tuple[str, ...]](), Counter[tuple[str, ...]]()
        for gram, count in self._grams.items():
            self._seen[gram[:-1]] += count
            self._followers[gram[:-1]] += 1

    def probability(self, gram: tuple[str, ...]) -> float:
        """Of its last word, after the others. An unseen word counts as seen half a time."""
        context = gram[:-1]
        if not context:
            return (self._grams[gram] or 0.5) / max(self._seen[()], 1)
        lower, kinds = self.probability(gram[1:]), self._followers[context]
        return (
            (self._grams[gram] + kinds * lower) / (self._seen[context] + kinds) if kinds else lower
        )

    def _log(self, words: Sequence[str]) -> float:
        return sum(
            math.log(self.probability(g)) for g in zip(words, words[1:], words[2:], strict=False)
        )

    def gain(self, sentence: Sequence[str], gap: int, insertion: Sequence[str]) -> float:
        """How much more probable the sentence is with the insertion, in nats."""
        before, after = [_START, _START, *sentence[:gap]][-2:], [*sentence[gap:], _END][:2]
        return self._log([*before, *insertion, *after]) - self._log([*before, *after])
