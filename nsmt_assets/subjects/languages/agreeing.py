"""Languages whose verbs agree with their subjects: a form's readings, and a clause's outline."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import ClassVar

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.clause import Clause, SubjectKind
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.morphology import Agreement, Conjugation, Reading, lexicon

_STOPS = frozenset(".!?;:·…")
_COORDINATING = ("and", "but", "or")
_COMPLEMENTS = ("that", "what", "to")


class AgreeingRules(Rules):
    reads_endings = True
    language: str
    conjugation: Conjugation
    openers: ClassVar[Mapping[str, str]]
    """Words that open a clause, and what each means in English."""
    pronouns: ClassVar[Mapping[str, Agreement]]
    """Subject pronouns, and the agreement that each takes."""
    never_verbs: frozenset[str] = frozenset()
    """Common words that an ending would take for verbs."""

    def readings(self, form: str) -> frozenset[Reading]:
        return frozenset() if form in self.never_verbs else self.conjugation.readings(form)

    def is_only_verb(self, form: str) -> bool:
        """Whether the lexicon files the form under a verb, and not under a noun or adjective."""
        listed = lexicon(self.language).get(form)
        return form in self.conjugation.irregular or any(
            reading.lemma == listed for reading in self.readings(form)
        )

    def is_common_word(self, word: str) -> bool:
        is_name = lexicon(self.language).get(word.capitalize()) == word.capitalize()
        return bool(self.readings(word)) and self.is_only_verb(word) and not is_name

    def verb_near(self, word: Word, sentence: Sentence) -> Word:
        """In "te la mando", the verb follows its clitics."""
        verb = next((w for w in sentence.words[word.index :] if not self.clings_to_verb(w)), word)
        return verb if self.readings(verb.lower) else word

    def is_surely_verb(self, word: Word) -> bool:
        persons = {reading.person for reading in self.readings(word.lower)}
        is_personal = bool(persons) and 3 not in persons
        return is_personal and word.pos == "VERB" and self.is_only_verb(word.lower)

    def stated_pronoun(self, clause: Clause) -> Word | None:
        """Only "I" and the singular "you" have forms that are never an object."""
        before = next((w for w in reversed(clause.before) if not self.clings_to_verb(w)), None)
        after, further = (clause.sentence.beside(clause.verb, step) for step in (1, 2))
        # In "creo yo puedo", the pronoun is the next verb's.
        leads_on = further and self.readings(self.verb_near(further, clause.sentence).lower)
        for word in filter(None, (before, None if leads_on else after)):
            agreement = self.pronouns.get(word.lower)
            if agreement in clause.agreements & {(1, "Sing"), (2, "Sing")}:
                return word
        return None

    def may_be_speaker(self, word: Word) -> bool:
        """A Finnish pronoun has many forms, which the parser's features cover."""
        is_listed = self.pronouns.get(word.lower, (3,))[0] == 1 or word.lower.endswith("'io")
        is_tagged = word.pos == "PRON" and word.features.get("Person") == "1"
        return is_listed or (is_tagged and not self.clings_to_verb(word))

    def outline(self, sentence: Sentence, verbs: Sequence[Word]) -> list[Clause]:
        clauses, start = super().outline(sentence, verbs), 0
        for clause in clauses:
            self._open(clause, sentence.words[start : clause.verb.index], start == 0)
            start = clause.verb.index + 1
        ends = [(clause.opener or clause.verb).index for clause in clauses[1:]]
        for clause, end in zip(clauses, [*ends, None], strict=False):
            following = sentence.words[clause.verb.index + 1 : end]
            clause.after = list(takewhile(lambda word: word.text not in _STOPS, following))
            if not sentence.gold:
                self._rule_out_readings(clause)
        return clauses

    def reweigh(self, clause: Clause, previous: Clause | None) -> None:
        """A third person that "and" joins to one with a subject mostly shares it."""
        has_subject = previous and previous.kind in (SubjectKind.OVERT, SubjectKind.SHARED)
        agrees = previous and clause.persons == {3} and clause.agreements & previous.agreements
        if has_subject and agrees and clause.link == "and" and clause.type == "coordinate":
            clause.shift(SubjectKind.NULL, SubjectKind.SHARED, 0.6)

    def _rule_out_readings(self, clause: Clause) -> None:
        """Decide between "sono" as "I am" and "they are" by the predicate's number."""
        following = next(
            (w for w in clause.after if w.pos != "ADV" and w.lower not in self.negations), None
        )
        if len(clause.numbers) > 1 and following and following.pos != "ADP":
            number = self._number(following)
            clause.narrow({found for found in clause.agreements if found[1] == number})

    def _number(self, word: Word) -> str | None:
        return word.features.get("Number")

    def _link(self, word: Word) -> str | None:
        return self.openers.get(word.lower)

    def _open(self, clause: Clause, stretch: list[Word], is_first: bool) -> None:
        """Find the clause's opener among the words since the previous verb."""
        start = max((n + 1 for n, word in enumerate(stretch) if word.text in _STOPS), default=0)
        stretch, is_first = stretch[start:], is_first or start > 0
        openers = [w for w in stretch[-60:] if self._opens(w, clause, is_first)]
        subordinating = [word for word in openers if self._link(word) not in _COORDINATING]
        clause.opener = next(reversed(subordinating or openers), None)
        clause.before = [w for w in stretch if not clause.opener or w.index > clause.opener.index]
        clause.negated = any(w.lower in self.negations for w in [*clause.before[-3:], clause.verb])
        clause.link = self._link(clause.opener) if clause.opener else None
        asks = clause.link == "what" or (clause.question and clause.link != "if")
        if clause.opener and self._is_relative(clause.opener, clause):
            clause.type, clause.link = "relative", "which"
        elif clause.link in _COORDINATING:
            clause.type = "main" if is_first else "coordinate"
        elif clause.link is None or (is_first and asks):
            clause.type = "main"
        else:
            clause.type = "complement" if clause.link in _COMPLEMENTS else "adverbial"

    def _opens(self, word: Word, clause: Clause, is_first: bool) -> bool:
        link = self._link(word)
        if link is None:
            return False
        between = clause.sentence.words[word.index + 1 : clause.verb.index]
        if not any(other.is_nominal and not self.clings_to_verb(other) for other in between):
            return True
        if link in _COORDINATING:
            # "And" opens the clause only if it does not join two of its words.
            follows_comma = clause.sentence.lower_beside(word, -1) in ("", ",")
            # After a verb, with no comma to part the clauses, the last "and" must do it.
            is_last = not any(self._link(other) or other.text == "," for other in between)
            leads = is_last and len(between) <= 4 and between[0].pos != "ADP"
            joins_clauses = not is_first and (leads or word.head is clause.predicate)
            return link == "but" or follows_comma or joins_clauses
        return word.role != "case" and (link != "as" or word.head is clause.predicate)

    def _is_relative(self, opener: Word, clause: Clause) -> bool:
        return clause.link == "which"
