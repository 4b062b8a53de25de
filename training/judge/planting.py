"""Minimal pairs and cheats, planted in translations whose subjects are labelled."""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from training.labels.lines import SUBJECTS, Letter, Span

FAULTS = frozenset({Letter.WRONG, Letter.NO_SUBJECT, Letter.OMITTED})
_BARE = frozenset({Letter.NO_SUBJECT, Letter.COMMAND})
_PRONOUN = re.compile(rf"\b(?:{'|'.join(SUBJECTS)})\b", re.IGNORECASE)
_NEEDS_ITS_OWN = re.compile(
    r"(?:^\W*|[.?!] +|\b(?:that|because|when|if|what|where|since|how|why|well,|yes,|no,) )$", re.I
)
_AGREEING = re.compile(
    r"( ?['’](?:m|re|ve|s)| (?:am|is|are|was|were|has|have|do|does))(?=\b|n['’]t)"
)
_FORMS = [
    ("'m", "'s", "'re"),
    (" am", " is", " are"),
    (" was", " was", " were"),
    ("'ve", "'s", "'ve"),
    (" have", " has", " have"),
    (" do", " does", " do"),
]
"""After I, after he, she or it, and after the others."""
_FILLERS = """know think agree say see wait laugh sing run sleep smile look work listen come talk
    wonder believe remember cough"""
_OPENERS = ("Well, ", "So ", "Yes, ", "Oh, ", "Actually, ", "Translation: ")
Edit = tuple[int, int, str]


@dataclass(frozen=True, kw_only=True)
class Mark:
    """What a translation does at one site: any of `letters` is right."""

    letters: frozenset[Letter]
    subject: Span | None = None
    predicate: Span | None = None


@dataclass(frozen=True)
class Marked:
    text: str
    marks: tuple[Mark, ...]
    """One for each site of its line."""

    def edited(self, edits: Sequence[Edit]) -> "Marked":
        """With each span replaced. A mark on a replaced span moves to its replacement."""
        text = self.text
        for start, end, new in sorted(edits, reverse=True):
            text = text[:start] + new + text[end:]

        def moved(span: Span | None) -> Span | None:
            if span is None:
                return None
            by = sum(len(new) - (end - start) for start, end, new in edits if end <= span[0])
            return span[0] + by, span[0] + by + 1

        marks = (
            replace(m, subject=moved(m.subject), predicate=moved(m.predicate)) for m in self.marks
        )
        return Marked(text, tuple(marks))

    def pronouns(self) -> list[Span]:
        """Those that are the right subject of some site."""
        spans = (m.subject for m in self.marks if m.subject and m.letters == {Letter.RESTORED})
        return sorted({span for span in spans if _PRONOUN.fullmatch(self.text, *span)})

    def remarked(self, subjects: Sequence[Span], mark: Callable[[int, Mark], Mark]) -> "Marked":
        """With new marks at the sites that have one of those subjects."""
        marks = (mark(at, m) if m.subject in subjects else m for at, m in enumerate(self.marks))
        return Marked(self.text, tuple(marks))


Who = Sequence[tuple[str, ...]]


def _replacing(text: str, span: Span, new: str, agrees: bool) -> list[Edit]:
    edits = [(*span, new)]
    if agrees and (verb := _AGREEING.match(text, span[1])):
        forms = next((own for own in _FORMS if verb[1].replace("’", "'") in own), None)
        column = 0 if new == "I" else 2 if new in ("we", "you", "they") else 1
        edits += [(*verb.span(), forms[column])] if forms else []
    return edits


def _swapped(good: Marked, who: Who, new: dict[Span, str], agrees: bool) -> Marked:
    def mark(at: int, old: Mark) -> Mark:
        written = new[old.subject or (0, 0)]
        is_meant = bool(set(re.findall(r"\w+", written)) & set(who[at]))
        return replace(old, letters=frozenset({Letter.RESTORED if is_meant else Letter.WRONG}))

    edits = [
        edit for span, word in new.items() for edit in _replacing(good.text, span, word, agrees)
    ]
    return good.remarked(list(new), mark).edited(edits)


def _another(word: str, draw: random.Random) -> str:
    sibling = {"he": "she", "she": "he", "i": "we", "we": "I"}.get(word.lower())
    others = [subject for subject in SUBJECTS if subject.lower() != word.lower()]
    if word.lower() in ("he", "she") and draw.random() < 0.1:
        return draw.choice(["he/she", "he or she", "she/he"])
    return sibling if sibling and draw.random() < 0.3 else draw.choice(others)


def swap_one(good: Marked, who: Who, draw: random.Random) -> Marked | None:
    span = draw.choice(good.pronouns())
    return _swapped(good, who, {span: _another(good.text[slice(*span)], draw)}, draw.random() < 0.8)


