"""What the judge's network reads, as plain data that can be stored."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from nsmt_assets.line_cache import digest_of

LEARNED = ("it", "es", "el", "fi", "zh", "ja", "ko")
"""The languages in which it learned from labels."""
PERSONS = ("I", "we", "you", "he", "she", "it", "they")
MOST_SOURCE_WORDS = 150
"""That the network reads at once."""
Span = tuple[int, int]


class Mention(IntEnum):
    """What an English word could name. The first seven are `PERSONS`, as subjects."""

    NOUN = 7
    NOUNS = 8
    HEDGE = 9
    NOBODY = 10
    OBLIQUE = 11
    """Plus a person's place: "me", "my" and the like."""


class Role(IntEnum):
    """What a source word is to one clause."""

    OUTSIDE = 0
    INSIDE = 1
    OTHER_VERB = 2
    VERB = 3


@dataclass(frozen=True, kw_only=True)
class Text:
    """Words, as the encoder reads them and as a parser describes them."""

    spelling: str
    spans: tuple[Span, ...]
    """Each word's place in `spelling`."""
    facts: tuple[tuple[int, ...], ...]
    """Each word's hashed facts."""
    weights: tuple[float, ...]
    """How much each word says: nothing for punctuation, little for a function word."""

    @cached_property
    def digest(self) -> bytes:
        return digest_of(self)


@dataclass(frozen=True, kw_only=True)
class English(Text):
    mentions: tuple[int, ...]
    """Each word's `Mention`."""
    clauses: tuple[int, ...]
    """The clause that each word is in, or -1."""
    subjects: tuple[int, ...]
    """The word that the parser takes for that clause's subject, or -1."""


@dataclass(frozen=True, kw_only=True)
class Earlier:
    """A sentence before the one that is judged."""

    text: Text
    same_speaker: bool | None


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """A clause that may be a site."""

    word: int
    roles: bytes
    """The `Role` of each source word that lies near enough to be read with it."""
    words_before: int
    """How many of those come before its own word."""
    tagged: tuple[float, ...]
    """The tagger's probability of each kind of subject, and of each person and number."""
    admits: tuple[bool, ...]
    """For each of `PERSONS`, whether the grammar allows it."""
    detected: tuple[float, ...] = ()
    """The tagger's probability that it is a site, and that each of `PERSONS` may be meant."""

    def roles_among(self, words: int) -> list[int]:
        """Give the `Role` of each word of its source, which has that many."""
        known = dict(enumerate(self.roles, self.word - self.words_before))
        return [known.get(at, Role.OUTSIDE) for at in range(words)]


@dataclass(frozen=True, kw_only=True)
class Scene:
    """One sentence of a source, with all that helps to tell who is meant in it."""

    language: str
    source: Text
    earlier: tuple[Earlier, ...]
    """The nearest comes last."""
    candidates: tuple[Candidate, ...]

    @cached_property
    def digest(self) -> bytes:
        earlier = [(own.text.digest, own.same_speaker) for own in self.earlier]
        return digest_of((self.language, self.source.digest, earlier, self.candidates))
