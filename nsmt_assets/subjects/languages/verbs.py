"""Finding the finite verbs, by their form where the tagger is wrong."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import ClassVar

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.languages.generic import Rules, is_tagged_finite, tagged_readings
from nsmt_assets.subjects.languages.morphology import Agreement, Conjugation, Reading, lexicon

STOPS = frozenset(".!?;:·…")
COORDINATING = ("and", "but", "or")


class VerbFinder(Rules):
    language: str
    conjugation: Conjugation
    openers: ClassVar[Mapping[str, str]]
    """Words that open a clause, and what each means in English."""
    pronouns: ClassVar[Mapping[str, Agreement]]
    """Subject pronouns, and the agreement that each takes."""
    clitics: frozenset[str] = frozenset()
    """Words that cling to the front of a verb and are never its subject."""
    negations: frozenset[str] = frozenset()
    articles: frozenset[str] = frozenset()
    titles: frozenset[str] = frozenset()
    """Words that begin a vocative."""
    never_verbs: frozenset[str] = frozenset()

    def is_common_word(self, word: str) -> bool:
        is_name = lexicon(self.language).get(word.capitalize()) == word.capitalize()
        return bool(self._readings(word)) and self._is_only_verb(word) and not is_name

    def _readings(self, form: str) -> frozenset[Reading]:
        return frozenset() if form in self.never_verbs else self.conjugation.readings(form)

    def _is_only_verb(self, form: str) -> bool:
        """Whether the lexicon files the form under a verb, and not under a noun or adjective."""
        listed = lexicon(self.language).get(form)
        return form in self.conjugation.irregular or any(
            reading.lemma == listed for reading in self._readings(form)
        )

    def _cannot_be_finite(self, word: Word, sentence: Sentence) -> bool:
        """Whether its neighbours rule the word out, as an article before it does."""
        raise NotImplementedError

    def _is_finite(self, word: Word, sentence: Sentence) -> bool:
        if word.lower in self.never_verbs or self._cannot_be_finite(word, sentence):
            return False
        if is_tagged_finite(word):
            return bool(self._readings(word.lower)) or not self._is_known(word)
        is_name = word.index > 0 and word.text[0].isupper()
        return (
            not is_name
            and bool(self._readings(word.lower))
            and self._overrules_tagger(word, sentence)
        )

    def _is_known(self, word: Word) -> bool:
        """Whether the word, which has no finite reading, is known to be something else."""
        return word.text[0].isupper() or word.lower in lexicon(self.language)

    def _overrules_tagger(self, word: Word, sentence: Sentence) -> bool:
        return self._is_only_verb(word.lower)

    def _finite_verbs(self, sentence: Sentence) -> list[Word]:
        verbs = [word for word in sentence.words if self._is_finite(word, sentence)]
        for first in self._openings(sentence):
            if first not in verbs and self._opens_with_verb(first, sentence, verbs):
                verbs.append(first)
        verbs.sort(key=lambda word: word.index)
        doubles = {self._false_one_of(*pair, sentence) for pair in pairwise(verbs)}
        return [verb for verb in verbs if verb not in doubles]

    def _false_one_of(self, first: Word, second: Word, sentence: Sentence) -> Word | None:
        """A clause has one finite verb: "Marco scrive" opens with a name, not with "I mark"."""
        if not all(map(self._clings, sentence.words[first.index + 1 : second.index])):
            return None
        irregular = self.conjugation.irregular
        is_helper = first.lower in irregular or first.pos == "AUX"
        follows_copula = is_helper and not self._is_only_verb(second.lower)
        if second.lower not in irregular and (follows_copula or not is_tagged_finite(second)):
            return second
        opens = all(word.is_punctuation for word in sentence.words[: first.index])
        is_third = any(r[:2] == (3, "Sing") for r in self._readings_in_context(second, sentence))
        if (
            opens
            and is_third
            and sentence.text[first.start].isupper()
            and first.lower not in self.conjugation.irregular
        ):
            first.pos, first.features = "PROPN", {}
            return first
        return None

    def _openings(self, sentence: Sentence) -> Iterator[Word]:
        """The first word of each sentence or clause that is no clitic, negation or adverb."""
        waiting = True
        for word in sentence.words:
            if word.text in STOPS or word.lower in self.openers:
                waiting = True
            elif waiting and not word.is_punctuation and not self._clings(word):
                if self._readings(word.lower):
                    yield word
                waiting = word.pos == "ADV" or word.lower in self.pronouns

    def _opens_with_verb(self, word: Word, sentence: Sentence, verbs: list[Word]) -> bool:
        """A word that could be a noun is the verb if its clause has no other."""
        if self._cannot_be_finite(word, sentence) or (word.index and word.text[0].isupper()):
            return False
        previous = sentence.beside(word, -1)
        if previous and not previous.is_punctuation and not self._clings(previous):
            is_cued = previous.lower in self.pronouns or previous.pos == "ADV"
            opens = self._link(previous) in ("that", "when", "if", "because") or (
                self._link(previous) in COORDINATING
                and sentence.lower_beside(word, 1) in self.articles
            )
            if (
                not is_cued
                and previous.index > 1
                and not (opens and sentence.beside(word, 1) and word.role != "nsubj")
            ):
                return False
        rest = sentence.words[word.index + 1 :]
        for other in rest:
            if other in verbs:
                return False
            if other.text in STOPS or self._link(other) not in (None, "and", "or"):
                break
        return bool(rest) and sentence.words[-1].is_punctuation and rest[0].text != ","

    def _clings(self, word: Word) -> bool:
        return word.lower in self.clitics or word.lower in self.negations

    def _link(self, word: Word) -> str | None:
        return self.openers.get(word.lower)

    def _readings_in_context(self, word: Word, sentence: Sentence) -> frozenset[Reading]:
        return self._readings(word.lower) or tagged_readings(word)
