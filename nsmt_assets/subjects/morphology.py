"""Reading person, number and mood off a verb's form.

Taggers guess these from context, and guess worst where the subject is dropped. Here an ending
counts when the lexicon (simplemma's) lists a sister form that only a verb can have: "ammiro" is
a first person because "ammirava" is a form of a verb in -are.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from nsmt_assets.hardware import loaded_once

Agreement = tuple[int, str]
NUMBERS = {"s": "Sing", "p": "Plur"}


class Reading(NamedTuple):
    person: int
    number: str
    mood: str
    lemma: str


@loaded_once
def lexicon(language: str) -> Mapping[str, str]:
    """Each known form's lemma."""
    from simplemma.strategies import StreamDictionaryFactory

    return StreamDictionaryFactory().get_dictionary(language)


def table(entries: str) -> dict[str, list[tuple[int, str, str]]]:
    """Read "o:1s a:3s,2s! i:1s?", where "!" marks an imperative and "?" a subjunctive."""
    moods = {"": "indicative", "!": "imperative", "?": "subjunctive"}
    return {
        form: [(int(code[0]), NUMBERS[code[1]], moods[code[2:]]) for code in codes.split(",")]
        for form, codes in (entry.split(":") for entry in entries.split())
    }


@dataclass(frozen=True)
class Paradigm:
    witnesses: str
    """Endings, one of which the stem must take in the lexicon."""
    lemma: str
    """A pattern for the end of the witness's lemma."""
    endings: str


class Conjugation:
    def __init__(
        self,
        language: str,
        paradigms: Iterable[Paradigm],
        irregular: Mapping[str, str],
        spellings: Callable[[str, str], Iterable[str]] = lambda stem, ending: [stem],
    ) -> None:
        self._language, self._spellings = language, spellings
        self._paradigms = [
            (p.witnesses.split(" "), re.compile(f"(?:{p.lemma})$"), table(p.endings))
            for p in paradigms
        ]
        self._known: dict[str, frozenset[Reading]] = {}
        for lemma, entries in irregular.items():
            for form, found in table(entries).items():
                readings = {Reading(*reading, lemma) for reading in found}
                self._known[form] = self._known.get(form, frozenset()) | readings
        self.irregular = frozenset(self._known)

    def readings(self, form: str) -> frozenset[Reading]:
        """Those of the longest ending that has a witness, preferring the form's listed verb."""
        if form not in self._known:
            splits = (self._split(form[:cut], form[cut:]) for cut in range(1, len(form) + 1))
            analyses = [found for found in splits if found] or [frozenset()]
            listed = lexicon(self._language).get(form)
            own = (found for found in analyses if any(r.lemma == listed for r in found))
            self._known[form] = next(own, analyses[0])
        return self._known[form]

    def _split(self, stem: str, ending: str) -> frozenset[Reading]:
        return frozenset(
            Reading(*reading, lemma)
            for witnesses, pattern, endings in self._paradigms
            if ending in endings
            for spelling in self._spellings(stem, ending)
            for witness in witnesses
            if pattern.search(lemma := lexicon(self._language).get(spelling + witness) or "")
            for reading in endings[ending]
        )
