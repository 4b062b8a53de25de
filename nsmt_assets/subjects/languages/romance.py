"""The words that show a dropped subject's gender in Italian and Spanish."""

from collections.abc import Iterator, Mapping
from itertools import dropwhile, pairwise, takewhile
from typing import ClassVar

from nsmt_assets.parsing.sentence import Word
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.languages.romance_verbs import RomanceVerbs


class RomanceRules(RomanceVerbs):
    has_neuter_pronoun = False
    linking: frozenset[str]
    """Verbs beside the copulas whose complement agrees with the subject."""
    becoming: frozenset[str]
    """Verbs that mean "become" when reflexive."""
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
        rest = [word for word in clause.after if word.index > chain[-1].index]
        for word in rest:
            # Before a noun, "solo" is the adverb "only".
            ends = (
                word.lower[-1] == "a"
                or word is rest[-1]
                or clause.sentence.lower_beside(word, 1) == "."
            )
            is_alone = word.role != "amod" and not word.dependents("det")
            if word.lower in self.agreeing_adjectives and ends and is_alone:
                return "adjective", self.agreeing_adjectives[word.lower]
        return next(filter(None, map(self._gender_of, self._predicatives(clause, rest))), None)

    def _predicatives(self, clause: Clause, rest: list[Word]) -> Iterator[list[Word]]:
        """The stretches that begin with something said of the subject."""
        lemmas, linking = self._main_lemmas(clause), self.copulas | self.linking
        if self.impersonal_clitic in self._clitics_of(clause) and lemmas & self.becoming:
            yield list(dropwhile(lambda word: word.lower in ("en", "in"), rest))
        elif lemmas & linking:
            yield rest
        if self._clitics_of(clause) - self.negations - {self.impersonal_clitic}:
            # With an object, "as" or an infinitive may speak of that instead.
            return
        for at, (word, following) in enumerate(pairwise(rest), start=1):
            is_role = (
                self._link(word) == "as"
                and following.pos == "NOUN"
                and following.features.get("Number") != "Plur"
            )
            is_infinitive = word.features.get("VerbForm") == "Inf" and bool(
                self._lemmas(word) & self.copulas - {"venire"}
            )
            if is_role or is_infinitive:
                yield rest[at:]

    def _gender_of(self, stretch: list[Word]) -> tuple[str, str] | None:
        phrase = list(
            takewhile(
                lambda w: w.pos not in ("ADP", "SCONJ", "PUNCT") and w.lower != self.that, stretch
            )
        )
        noun = next((word for word in phrase if word.pos == "NOUN"), None)
        if noun and noun.lower in self.epicenes:
            return None
        for word in phrase:
            gender = self.gendered_words.get(word.lower) or self.gendered_articles.get(word.lower)
            if not gender and word.pos not in ("ADV", "DET", "PRON", "NUM", "CCONJ"):
                gender = self._gender_by_ending(word)
            if gender:
                kind = "participle" if word.features.get("VerbForm") == "Part" else "adjective"
                return "predicate_noun" if noun else kind, gender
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
