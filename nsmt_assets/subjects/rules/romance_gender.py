"""The words that show a dropped subject's gender in Italian and Spanish."""

from collections.abc import Mapping
from itertools import dropwhile, pairwise, takewhile
from typing import ClassVar

from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.rules.romance_verbs import RomanceVerbs
from nsmt_assets.subjects.sentence import Word


class RomanceGender(RomanceVerbs):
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
        is_linking = bool(self._main_lemmas(clause) & (self.copulas | self.linking))
        rest = [word for word in clause.after if word.index > chain[-1].index]
        if (
            self.impersonal_clitic in self._clitics_of(clause)
            and self._main_lemmas(clause) & self.becoming
        ):
            is_linking, rest = True, list(dropwhile(lambda word: word.lower in ("en", "in"), rest))
        for word in rest:
            if (gender := self.agreeing_adjectives.get(word.lower)) and (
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
            if word.pos not in ("ADV", "DET", "PRON", "NUM", "CCONJ") and (
                gender := self._gender_by_ending(word)
            ):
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
