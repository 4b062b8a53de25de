"""What Italian and Spanish verbs share: clitics, chains of auxiliaries, and moods."""

import re
from itertools import takewhile

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.languages.morphology import lexicon
from nsmt_assets.subjects.languages.repairing import RepairingRules

_NOT_FINITE = re.compile(
    r"(ndo|[aei]r)([mtcvs][ie]|l[oaie]s?|ne|gli|nos)*$|[aiu][td][oaie]s?$|[sct]t[aie]$"
)


class RomanceVerbs(RepairingRules):
    that: str
    """The word that is both a conjunction and a relative pronoun."""
    impersonal_clitic: str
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
    intransitives: frozenset[str]
    statives: frozenset[str]
    """Verbs that are hardly ever commands."""
    times: frozenset[str]
    """Lemmas of nouns that tell the time without a preposition."""
    quantifiers: frozenset[str]
    """Words that can be the subject of any plural verb."""
    subject_words: frozenset[str]
    """Pronouns that taggers often miss."""
    please: frozenset[str]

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
        is_participle = word.features.get("VerbForm") != "Fin" or not self._readings(word.lower)
        if previous.pos == "NOUN" and is_participle and word.role in ("acl", "amod"):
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
        readings = self._readings(word.lower)
        speaks = {r[:2] for r in readings} == {(1, "Sing")} and self._is_only_verb(word.lower)
        if speaks and (previous.text == "," or previous.pos == "ADV"):
            return word.features.get("VerbForm") != "Part" and word.pos != "ADJ"
        has_enclitic = word.lower not in lexicon(self.language) and word.pos == "VERB"
        if has_enclitic and all(reading.mood == "imperative" for reading in readings):
            return True
        return previous.pos not in ("DET", "NUM", "ADP") and self._is_surely_verb(word)

    def _is_known(self, word: Word) -> bool:
        listed = lexicon(self.language).get(word.lower)
        if listed is None:
            return word.text[0].isupper() or bool(_NOT_FINITE.search(word.lower))
        return (
            listed == word.lower
            or not listed.endswith(("r", "re"))
            or bool(_NOT_FINITE.search(word.lower))
        )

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
        has_article = before[-1].lower in self.articles
        return (
            opener.pos == "PRON"
            or has_article
            or (is_named and not own_subject and not (verb and verb.lemma in self.copulas))
        )

    def _number(self, word: Word) -> str | None:
        """An article shows the number more surely than a tagger knows a name's."""
        article = next((w for w in word.dependents("det") if w.lower in self.articles), word)
        return article.features.get("Number") or word.features.get("Number")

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
            goes_on = clause.type == "coordinate" and earlier[-1].kind != "imperative"
            clause.could_be.add("imperative" if goes_on else "null")
            return not goes_on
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
