"""What a starter sentence says, before any language says it."""

import random
from dataclasses import dataclass, replace

HE_FOR_EACH_SHE = 3.6
"""As in Europarl (the thesis's Table 6)."""

_OBJECTS = {
    "read": ["book", "letter", "report", "newspaper"],
    "write": ["book", "letter", "report"],
    "buy": ["book", "newspaper", "house", "car"],
    "sell": ["book", "house", "car"],
    "open": ["door", "window", "letter", "book"],
    "close": ["door", "window", "book"],
    "prepare": ["dinner", "lesson", "report"],
}
_COMPLEMENTS = {
    "objects": [(verb, thing) for verb, things in _OBJECTS.items() for thing in things],
    "places": [
        (verb, place) for verb in ("arrive", "return") for place in ("late", "early", "home")
    ],
    "adjectives": [("be", word) for word in ("tired", "ready", "ill", "busy", "happy", "sad")],
    "nouns": [("be", word) for word in ("teacher", "cook", "student")],
}
THIRD_SINGULAR = 2


@dataclass(frozen=True)
class Referent:
    slot: int
    """0 to 5, for 1sg to 3pl."""
    gender: str

    @property
    def is_plural(self) -> bool:
        return self.slot >= 3


@dataclass(frozen=True)
class Event:
    """One clause."""

    who: Referent
    subject: str
    """dropped, pronoun, name, group or shared."""
    verb: str
    kind: str | None
    """Which of the lexicon's tables the complement is in."""
    complement: str | None
    tense: str
    negated: bool
    timed: bool
    which: int
    """Picks the name or the group."""
    question: bool = False


@dataclass(frozen=True)
class Meaning:
    first: Event
    link: str | None = None
    second: Event | None = None
    """None after a link means "it is raining"."""

    @property
    def words(self) -> tuple[object, ...]:
        """Its content words, which no choice of subject or tense changes."""
        return self.link, *((e.verb, e.complement) for e in (self.first, self.second) if e)


def _referent(draw: random.Random, may_be_third_singular: bool = True) -> Referent:
    slot = draw.choices(range(6), [4, 2, 8 * may_be_third_singular, 3, 2, 2])[0]
    return Referent(slot, draw.choices(["he", "she"], [HE_FOR_EACH_SHE, 1])[0])


def _event(draw: random.Random, who: Referent, is_new: bool = True) -> Event:
    kind = draw.choices(list(_COMPLEMENTS), [10, 3, 5, 0 if who.is_plural else 2])[0]
    verb, complement = draw.choice(_COMPLEMENTS[kind])
    noun = {THIRD_SINGULAR: "name", 5: "group"}.get(who.slot, "dropped")
    subject = draw.choices(["dropped", "pronoun", noun], [7, 1.5, 2])[0] if is_new else "dropped"
    tense = draw.choice(["past", "present"] if kind == "nouns" else ["past", "present", "future"])
    # Finnish has no future, so only "tomorrow" tells it from the present.
    timed = tense == "future" or (kind != "nouns" and draw.random() < 0.3)
    who = replace(who, gender="he") if subject == "group" else who
    return Event(
        who, subject, verb, kind, complement, tense, draw.random() < 0.2, timed, draw.randrange(3)
    )


def draw_meaning(draw: random.Random) -> Meaning:
    first = _event(draw, _referent(draw))
    shape = draw.choices(
        ["simple", "question", "and", "because", "although", "that", "rain"],
        [30, 10, 20, 14, 6, 18, 2],
    )[0]
    if shape in ("simple", "question"):
        return Meaning(replace(first, question=shape == "question" and not first.negated))
    if shape == "rain":
        return Meaning(replace(first, tense="present", timed=False), "because")
    if shape == "that":
        first = replace(
            first,
            verb=draw.choice(["know", "say"]),
            kind=None,
            complement=None,
            tense="present",
            negated=False,
            timed=False,
        )
    if draw.random() < 0.5:
        second = _event(draw, first.who, is_new=False)
    else:
        # One third singular a sentence, so that a cue can only be about that person.
        who = _referent(draw, first.who.slot != THIRD_SINGULAR)
        second = (
            _event(draw, first.who, is_new=False)
            if who.slot == first.who.slot
            else _event(draw, who)
        )
    if shape != "that" and second.kind != "nouns":
        second = replace(second, tense=first.tense, timed=False)
    if (second.verb, second.complement) == (first.verb, first.complement):
        return draw_meaning(draw)
    if shape == "and" and second.who.slot == first.who.slot and first.subject != "dropped":
        second = replace(second, subject="shared")
    is_contrast = shape == "and" and (first.negated or second.negated)
    return Meaning(first, "but" if is_contrast else shape, second)
