"""Italian and Spanish subjects. Nouns have no case, so place and agreement tell them."""

from itertools import takewhile

from nsmt_assets.parsing.sentence import Word
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.languages.romance_gender import RomanceGender


def _is_definite(noun: Word) -> bool:
    return noun.pos != "NOUN" or bool(noun.dependents("det", "nummod"))


class RomanceRules(RomanceGender):
    def _agrees(self, noun: Word, clause: Clause) -> bool:
        number = self._number(noun) or "Sing"
        return number in clause.numbers or bool(noun.dependents("conj")) or not clause.readings

    def _is_free(self, word: Word, clause: Clause) -> bool:
        """Whether the word heads a phrase that no preposition governs."""
        sentence, first = clause.sentence, word
        while (previous := sentence.beside(first, -1)) and previous is not clause.verb:
            if previous.lower in self.prepositions or previous.pos == "ADP":
                return False
            if first.lower in self.articles or first.lower in self.pronouns:
                if previous.pos != "DET":
                    break
            elif (
                previous.pos not in ("DET", "ADJ", "NUM", "NOUN", "PROPN")
                and previous.text not in '"“«'
            ):
                break
            first = previous
        return True

    def _could_be_subject(self, word: Word, clause: Clause) -> bool:
        if self._clings(word) or word.is_punctuation or self._is_vocative(word, clause):
            return False
        if self.pronouns.get(word.lower, (3,))[0] != 3:
            return False
        is_plural = word.features.get("Number") == "Plur" and word.pos != "PROPN"
        return not (is_plural and clause.numbers == {"Sing"} and word.lower not in self.openers)

    def _bare_nouns(self, stretch: list[Word], clause: Clause) -> list[Word]:
        """The agreeing nouns of the stretch that nothing else accounts for."""
        found = []
        for word in stretch:
            is_noun = (
                word.is_nominal
                or word.lower in self.subject_words
                or (
                    word.pos in ("ADJ", "NUM", "X")
                    and clause.sentence.lower_beside(word, -1) in self.articles
                    and word.role not in ("amod", "nummod")
                )
            )
            is_time = word.lemma in self.times and not (
                clause.lemmas & {"ser", "essere"}
                and word in clause.before[-3:]
                and word.dependents("det")
                and len(self._chain(clause)) == 1
            )
            if not is_noun or word.lower in self.openers or is_time:
                continue
            if (
                word.role in ("flat", "compound", "appos", "conj", "fixed")
                and word.head in stretch
                and word.head.is_nominal
            ):
                continue
            if (
                word.head
                and word.head.features.get("VerbForm") in ("Inf", "Ger")
                and word.head.index < word.index < clause.verb.index
            ):
                continue
            if (
                self._agrees(word, clause)
                and self._could_be_subject(word, clause)
                and self._is_free(word, clause)
            ):
                found.append(word)
        return found

    def _noun_subject(
        self, clause: Clause, earlier: list[Clause], later: list[Clause]
    ) -> Word | None:
        if clause.readings and 3 not in clause.persons:
            return self._plural_person_subject(clause)
        opener, taken = clause.opener, {other.subject for other in earlier}
        parsed = [
            word
            for word in self._parsed_subjects(clause)
            if word not in taken
            and word.lower != self.that
            and self._could_be_subject(word, clause)
            if self._is_free(word, clause) or not word.dependents("case")
        ]
        early = [word for word in parsed if word.index < clause.verb.index and word is not opener]
        if early:
            return early[0]
        if opener and opener.lower in self.subject_words:
            return opener
        nouns = [
            w for w in self._bare_nouns(self._left_of(clause, earlier), clause) if w not in taken
        ]
        resumed = self._clitics_of(clause) & self.object_clitics
        subject = next((word for word in nouns if not resumed or word.pos == "PROPN"), None)
        subject = subject or self._name_before(clause)
        if not subject and opener and clause.type == "relative":
            subject = opener if self._relative_is_subject(opener, clause) else None
        subject = subject or self._late_subject(clause, parsed, later)
        subject = subject or self._far_subject(clause, earlier)
        if subject:
            # In "le gusta el café" the English subject is the source's object, and proves nothing.
            if not (
                self._main_lemmas(clause) & self.subject_last
                and self._clitics_of(clause) - self.negations
            ):
                clause.could_be.add("null")
        elif (
            nouns
            or clause.type == "relative"
            or len(late := self._bare_nouns(clause.after, clause)) > 1
        ):
            clause.could_be.add("overt")
        elif late:
            clause.could_be.add("inverted")
        return subject

    def _name_before(self, clause: Clause) -> Word | None:
        """A name that touches the verb, though the words before it seem to govern it."""
        left = [word for word in clause.before if not self._clings(word) or word.pos == "DET"]
        name = list(takewhile(lambda word: word.text[0].isupper(), reversed(left)))
        if not name or name[0].pos != "PROPN" or name[0].index + 3 < clause.verb.index:
            return None
        previous = clause.sentence.beside(name[-1], -1)
        return name[0] if previous is None or previous.pos == "NOUN" else None

    def _far_subject(self, clause: Clause, earlier: list[Clause]) -> Word | None:
        """A main verb's subject that asides or other clauses have parted from it."""
        if clause.type != "main" or clause.opener:
            return None
        sentence = clause.sentence
        left = sentence.words[: clause.verb.index]
        left = left[max((w.index + 1 for w in left if w.text in ".;:!?"), default=0) :]
        inner = [other for other in earlier if other.verb in left]
        if any(other.type == "main" for other in inner):
            return None
        if inner and inner[0].type == "relative":
            # "Lo que quiere son elecciones": the relative clause and its head are the subject.
            opening = left[: left.index(inner[0].opener or inner[0].verb)]
            if not any(word.text == "," for word in opening) and not any(
                w.pos == "ADP" for w in opening[:1]
            ):
                return inner[0].opener
        for word in left:
            opens = word is left[0] or sentence.lower_beside(word, -1) in (",", "ma", "pero")
            if opens and word.features.get("VerbForm") == "Inf" and clause.numbers == {"Sing"}:
                return word
        return None

    def _plural_person_subject(self, clause: Clause) -> Word | None:
        """The subject of "tutti sappiamo" or of "noi che siamo"."""
        for word in clause.before[-2:] if clause.numbers == {"Plur"} else []:
            if word.lower in self.quantifiers and self._is_free(word, clause):
                return word
        if clause.opener and clause.opener.lower == self.that and clause.type == "relative":
            before = (clause.sentence.lower_beside(clause.opener, n) for n in (-1, -2))
            if any(self.pronouns.get(word) in clause.agreements for word in before):
                return clause.opener
        return None

    def _has_object(self, clause: Clause) -> bool:
        chain = self._chain(clause)
        return bool(self._clitics_of(clause) & self.object_clitics) or any(
            child is not clause.opener
            for verb in chain
            for child in verb.dependents("obj", "ccomp")
        )

    def _relative_is_subject(self, pronoun: Word, clause: Clause) -> bool:
        before = clause.sentence.words[max(pronoun.index - 12, 0) : pronoun.index]
        if not before:
            # With no antecedent it asks: "quali sono le conseguenze", "quale ha scelto".
            return bool(self._main_lemmas(clause) & self.copulas)
        near = [word.lower for word in before[-2:]]
        if pronoun.lower == "cui" or near[-1] in self.prepositions:
            return False
        if (near[-1] in self.articles and near[0] in self.prepositions) and (
            near[-1] != "lo" or near[0] == "por"
        ):
            return False
        numbers = {
            w.features.get("Number", "Sing") for w in before if w.is_nominal or w.pos == "DET"
        }
        is_list = any(self._link(word) == "and" for word in before) or len(before) == 12
        if numbers and not numbers & clause.numbers and not is_list:
            return False
        if self._has_object(clause) or self._lacks_object(clause):
            return True
        # A perfect with "have" is transitive; with nothing after it, the pronoun is its object.
        chain = self._chain(clause)
        is_perfect = "avere" in clause.lemmas and len(chain) == 2
        following = clause.sentence.beside(chain[-1], 1)
        return pronoun.role != "obj" and not (
            is_perfect
            and following
            and (following.pos in ("CCONJ", "AUX") or following.text == ".")
        )

    def _lacks_object(self, clause: Clause) -> bool:
        """Whether the verb is intransitive or passive."""
        return (
            bool(self._main_lemmas(clause) & self.subject_last)
            or self._is_passive(clause)
            or self.impersonal_clitic in self._clitics_of(clause)
        )

    def _late_subject(self, clause: Clause, parsed: list[Word], later: list[Clause]) -> Word | None:
        """A subject after the verb: a noun, an infinitive or a whole clause."""
        chain, lemmas = self._chain(clause), self._main_lemmas(clause)
        rest = [word for word in clause.after if word not in chain]
        near = list(takewhile(lambda w: w.text != "," and w.pos not in ("VERB", "AUX"), rest))
        nouns = self._bare_nouns(near, clause)
        definite = [w for w in nouns if _is_definite(w) or clause.numbers == {"Plur"}]
        is_copula = bool(lemmas & self.copulas) and not (lemmas & self.subject_last and definite)
        if self.impersonal_clitic in self._clitics_of(clause) and not lemmas & self.reflexives:
            return self._passive_subject(clause, rest, nouns, parsed, later)
        if not is_copula and (subject := self._spare_noun(clause, rest, nouns, definite)):
            return subject
        # The parser likes to make the only noun after an opening verb its subject.
        opens = clause.link not in ("what", "which") and all(map(self._clings, clause.before))
        for word in parsed:
            is_object = opens and nouns[:1] == [word] and word.pos != "PROPN" and not is_copula
            if self._agrees(word, clause) and word is not clause.predicate and not is_object:
                return word
        if is_copula and clause.link == "what":
            return next(iter(nouns), None)
        if clause.numbers == {"Plur"}:
            return None
        clausal = next(iter(clause.predicate.dependents("csubj")), None)
        if not (is_copula or lemmas & self.subject_last):
            return clausal if clausal and clausal.index < clause.verb.index else None
        return clausal or self._clausal_subject(rest, is_copula, later)

    def _passive_subject(
        self,
        clause: Clause,
        rest: list[Word],
        nouns: list[Word],
        parsed: list[Word],
        later: list[Clause],
    ) -> Word | None:
        """With "si" or "se" the verb is passive if it has a subject, and impersonal if not."""
        raise NotImplementedError

    def _spare_noun(
        self, clause: Clause, rest: list[Word], nouns: list[Word], definite: list[Word]
    ) -> Word | None:
        """A noun after the verb that cannot be its object."""
        inverted = self._is_inverted(clause)
        if definite and (inverted or self._lacks_object(clause)):
            return definite[0]
        # In "tuvo lugar la fiesta" the verb has its object, so the next noun is the subject.
        if len(nouns) > 1 and nouns[0] not in definite and nouns[1] in definite:
            return nouns[1]
        stretch = list(takewhile(lambda word: word.pos not in ("VERB", "AUX"), rest))
        infinitive = next(iter(rest[len(stretch) :]), None)
        if infinitive and len(stretch) <= 2 and self._lemmas(infinitive) & self.intransitives:
            stretch = rest[len(stretch) + 1 :][:3]
        elif not (inverted or self._is_passive(clause)):
            return None
        if clause.link == "as":
            stretch = list(takewhile(lambda word: word.text != ",", stretch))
        return next(filter(_is_definite, self._bare_nouns(stretch, clause)), None)

    def _is_inverted(self, clause: Clause) -> bool:
        """After a quotation or an object relative, a noun can only be the subject."""
        quoted = any(word.text in '",”»' for word in clause.before[-2:])
        reports = quoted and bool(self._main_lemmas(clause) & self.reporting)
        # In "come prevede la legge", what "as" points back to is the object.
        return reports or (
            clause.opener is not None and (clause.opener.role == "obj" or clause.link == "as")
        )

    @staticmethod
    def _clausal_subject(rest: list[Word], is_copula: bool, later: list[Clause]) -> Word | None:
        """The infinitive or clause of "è importante agire" and "basta che"."""
        rest = [word for word in rest if word.pos != "ADV"]
        if (
            is_copula
            and rest
            and rest[0].pos in ("ADJ", "NOUN", "VERB")
            and rest[0].features.get("VerbForm") != "Inf"
        ):
            rest = rest[1:]
        elif is_copula and not (rest and rest[0].features.get("VerbForm") == "Inf"):
            return None
        if rest and rest[0].features.get("VerbForm") == "Inf":
            return rest[0]
        return later[0].verb if not rest and later and later[0].link == "that" else None
