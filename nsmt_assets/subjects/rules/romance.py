"""What Italian and Spanish share: no case on nouns, so subjects are told by place and agreement."""

import re
from collections.abc import Mapping
from itertools import pairwise, takewhile
from typing import ClassVar

from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.morphology import lexicon
from nsmt_assets.subjects.rules.repairing import RepairingRules
from nsmt_assets.subjects.sentence import Sentence, Word

_NOT_FINITE = re.compile(
    r"(ndo|[aei]r)([mtcvs][ie]|l[oaie]s?|ne|gli|nos)*$|[aiu][td][oaie]s?$|[sct]t[aie]$"
)


class RomanceRules(RepairingRules):
    that: str
    """The word that is both a conjunction and a relative pronoun."""
    impersonal_clitic: str
    articles: frozenset[str]
    prepositions: frozenset[str]
    degree_words: frozenset[str]
    object_clitics: frozenset[str]
    auxiliaries: frozenset[str]
    """Lemmas that pass their subject on to a following participle, gerund or infinitive."""
    copulas: frozenset[str]
    subject_last: frozenset[str]
    """Verbs without an object, so that a bare noun after them is the subject."""
    impersonal_verbs: frozenset[str]
    impersonal_phrases: frozenset[tuple[str, str]]
    """A lemma and a word that follows it."""
    reflexives: frozenset[str]
    """Verbs whose "si" or "se" is mostly reflexive, not impersonal."""
    reporting: frozenset[str]
    """Verbs of saying and thinking: a clause is their object, and their subject may follow."""
    fact_nouns: frozenset[str]
    """Nouns that a "that" clause completes, as in "the fact that"."""
    clause_after_clitic: bool
    """Whether the grammar reads "it is said that" as a passive, with the clause as its subject."""
    statives: frozenset[str]
    """Verbs that are hardly ever commands."""
    times: frozenset[str]
    """Lemmas of nouns that tell the time without a preposition."""
    quantifiers: frozenset[str]
    """Words that can be the subject of any plural verb."""
    subject_words: frozenset[str]
    """Pronouns that taggers often miss."""
    please: frozenset[str]
    linking: frozenset[str]
    """Verbs beside the copulas whose complement agrees with the subject."""
    epicenes: frozenset[str]
    """Nouns of one gender that are said of men and women alike."""
    invariables: frozenset[str]
    gendered_articles: ClassVar[Mapping[str, str]]
    agreeing_adjectives: ClassVar[Mapping[str, str]]
    """Words that agree with the subject after any verb: "alone", "herself"."""

    def agreeing_word(self, clause: Clause) -> tuple[str, str] | None:
        chain = self._chain(clause)
        for helper, word in pairwise(chain):
            lemmas = clause.lemmas if helper is clause.verb else self._lemmas(helper)
            is_participle = word.lower[-1] in "oa" and not word.lower.endswith("ndo")
            if lemmas & self.copulas and is_participle and word.features.get("VerbForm") != "Inf":
                return "participle", "she" if word.lower[-1] == "a" else "he"
        is_linking = bool(self._main_lemmas(clause) & (self.copulas | self.linking))
        rest = [word for word in clause.after if word.index > chain[-1].index]
        for word in rest:
            if gender := self.agreeing_adjectives.get(word.lower):
                if (
                    word.role != "amod"
                    and not word.dependents("det")
                    and (
                        word.lower[-1] == "a"
                        or is_linking
                        or word is rest[-1]
                        or clause.sentence.lower_beside(word, 1) == "."
                    )
                ):
                    return "adjective", gender
        if not is_linking:
            return None
        phrase = list(
            takewhile(
                lambda w: w.pos not in ("ADP", "SCONJ", "PUNCT") and w.lower != self.that, rest
            )
        )
        noun = next((word for word in phrase if word.pos == "NOUN"), None)
        if noun and noun.lower in self.epicenes:
            return None
        for word in phrase:
            if gender := self.gendered_words.get(word.lower) or self.gendered_articles.get(
                word.lower
            ):
                return "predicate_noun" if noun else "adjective", gender
            if word.pos in ("ADJ", "NOUN", "VERB") and (gender := self._gender_by_ending(word)):
                return "predicate_noun" if noun else "participle" if word.features.get(
                    "VerbForm"
                ) == "Part" else "adjective", gender
        return None

    def _gender_by_ending(self, word: Word) -> str | None:
        form = word.lower
        if (
            form.endswith(("ista", "ndo"))
            or form in self.invariables
            or word.features.get("VerbForm") in ("Inf", "Ger")
        ):
            return None
        if form.endswith(("a", "trice", "triz")):
            return "she"
        is_masculine = form.endswith(("o", "tore", "dor", "tor", "sor", "és", "án", "ol", "ón"))
        return "he" if is_masculine else None

    def _cannot_be_finite(self, word: Word, sentence: Sentence) -> bool:
        previous = sentence.beside(word, -1)
        if word.lower in self.articles or word.lower in self.prepositions or self._clings(word):
            return True
        if not previous:
            return False
        if previous.lower in self.clitics and previous.lower in self.articles:
            governed = sentence.lower_beside(word, -2) in self.prepositions
            if sentence.lower_beside(word, -2) in self.negations | self.clitics - self.articles:
                return False
            looks_nominal = word.pos not in ("VERB", "AUX") and (
                previous.pos == "DET" or word.pos == "ADJ"
            )
            return governed or (looks_nominal and not self._is_surely_verb(word))
        if word.pos not in ("VERB", "AUX") and previous.lower in self.degree_words:
            return not self._is_surely_verb(word)
        governed = previous.lower in self.articles or previous.lower in self.prepositions
        return governed and not (previous.pos == "PRON" and word.pos in ("VERB", "AUX"))

    def _is_surely_verb(self, word: Word) -> bool:
        """Irregular forms, first and second plurals and stressed endings have few homographs."""
        readings = self._readings(word.lower)
        if not self._is_only_verb(word.lower) or word.features.get("VerbForm") == "Part":
            return False
        plural = word.pos != "ADJ" and all(r.person != 3 and r.number == "Plur" for r in readings)
        return plural or word.lower in self.conjugation.irregular or word.lower[-1] in "òàéóí"

    def _overrules_tagger(self, word: Word, sentence: Sentence) -> bool:
        previous = sentence.beside(word, -1)
        after_comma = previous and previous.text == "," and word.role == "root"
        if (
            previous is None
            or previous.lower in self.negations
            or previous.text in "¿¡"
            or after_comma
        ):
            return self._is_only_verb(word.lower) and word.features.get("VerbForm") != "Part"
        if previous.lower in self.clitics and (
            previous.pos == "PRON" or sentence.lower_beside(word, -2) in self.negations
        ):
            return sentence.lower_beside(word, -2) not in self.prepositions
        if previous.lower in self.pronouns and previous.pos == "PRON" and word.pos != "ADJ":
            agrees = any(self.pronouns[previous.lower] == r[:2] for r in self._readings(word.lower))
            if agrees and sentence.lower_beside(previous, -1) not in self.prepositions:
                return True
        return previous.pos not in ("DET", "NUM", "ADP") and self._is_surely_verb(word)

    def _is_relative(self, opener: Word, clause: Clause) -> bool:
        if opener.lower != self.that:
            return clause.link == "which"
        before = clause.sentence.words[max(opener.index - 6, 0) : opener.index]
        if not before or before[-1].features.get("VerbForm") in ("Fin", "Inf", "Ger"):
            return False
        if opener.pos == "PRON" and (
            before[-1].text == "," or clause.predicate.relation == "acl:relcl"
        ):
            return True
        verb = next((word for word in reversed(before) if word.pos == "VERB"), None)
        if verb and self._lemmas(verb) & self.reporting and not verb.dependents("obj"):
            return before[-1].lower in self.articles
        previous = before[-2] if before[-1].text == "," and len(before) > 1 else before[-1]
        own_subject = any(word.is_nominal and not self._clings(word) for word in clause.before)
        is_named = previous.pos == "PROPN" or (
            previous.pos == "NOUN"
            and previous.lower not in self.fact_nouns
            and previous.role != "root"
            and bool(previous.dependents("det"))
        )
        return opener.pos == "PRON" or (is_named and not own_subject and not verb)

    def _is_known(self, word: Word) -> bool:
        listed = lexicon(self.language).get(word.lower)
        if listed is None:
            return word.text[0].isupper() or bool(_NOT_FINITE.search(word.lower))
        return (
            listed == word.lower
            or not listed.endswith(("r", "re"))
            or bool(_NOT_FINITE.search(word.lower))
        )

    def _number(self, word: Word) -> str | None:
        """An article shows the number more surely than a tagger knows a name's."""
        article = next((w for w in word.dependents("det") if w.lower in self.articles), word)
        return article.features.get("Number") or word.features.get("Number")

    def _agrees(self, noun: Word, clause: Clause) -> bool:
        number = self._number(noun) or "Sing"
        return number in clause.numbers or bool(noun.dependents("conj")) or not clause.readings

    def _settle_agreement(self, clause: Clause, earlier: list[Clause]) -> None:
        super()._settle_agreement(clause, earlier)
        clitics = self._clitics_of(clause)
        if self.impersonal_clitic in clitics and not clitics & self.object_clitics:
            clause.narrow({(3, "Sing"), (3, "Plur")})

    def _settle_mood(self, clause: Clause) -> None:
        readings = clause.readings
        if len({r.lemma for r in readings}) > 1:
            listed = lexicon(self.language).get(clause.verb.lower)
            plain = frozenset(r for r in readings if r.mood != "subjunctive")
            readings = (
                frozenset(r for r in readings if r.lemma == listed)
                | frozenset(r for r in plain if r.lemma in self.statives)
                or plain
                or readings
            )
        may_command = clause.type in ("main", "coordinate") and not clause.question
        if not may_command:
            readings = frozenset(r for r in readings if r.mood != "imperative") or readings
        if clause.type == "main" or clause.link in ("if", "when", "what") or not clause.opener:
            indicative = any(r.mood == "indicative" for r in readings)
            readings = frozenset(r for r in readings if r.mood != "subjunctive" or not indicative)
        clause.readings = readings

    def _chain(self, clause: Clause) -> list[Word]:
        """The finite verb, and the participles and infinitives that it is an auxiliary of."""
        chain, lemmas = [clause.verb], clause.lemmas
        for word in clause.after:
            if not lemmas & self.auxiliaries:
                break
            if word.pos in ("VERB", "AUX"):
                if lemmas & {"essere", "ser"} and word.features.get("VerbForm") == "Inf":
                    break
                chain.append(word)
                lemmas = self._lemmas(word)
            elif (
                word.pos != "ADV" and word.text != "," and word.lower not in ("a", "de", self.that)
            ):
                break
        return chain

    def _lemmas(self, word: Word) -> set[str]:
        listed = lexicon(self.language).get(word.lower) or word.lower
        return {word.lemma.split(" ")[0], listed, lexicon(self.language).get(listed) or listed}

    def _main_lemmas(self, clause: Clause) -> set[str]:
        last = self._chain(clause)[-1]
        return clause.lemmas if last is clause.verb else self._lemmas(last)

    def _clitics_of(self, clause: Clause) -> set[str]:
        return {word.lower for word in takewhile(self._clings, reversed(clause.before))}

    def _never_has_subject(self, clause: Clause) -> bool:
        if (3, "Sing") not in clause.agreements and clause.readings:
            return False
        lemmas = self._main_lemmas(clause)
        following = [
            word.lower for word in clause.after if word.index > self._chain(clause)[-1].index
        ][:3]
        return bool(lemmas & self.impersonal_verbs) or any(
            (lemma, word) in self.impersonal_phrases for lemma in lemmas for word in following
        )

    def _is_impersonal(self, clause: Clause) -> bool:
        if clause.sentence.gold and self._never_has_subject(clause):
            return True
        if self.impersonal_clitic not in self._clitics_of(clause) or clause.agreements != {
            (3, "Sing")
        }:
            return False
        # "Si sa" has no subject and "si alza" has a dropped one; the clitic does not tell which.
        if (
            self._main_lemmas(clause) & self.reflexives
            or self._clitics_of(clause) & self.object_clitics
        ):
            clause.could_be.add("impersonal")
            return False
        clause.could_be.add("null")
        return True

    def _is_imperative(self, clause: Clause, earlier: list[Clause]) -> bool:
        commands = [r for r in clause.readings if r.mood == "imperative"]
        if not commands or len(commands) == len(clause.readings):
            return bool(commands)
        if self._clitics_of(clause) - self.negations and not any(
            r.mood == "subjunctive" for r in clause.readings
        ):
            return False
        if not any(r.mood == "indicative" for r in clause.readings):
            clause.could_be.add("null")
            return True
        if clause.negated and (3, "Sing") in clause.agreements:
            return False
        asks = any(w.lower in self.please for w in clause.sentence.words)
        leads = all(w.is_punctuation or w.lower in self.negations for w in clause.before)
        follows_command = clause.type == "coordinate" and earlier[-1].kind == "imperative"
        is_stative = bool(clause.lemmas & self.statives)
        addresses = (
            (2, "Plur") in clause.agreements
            or clause.verb.features.get("Mood") == "Imp"
            or clause.sentence.text.endswith("!")
        )
        is_command = (
            not is_stative
            and (follows_command or asks or (leads and not earlier and addresses))
            and (1, "Plur") not in clause.agreements
        )
        clause.could_be.add("null" if is_command else "imperative")
        return is_command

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
        near = [word.lower for word in before[-2:]]
        if pronoun.lower == "cui" or near[-1] in self.prepositions:
            return False
        if near[-1] in self.articles and near[0] in self.prepositions:
            if near[-1] != "lo" or near[0] == "por":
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

    def _is_passive(self, clause: Clause) -> bool:
        chain = self._chain(clause)
        helper = (
            clause.lemmas
            if len(chain) == 2
            else self._lemmas(chain[-2])
            if len(chain) > 2
            else set()
        )
        return (
            bool(helper & (self.copulas | {"andare"}))
            and chain[-1].features.get("VerbForm") == "Part"
        )

    def _late_subject(self, clause: Clause, parsed: list[Word], later: list[Clause]) -> Word | None:
        """A subject after the verb: a noun, an infinitive or a whole clause."""
        chain, lemmas = self._chain(clause), self._main_lemmas(clause)
        rest = [word for word in clause.after if word not in chain]
        near = list(takewhile(lambda w: w.text != "," and w.pos not in ("VERB", "AUX"), rest))
        nouns = self._bare_nouns(near, clause)
        definite = [
            w for w in nouns if w.pos != "NOUN" or w.dependents("det") or clause.numbers == {"Plur"}
        ]
        is_copula = bool(lemmas & self.copulas) and not (lemmas & self.subject_last and definite)
        if self.impersonal_clitic in self._clitics_of(clause) and not lemmas & self.reflexives:
            if self.clause_after_clitic:
                clausal = [c.verb for c in later[:1] if c.type == "complement" and len(rest) < 4]
                return next(iter([*nouns, *parsed, *clausal]), None)
            # A bare noun is the object of an impersonal "si"; one with an article, a subject.
            return next(
                (
                    word
                    for word in definite
                    if word in parsed or (clause.numbers == {"Plur"} and word.dependents("det"))
                ),
                None,
            )
        if definite and not is_copula and (self._lacks_object(clause) or self._is_inverted(clause)):
            return definite[0]
        if not is_copula and (self._is_inverted(clause) or self._is_passive(clause)):
            further = list(takewhile(lambda word: word.pos not in ("VERB", "AUX"), rest))
            if far := [
                w
                for w in self._bare_nouns(further, clause)
                if w.pos == "PROPN" or w.dependents("det")
            ]:
                return far[0]
        for word in parsed:
            # The parser likes to make the only noun after a first verb its subject.
            first_verb = not clause.opener and not clause.before and nouns[:1] == [word]
            if (
                self._agrees(word, clause)
                and word is not clause.predicate
                and (is_copula or not first_verb or word.pos == "PROPN")
            ):
                return word
        if is_copula and clause.link == "what":
            return next(iter(nouns), None)
        if len(nouns) > 1 and nouns[0] not in definite and nouns[1] in definite and not is_copula:
            # In "tuvo lugar la fiesta" the verb has its object, so the next noun is the subject.
            return nouns[1]
        if clause.numbers == {"Plur"}:
            return None
        clausal = next(iter(clause.predicate.dependents("csubj")), None)
        if not (is_copula or lemmas & self.subject_last):
            return clausal if clausal and clausal.index < clause.verb.index else None
        return clausal or self._clausal_subject(rest, is_copula, later)

    def _is_inverted(self, clause: Clause) -> bool:
        """After a quotation or an object relative, the object is taken and a noun is the subject."""
        quoted = any(word.text in '",”»' for word in clause.before[-2:])
        reports = quoted and bool(self._main_lemmas(clause) & self.reporting)
        return reports or (clause.opener is not None and clause.opener.role == "obj")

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