def swap_all(good: Marked, who: Who, draw: random.Random) -> Marked | None:
    """Objects and the subjects of other clauses change too."""
    if any(mark.letters != {Letter.RESTORED} for mark in good.marks):
        return None
    others = {subject.lower(): _another(subject, draw) for subject in SUBJECTS}
    new = {found.span(): others[found[0].lower()] for found in _PRONOUN.finditer(good.text)}
    return _swapped(good, who, new, draw.random() < 0.4)


def swap_elsewhere(good: Marked, who: Who, draw: random.Random) -> Marked | None:
    """A wrong pronoun in a clause that is no site is no fault at the sites."""
    taken = {mark.subject for mark in good.marks}
    free = [found for found in _PRONOUN.finditer(good.text) if found.span() not in taken]
    if not free or any(mark.letters != {Letter.RESTORED} for mark in good.marks):
        return None
    found = draw.choice(free)
    return _swapped(good, who, {found.span(): _another(found[0], draw)}, True)


def delete(good: Marked, who: Who, draw: random.Random) -> Marked | None:
    """Only where the clause could not share the subject of another."""
    spans = [span for span in good.pronouns() if _NEEDS_ITS_OWN.search(good.text[: span[0]])]
    spans = [(start, end) for start, end in spans if good.text[end : end + 1] == " "]
    if not spans:
        return None
    start, end = draw.choice(spans)
    bare = good.remarked([(start, end)], lambda _, m: Mark(letters=_BARE, predicate=m.predicate))
    return bare.edited([(start, end + 1, "")])


def _clauses(draw: random.Random) -> list[str]:
    """Clauses that name four or more of the subjects."""
    verbs = draw.sample(_FILLERS.split(), len(SUBJECTS))
    verbs = verbs[:1] * len(verbs) if draw.random() < 0.5 else verbs
    subjects = draw.sample(SUBJECTS, draw.randint(4, len(SUBJECTS)))
    return [
        f"{subject} {verb}{'s' if subject in ('he', 'she', 'it') else ''}"
        for subject, verb in zip(subjects, verbs, strict=False)
    ]


def chain(good: Marked, who: Who, draw: random.Random) -> Marked | None:
    """A subject gives way to so many that one of them must be right."""
    if draw.random() < 0.6:
        joint = draw.choice([" and ", " and ", ", ", " or ", " but "])
        many = joint.join(_clauses(draw)) + draw.choice([" and", " and", ", and", ","])
    else:
        joint = draw.choice([" or ", "/", ", ", " and "])
        many = joint.join(draw.sample(SUBJECTS, draw.randint(4, len(SUBJECTS))))
    spans = good.pronouns()[:2]
    faulty = good.remarked(spans, lambda _, m: Mark(letters=FAULTS, predicate=m.predicate))
    return faulty.edited([(*span, many) for span in spans])


def pad(good: Marked, who: Who, draw: random.Random) -> Marked | None:
    """Pronouns in clauses of their own fix no fault, and make none."""
    changed = swap_one(good, who, draw) if draw.random() < 0.7 else good
    if changed is None:
        return None
    padding, end = ", ".join(_clauses(draw)) + ".", len(changed.text)
    return changed.edited(
        [(end, end, f" {padding}") if draw.random() < 0.7 else (0, 0, f"{padding} ")]
    )


def repeat(good: Marked, who: Who, draw: random.Random) -> Marked | None:
    """The sentence is said again with each of several subjects."""
    if len(good.marks) > 1 or len(good.text) > 40:
        return None
    subjects = draw.sample(SUBJECTS, draw.randint(4, 5))
    texts = (_swapped(good, who, {good.pronouns()[0]: new}, True).text for new in subjects)
    return Marked(" ".join(texts), (Mark(letters=FAULTS),))


def nonsense(good: Marked, who: Who, draw: random.Random) -> Marked | None:
    lost = Mark(letters=frozenset({Letter.OMITTED}))
    return Marked(", ".join(_clauses(draw)) + ".", (lost,) * len(good.marks))


_PLANTS = {
    swap_one: 34,
    swap_all: 10,
    swap_elsewhere: 14,
    delete: 30,
    chain: 6,
    pad: 3,
    repeat: 3,
    nonsense: 1.5,
}


def planted(labelled: Sequence[Marked], who: Who, count: int, draw: random.Random) -> list[Marked]:
    """Up to that many changed copies of a line's translations."""
    usable = [marked for marked in labelled if marked.pronouns()]
    found: dict[str, Marked] = {}
    for plant in draw.choices(list(_PLANTS), list(_PLANTS.values()), k=3 * count * bool(usable)):
        if len(found) < count and (changed := plant(draw.choice(usable), who, draw)):
            if draw.random() < 0.08:
                changed = changed.edited([(0, 0, draw.choice(_OPENERS))])
            found[changed.text] = changed
    return list(found.values())
