"""What Italian and Spanish verbs share: clitics, chains of auxiliaries, and moods."""

from itertools import takewhile

from nsmt_assets.parsing.sentence import Word
from nsmt_assets.subjects.clause import Clause, SubjectKind
from nsmt_assets.subjects.languages.agreeing import AgreeingRules
from nsmt_assets.subjects.morphology import lexicon


class RomanceVerbs(AgreeingRules):
    that: str
    """The word that is both a conjunction and a relative pronoun."""
    impersonal_clitic: str
    articles: frozenset[str]
    object_clitics: frozenset[str]
    auxiliaries: frozenset[str]
    """Lemmas that pass their subject on to a following participle, gerund or infinitive."""
    copulas: frozenset[str]
    impersonal_verbs: frozenset[str]
    weather_verbs: frozenset[str]
    impersonal_phrases: frozenset[tuple[str, str]]
    """A lemma and a word that follows it."""
    statives: frozenset[str]
    """Verbs so common that a form is theirs even where the lexicon files it under another."""

    def _is_relative(self, opener: Word, clause: Clause) -> bool:
        if opener.lower != self.that:
            return clause.link == "which"
        previous = clause.sentence.beside(opener, -1)
        if not previous or previous.features.get("VerbForm") in ("Fin", "Inf", "Ger"):
            return False
        is_pronoun = opener.pos == "PRON" or clause.predicate.relation == "acl:relcl"
        return is_pronoun or previous.lower in self.articles

    def _rule_out_readings(self, clause: Clause) -> None:
        """Those of a rarer verb, of a mood that cannot stand here, or that "si" excludes."""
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
        if clause.type == "main" or clause.link in ("if", "when", "what") or not clause.opener:
            indicative = any(r.mood == "indicative" for r in readings)
            readings = frozenset(r for r in readings if r.mood != "subjunctive" or not indicative)
        clause.readings = readings
        super()._rule_out_readings(clause)
        clitics = self._clitics_of(clause)
        if self.impersonal_clitic in clitics and not clitics & self.object_clitics:
            clause.narrow({(3, "Sing"), (3, "Plur")})

    def reweigh(self, clause: Clause, previous: Clause | None) -> None:
        """A form that is only ever indicative, as "abres" is, gives no command."""
        super().reweigh(clause, previous)
        if {reading.mood for reading in self.verb_readings(clause.verb)} == {"indicative"}:
            clause.rule_out(SubjectKind.IMPERATIVE, SubjectKind.NULL)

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
        return {word.lower for word in takewhile(self.clings_to_verb, reversed(clause.before))}

    def is_impersonal(self, clause: Clause) -> bool:
        if (3, "Sing") not in clause.agreements and clause.readings:
            return False
        lemmas, last = self._main_lemmas(clause), self._chain(clause)[-1]
        following = [word.lower for word in clause.after if word.index > last.index][:3]
        return (
            super().is_impersonal(clause)
            or bool(lemmas & self.impersonal_verbs)
            or any((lemma, w) in self.impersonal_phrases for lemma in lemmas for w in following)
        )

    def tells_time_or_weather(self, clause: Clause) -> bool:
        """The hour is plural in "sono le tre", though English says "it is three o'clock"."""
        article, hour, rest = (clause.sentence.beside(clause.verb, at) for at in (1, 2, 3))
        is_hour = hour and hour.pos == "NUM" and not (rest and rest.pos in ("NOUN", "ADJ"))
        if clause.lemmas & {"essere", "ser"} and article and article.lower in ("le", "las"):
            return bool(is_hour)
        is_weather = bool(self._main_lemmas(clause) & self.weather_verbs)
        return (is_weather or self._is_bare_phrase(clause)) and (3, "Sing") in clause.agreements

    def _is_bare_phrase(self, clause: Clause) -> bool:
        """As "es muy tarde" is. With an object or more words, the verb may have a subject."""
        rest = [word.lower for word in clause.after if not word.is_punctuation]
        if len(rest) not in (1, 2) or self._clitics_of(clause) - self.negations:
            return False
        return any((lemma, rest[-1]) in self.impersonal_phrases for lemma in clause.lemmas)
