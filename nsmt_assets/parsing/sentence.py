"""A parsed sentence, whichever parser or treebank it came from."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property


@dataclass(eq=False)
class Word:
    index: int
    text: str
    lemma: str
    pos: str
    tag: str
    features: dict[str, str]
    relation: str
    start: int
    """Code-point offsets in the line as it was given."""
    end: int
    head: "Word | None" = field(default=None, repr=False)
    children: list["Word"] = field(default_factory=list, repr=False)

    @cached_property
    def lower(self) -> str:
        return self.text.lower().replace("’", "'")

    @cached_property
    def role(self) -> str:
        """The relation without its subtype."""
        return self.relation.partition(":")[0]

    @property
    def is_nominal(self) -> bool:
        return self.pos in ("NOUN", "PROPN", "PRON")

    @property
    def is_punctuation(self) -> bool:
        return not any(character.isalnum() for character in self.text)

    def dependents(self, *roles: str) -> list["Word"]:
        return [child for child in self.children if child.role in roles]

    def ancestors(self) -> Iterator["Word"]:
        word = self.head
        while word:
            yield word
            word = word.head

    def subtree(self) -> list["Word"]:
        found = [self]
        for word in found:
            found.extend(word.children)
        return sorted(found, key=lambda word: word.index)


@dataclass(eq=False)
class Sentence:
    text: str
    words: list[Word]
    gold: bool = False
    """A gold tree is believed; a parser's is only evidence."""

    def link(self, heads: list[int | None]) -> "Sentence":
        for word, head in zip(self.words, heads, strict=True):
            if head is not None:
                word.head = self.words[head]
                word.head.children.append(word)
        return self

    def can_be_cut(self, offsets: list[int]) -> list[int]:
        """Those of the offsets, which are in order, that no word or dependency spans."""
        spanned = set[int]()
        for word in self.words:
            head = word.head or word
            start, end = min(word.start, head.start), max(word.end, head.end)
            spanned.update(offsets[bisect_left(offsets, start + 1) : bisect_left(offsets, end)])
        return [offset for offset in offsets if offset not in spanned]

    def part(self, start: int, end: int) -> "Sentence":
        """The words between two offsets at which it can be cut, as a sentence of their own."""
        first, last = (bisect_left(self.words, at, key=lambda w: w.start) for at in (start, end))
        own = self.words[first:last]
        words = [
            replace(
                word,
                index=word.index - first,
                start=word.start - start,
                end=word.end - start,
                head=None,
                children=[],
            )
            for word in own
        ]
        heads = [word.head.index - first if word.head else None for word in own]
        return Sentence(self.text[start:end], words, self.gold).link(heads)

    def beside(self, word: Word, offset: int) -> Word | None:
        index = word.index + offset
        return self.words[index] if 0 <= index < len(self.words) else None

    def lower_beside(self, word: Word, offset: int) -> str:
        other = self.beside(word, offset)
        return other.lower if other else ""

    @cached_property
    def _marks(self) -> list[tuple[int, str]]:
        """Where the marks that may end a sentence stand."""
        ends = ((word.index, word.text[-1]) for word in self.words if word.is_punctuation)
        return [(index, mark) for index, mark in ends if mark in ".!。！?？;\u037e"]

    def asks(self, word: Word, marks: str = "?") -> bool:
        """Whether the sentence that holds the word ends as a question."""
        first = bisect_left(self._marks, (word.index, ""))
        ends = (mark for _, mark in self._marks[first : first + 20])
        return next((end for end in ends if end in f".!。！{marks}"), ".") in marks
