"""A sentence with what its source says of its clauses, in character offsets."""

import hashlib
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from nsmt_assets.subjects.detection.features import AGREEMENTS, KINDS, LABELS

ANY_KIND = frozenset(KINDS)
ANYTHING = frozenset(LABELS)
Span = tuple[int, int]


@dataclass(frozen=True)
class Mark:
    """A verb. Where its source cannot tell labels apart, it lists all that may be right."""

    span: Span
    labels: frozenset[str]
    person: int | None = None
    number: str | None = None
    subject: Span | None = None
    who: tuple[str, ...] = ()
    """Of a site in this project's own labels."""

    @property
    def agreements(self) -> list[bool]:
        return [self.person in (None, p) and self.number in (None, n) for p, n in AGREEMENTS]


@dataclass(frozen=True)
class Example:
    """No word but the marked ones is the verb of a clause."""

    text: str
    marks: list[Mark] = field(default_factory=list)

    def edited(self, edits: Iterable[tuple[int, int, str]]) -> "Example":
        """With each span replaced by a string, and the marks moved to match."""
        ordered, text = sorted(edits), self.text
        for start, end, new in reversed(ordered):
            text = text[:start] + new + text[end:]

        def moved(span: Span) -> Span:
            start, end = (
                at + sum(len(new) - (stop - first) for first, stop, new in ordered if stop <= at)
                for at in span
            )
            return start, end

        marks = [
            replace(mark, span=moved(mark.span), subject=mark.subject and moved(mark.subject))
            for mark in self.marks
        ]
        return Example(text, marks)

    def without_subject(
        self, head: Span, phrase: Span, person: int | None = None, number: str | None = None
    ) -> "Example":
        """With a subject cut out, so that the clauses which had it have dropped it."""
        marks = [
            Mark(mark.span, one_of("null"), person, number) if mark.subject == head else mark
            for mark in self.marks
        ]
        end = phrase[1] + (self.text[phrase[1] : phrase[1] + 1] in (" ", "、", "，"))
        return replace(self, marks=marks).edited([(phrase[0], end, "")])


def one_of(*labels: str) -> frozenset[str]:
    return frozenset(labels)


def is_held_out(document: str) -> bool:
    """Whether a document is in the half of an evaluation set that nothing is fitted to."""
    return zlib.crc32(document.encode()) % 2 == 1


def is_unread(document: str) -> bool:
    """Whether a document is in the half that was not looked at when the scorer was written."""
    return hashlib.md5(document.encode(), usedforsecurity=False).digest()[0] % 2 == 1


def is_held_out_tree(language: str, place: int) -> bool:
    """A third of each treebank, in runs of 20 sentences, since not all mark their documents."""
    return zlib.crc32(f"{language} {place // 20}".encode()) % 6 in (1, 5)


def is_unread_tree(language: str, place: int) -> bool:
    """The held-out trees, less the half of three treebanks on which rules were then tried."""
    was_read = language in ("es", "el", "fi") and place // 10 % 2 == 0
    return is_held_out_tree(language, place) and not was_read
