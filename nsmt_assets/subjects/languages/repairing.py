"""The kind of each clause's subject, for languages whose verbs we can read.

The parser's tree is believed only where morphology, agreement and word order do not object.
"""

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.languages.boundaries import ClauseCutter
from nsmt_assets.subjects.languages.generic import is_tagged_finite
from nsmt_assets.subjects.languages.verbs import STOPS


class RepairingRules(ClauseCutter):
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
        if (
            clause.opener
            and clause.type == "complement"
            and earlier
            and earlier[-1].type == "complement"
        ):
            # "That he comes and that speaks": the conjunction is repeated, the subject is not.
            is_joined = self.openers.get(clause.sentence.lower_beside(clause.opener, -1)) in (
                "and",
                "or",
            )
            return earlier[-1] if is_joined and self._can_share(clause, earlier[-1]) else None
        if clause.type != "coordinate" and (clause.opener or not (first or is_listed)):
            return None
        agreeing = []
        for other in reversed(earlier):
            stretch = clause.sentence.words[other.verb.index : clause.verb.index]
            if any(word.text in STOPS for word in stretch):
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
