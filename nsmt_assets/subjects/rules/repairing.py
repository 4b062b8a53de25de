"""The detector for languages whose verbs we can read: it checks the parser's tree against
morphology, agreement and word order, and believes it only where they do not object."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import ClassVar

from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.morphology import Agreement, Conjugation, Reading, lexicon
from nsmt_assets.subjects.rules.generic import Rules, is_tagged_finite, tagged_readings
from nsmt_assets.subjects.sentence import Sentence, Word

_STOPS = frozenset(".!?;:·…")
_COORDINATING = ("and", "but", "or")
_COMPLEMENTS = ("that", "what", "to")


class RepairingRules(Rules):
    language: str
    conjugation: Conjugation
    openers: ClassVar[Mapping[str, str]]
    """Words that open a clause, and what each means in English."""
    pronouns: ClassVar[Mapping[str, Agreement]]
    """Subject pronouns, and the agreement that each takes."""
    clitics: frozenset[str] = frozenset()
    """Words that cling to the front of a verb and are never its subject."""
    negations: frozenset[str] = frozenset()
    titles: frozenset[str] = frozenset()
    """Words that begin a vocative."""
    never_verbs: frozenset[str] = frozenset()

    def is_common_word(self, word: str) -> bool:
        return bool(self._readings(word)) and self._is_only_verb(word)

    def clauses(self, sentence: Sentence) -> list[Clause]:
        found = super().clauses(sentence)
        for clause in found:
            if len(clause.persons) > 1 and len(clause.numbers) == 1:
                clause.likely_person = self._likely_person(clause, found)
        return found

    def _likely_person(self, clause: Clause, found: list[Clause]) -> int | None:
        """The one person that the sentence speaks of, if it speaks of just one."""
        persons = {min(other.persons) for other in found if len(other.persons) == 1}
        for word in clause.sentence.words:
            if word.pos == "PROPN":
                persons.add(3)
            elif word.features.get("Poss") == "Yes" or word.lower in ("me", "mi"):
                persons.add(int(word.features.get("Person", "0")[0]))
        persons &= clause.persons
        return min(persons) if len(persons) == 1 else None

    # Finding the finite verbs

    def _readings(self, form: str) -> frozenset[Reading]:
        return frozenset() if form in self.never_verbs else self.conjugation.readings(form)

    def _is_only_verb(self, form: str) -> bool:
        """Whether the lexicon files the form under a verb, and not under a noun or adjective."""
        listed = lexicon(self.language).get(form)
        return form in self.conjugation.irregular or any(
            reading.lemma == listed for reading in self._readings(form)
        )

    def _cannot_be_finite(self, word: Word, sentence: Sentence) -> bool:
        """Whether its neighbours rule the word out, as an article or an auxiliary before it does."""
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
        return sorted(verbs, key=lambda word: word.index)

    def _openings(self, sentence: Sentence) -> Iterator[Word]:
        """The first word of each sentence or clause that is no clitic, negation or adverb."""
        waiting = True
        for word in sentence.words:
            if word.text in _STOPS or (word.lower in self.openers and self._link(word) != "and"):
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
            opens = self._link(previous) in ("that", "when", "if", "because")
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
            if other.text in _STOPS or self._link(other) not in (None, "and", "or"):
                break
        return bool(rest) and sentence.words[-1].is_punctuation and rest[0].text != ","

    def _clings(self, word: Word) -> bool:
        return word.lower in self.clitics or word.lower in self.negations

    def _link(self, word: Word) -> str | None:
        return self.openers.get(word.lower)

    def _readings_in_context(self, word: Word, sentence: Sentence) -> frozenset[Reading]:
        return self._readings(word.lower) or tagged_readings(word)

    # Cutting the sentence into clauses

    def _find(self, sentence: Sentence) -> list[Clause]:
        if sentence.gold:
            clauses = super()._find(sentence)
        else:
            verbs = self._finite_verbs(sentence)
            clauses = [
                Clause(
                    sentence,
                    verb,
                    self._readings_in_context(verb, sentence),
                    self._predicate(verb, verbs),
                )
                for verb in verbs
            ]
        edges = [-1, *(clause.verb.index for clause in clauses)]
        for clause, (previous, own) in zip(clauses, pairwise(edges), strict=True):
            self._open(clause, sentence.words[previous + 1 : own], previous < 0)
        for clause, following in zip(clauses, [*clauses[1:], None], strict=False):
            end = len(sentence.words)
            if following:
                end = (following.opener or following.verb).index
            after = sentence.words[clause.verb.index + 1 : end]
            stop = next((n for n, word in enumerate(after) if word.text in _STOPS), len(after))
            clause.after = after[:stop]
        return clauses

    @staticmethod
    def _predicate(verb: Word, verbs: list[Word]) -> Word:
        head = verb.head
        if not head or verb.role not in ("aux", "cop") or head in verbs:
            return verb
        low, high = sorted((verb.index, head.index))
        return verb if any(low < other.index < high for other in verbs) else head

    def _open(self, clause: Clause, stretch: list[Word], is_first: bool) -> None:
        """Find the clause's opener among the words since the previous verb."""
        start = max((n + 1 for n, word in enumerate(stretch) if word.text in _STOPS), default=0)
        stretch, is_first = stretch[start:], is_first or start > 0
        openers = [w for w in stretch if self._opens(w, clause, stretch, is_first)]
        subordinating = [word for word in openers if self._link(word) not in _COORDINATING]
        clause.opener = next(reversed(subordinating or openers), None)
        clause.before = [w for w in stretch if not clause.opener or w.index > clause.opener.index]
        clause.negated = clause.negated or any(
            word.lower in self.negations for word in [*clause.before[-3:], clause.verb]
        )
        clause.link = self._link(clause.opener) if clause.opener else None
        if clause.opener and self._is_relative(clause.opener, clause):
            clause.type, clause.link = "relative", "which"
        elif clause.link in _COORDINATING:
            clause.type = "main" if is_first else "coordinate"
        elif (
            clause.link is None
            or (is_first and clause.link == "what")
            or (
                is_first
                and clause.sentence.asks(clause.verb, self.question_marks)
                and clause.link != "if"
            )
        ):
            clause.type = "main"
        else:
            clause.type = "complement" if clause.link in _COMPLEMENTS else "adverbial"

    def _opens(self, word: Word, clause: Clause, stretch: list[Word], is_first: bool) -> bool:
        link = self._link(word)
        if link is None:
            return False
        between = [other for other in stretch if other.index > word.index]
        if not any(other.is_nominal and not self._clings(other) for other in between):
            return True
        if link in _COORDINATING:
            # "And" opens the clause only if it does not join two of its words.
            follows_comma = clause.sentence.lower_beside(word, -1) in ("", ",")
            return (
                link == "but" or follows_comma or (not is_first and word.head is clause.predicate)
            )
        return word.role != "case" and (link != "as" or word.head is clause.predicate)

    def _is_relative(self, opener: Word, clause: Clause) -> bool:
        return clause.link == "which"

    # Deciding the kind of subject

    def _decide(self, clause: Clause, earlier: list[Clause], later: list[Clause]) -> None:
        if clause.sentence.gold:
            super()._decide(clause, earlier, later)
            if clause.kind == "null" and self._is_controlled(clause, earlier):
                clause.kind = "shared"
            return
        self._settle_mood(clause)
        if len(clause.agreements) > 1:
            self._settle_agreement(clause, earlier)
        clause.unbound = clause.readings
        if self._never_has_subject(clause):
            clause.kind = "impersonal"
        elif subject := self._pronoun_subject(clause) or self._noun_subject(clause, earlier, later):
            clause.kind, clause.subject = "overt", subject
            person = self.pronouns.get(subject.lower, (3, ""))[0]
            clause.narrow({(person, "Sing"), (person, "Plur")})
        elif self._is_imperative(clause, earlier):
            clause.kind = "imperative"
        elif self._is_controlled(clause, earlier):
            clause.kind, clause.helper = "shared", True
        elif partner := self._partner(clause, earlier, later):
            clause.kind, clause.subject = "shared", partner.subject
            if len(clause.persons) > 1:
                clause.could_be.add("null")
            clause.narrow(partner.agreements)
        elif self._is_impersonal(clause):
            clause.kind = "impersonal"
        elif 3 in clause.persons:
            clause.could_be.add("impersonal")

    def _settle_mood(self, clause: Clause) -> None:
        """Drop the readings whose mood cannot stand in this clause."""

    def _settle_agreement(self, clause: Clause, earlier: list[Clause]) -> None:
        """Decide between "sono" as "I am" and "they are" by the predicate's number."""
        following = next(
            (w for w in clause.after if w.pos != "ADV" and w.lower not in self.negations), None
        )
        if len(clause.numbers) > 1 and following and following.pos != "ADP":
            number = self._number(following)
            clause.narrow({found for found in clause.agreements if found[1] == number})

    def _number(self, word: Word) -> str | None:
        return word.features.get("Number")

    def _never_has_subject(self, clause: Clause) -> bool:
        return False

    def _is_controlled(self, clause: Clause, earlier: list[Clause]) -> bool:
        return False

    def _is_imperative(self, clause: Clause, earlier: list[Clause]) -> bool:
        return {reading.mood for reading in clause.readings} == {"imperative"}

    def _pronoun_subject(self, clause: Clause) -> Word | None:
        sentence = clause.sentence
        nearby = [
            *reversed(clause.before),
            *clause.predicate.dependents("nsubj"),
            *clause.after[:3],
        ]
        for word in nearby:
            if self.pronouns.get(word.lower) in clause.agreements and self._is_free(word, clause):
                if word in clause.after and sentence.lower_beside(word, -1) == ",":
                    continue
                return word
            joined = "and" in (self.openers.get(sentence.lower_beside(word, n)) for n in (-1, 1))
            person = self.pronouns.get(word.lower, (0, ""))[0]
            if (
                joined
                and person in (1, 2)
                and (person, "Plur") in clause.agreements
                and word in clause.before
            ):
                return word
        return None

    def _is_free(self, word: Word, clause: Clause) -> bool:
        """Whether no preposition governs the word."""
        previous = clause.sentence.beside(word, -1)
        return not (previous and previous.pos == "ADP")

    def _noun_subject(
        self, clause: Clause, earlier: list[Clause], later: list[Clause]
    ) -> Word | None:
        """A subject other than a personal pronoun, which only a third-person verb has."""
        raise NotImplementedError

    def _parsed_subjects(self, clause: Clause) -> list[Word]:
        heads = dict.fromkeys([clause.predicate, clause.verb])
        return [word for head in heads for word in head.dependents("nsubj")]

    def _is_vocative(self, word: Word, clause: Clause) -> bool:
        """Whether the word stands in an address: "Signor Presidente," or "Tom,"."""
        sentence, phrase = clause.sentence, [word]
        while (other := sentence.beside(phrase[0], -1)) and not other.is_punctuation:
            phrase.insert(0, other)
        while (other := sentence.beside(phrase[-1], 1)) and not other.is_punctuation:
            phrase.append(other)
        if len(phrase) > 6 or clause.verb in phrase or any(map(is_tagged_finite, phrase)):
            return False
        only_nouns = all(other.pos in ("NOUN", "PROPN") for other in phrase)
        between = sentence.words[word.index : clause.verb.index]
        one_comma = [other.text for other in between if other.text in ",()"] == [","]
        is_address = len(phrase) == 1 or phrase[0].pos == "NOUN" or clause.question
        return phrase[0].lower in self.titles or (only_nouns and one_comma and is_address)

    def _left_of(self, clause: Clause, earlier: list[Clause]) -> list[Word]:
        """Where a subject may stand before the verb: also before clauses set into this one."""
        own = clause.before
        if clause.opener or not earlier or (own and own[0].index > earlier[-1].verb.index + 1):
            return own
        # Up to the first comma, the words still belong to the previous verb.
        own = own[next((n for n, word in enumerate(own) if word.text == ","), len(own)) :]
        for index in reversed(range(len(earlier))):
            inset = earlier[index]
            if not inset.opener or inset.type == "main":
                break
            start = earlier[index - 1].verb.index + 1 if index else 0
            outer = clause.sentence.words[start : inset.opener.index]
            begins = [n + 1 for n, word in enumerate(outer) if self._begins_anew(word)]
            if begins or not index:
                return outer[max(begins, default=0) :] + own
        return own

    def _begins_anew(self, word: Word) -> bool:
        conjunction = word.pos != "PRON" and self._link(word) in ("that", "because", "if", "but")
        return conjunction or word.text in _STOPS

    def _partner(self, clause: Clause, earlier: list[Clause], later: list[Clause]) -> Clause | None:
        """The clause whose overt subject this one shares by coordination."""
        first = clause.predicate.head if clause.predicate.role == "conj" else None
        is_listed = (
            len(clause.before) <= 3
            and clause.sentence.lower_beside(
                next((w for w in clause.before if self._clings(w)), clause.verb), -1
            )
            == ","
            and bool(later)
            and later[0].type == "coordinate"
            and bool(earlier)
            and earlier[-1].type != "relative"
        )
        if clause.type != "coordinate" and (clause.opener or not (first or is_listed)):
            return None
        agreeing = []
        for other in reversed(earlier):
            stretch = clause.sentence.words[other.verb.index : clause.verb.index]
            if any(word.text in _STOPS for word in stretch):
                break
            if other.agreements & clause.agreements:
                agreeing.append(other)
            if other.type == "main":
                break
        ranked = [c for c in agreeing if c.predicate is first]
        ranked += [c for c in agreeing if c.type != "relative"]
        partner = next(iter(ranked + agreeing), None)
        if partner and partner.subject and partner.subject.pos not in ("VERB", "AUX"):
            return partner
        return None
