"""Finnish. It drops first and second persons; a third person without a subject is mostly the
generic "zero person", and the passive has no subject at all."""

import re
from typing import ClassVar

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.languages.agreeing import AgreeingRules
from nsmt_assets.subjects.languages.generic import (
    meanings,
    subject_forms,
    words,
)
from nsmt_assets.subjects.morphology import Conjugation, Paradigm, Reading, lexicon

_VERB = "[aä]"
_PARADIGMS = [
    Paradigm("tte", _VERB, "n:1s t:2s mme:1p tte:2p"),
    Paradigm("kaamme käämme", _VERB, "kaa:2p! kää:2p! kaamme:1p! käämme:1p!"),
]
_IRREGULAR = {
    "ei": "en:1s et:2s ei:3s emme:1p ette:2p eivät:3p älä:2s! älkää:2p! älkäämme:1p! älköön:3s!",
    "olla": "on:3s oli:3s olisi:3s ovat:3p olivat:3p olisivat:3p oon:1s oot:2s",
}
_ENCLITIC = re.compile(r"(?:k[oö]|p[aä])?(?:h[aä]n|s)$|(?:k[oö]|p[aä]|kin|k[aä][aä]n|k[aä])$")
# "Ettemme" is "että emme": a conjunction and the negative verb in one word.
_FUSED = re.compile(r"(ett|joll|ell|miks|vaikk|mutt|jott)(e(?:n|t|i|mme|tte|ivät))")
_STEMS = meanings(that="ett jott", if_="joll ell", what="miks", although="vaikk", but="mutt")


class Finnish(AgreeingRules):
    language = "fi"
    conjugation = Conjugation("fi", _PARADIGMS, _IRREGULAR)
    polite_third_person = False
    has_zero_person = True
    openers = meanings(
        and_="ja sekä",
        but="mutta vaan",
        or_="tai vai",
        that="että jotta",
        because="koska sillä joten",
        if_="jos mikäli",
        when="kun kunnes jolloin",
        although="vaikka",
        as_="kuin kuten",
        what="mitä mikä mitkä minkä miksi miten missä mistä mihin milloin kuinka kuka ketä kenen",
        which="joka jotka jonka jota joita joiden jossa joissa josta joista johon joihin jolla "
        "joilla jolle",
    )
    pronouns: ClassVar = {
        **dict.fromkeys(words("minä mä mää minäkin minäkään minähän mäkin"), (1, "Sing")),
        **dict.fromkeys(words("sinä sä sinäkin sinäkään sinähän sinäkö"), (2, "Sing")),
        **dict.fromkeys(words("me mekin mekään mehän"), (1, "Plur")),
        **dict.fromkeys(words("te tekin tekään tehän"), (2, "Plur")),
        **dict.fromkeys(words("hän hänkin hänkään"), (3, "Sing")),
        **dict.fromkeys(words("he hekin hekään"), (3, "Plur")),
    }
    never_verbs = words(
        "kun kuin niin noin vain vaan sen hyvin tosin ensin usein oikein nyt kanssa eniten enää "
        "ensi entä eli takaisin kanssamme mukaan"
    )

    genderless_pronouns = words("hän hänkin hänkään hänen")
    gendered_words = meanings(
        he="mies poika isä veli setä eno isoisä aviomies poikaystävä herra kuningas",
        she="nainen tyttö äiti sisko sisar tytär täti isoäiti mummo vaimo tyttöystävä rouva "
        "neiti kuningatar",
    )
    pronoun_forms: ClassVar = subject_forms(
        I="minä", we="me", you="sinä te", he="hän", she="hän", it="se", they="he"
    )
    inverts_questions = True

    def agreeing_word(self, clause: Clause) -> tuple[str, str] | None:
        """Nothing agrees in gender, but a predicate noun such as "äiti" may have one."""
        if self._main_lemma(clause) == "olla":
            for word in clause.after:
                if word.features.get("Case") == "Nom" and word.lemma in self.gendered_words:
                    return "predicate_noun", self.gendered_words[word.lemma]
        return None

    def is_common_word(self, word: str) -> bool:
        return bool(self.readings(word))

    def readings(self, form: str) -> frozenset[Reading]:
        if fused := _FUSED.fullmatch(form):
            form = fused[2]
        if form.endswith(("nut", "nyt", "vat", "vät")) and form not in self.conjugation.irregular:
            return frozenset()
        found = super().readings(form)
        bare = _ENCLITIC.sub("", form)
        return found or (
            super().readings(bare) if form not in self.never_verbs and len(bare) > 1 else found
        )

    def is_only_verb(self, form: str) -> bool:
        bare = form if self.conjugation.readings(form) else _ENCLITIC.sub("", form)
        readings = self.readings(form)
        listed = lexicon("fi").get(bare)
        return any(r.lemma in ("ei", "olla", listed) for r in readings) or listed is None

    def verb_near(self, word: Word, sentence: Sentence) -> Word:
        """The parser splits "ettei" in two, and the verb is its second half."""
        following = sentence.beside(word, 1)
        return following if following and _FUSED.fullmatch(word.lower + following.lower) else word

    def _link(self, word: Word) -> str | None:
        return _STEMS.get(word.lower) or super()._link(word)

    def _open(self, clause: Clause, stretch: list[Word], is_first: bool) -> None:
        super()._open(clause, stretch, is_first)
        clause.negated = "ei" in clause.lemmas
        if clause.negated and clause.verb.lower.endswith("kä") and not is_first:
            clause.type, clause.link, clause.before = "coordinate", "and", []
            clause.opener = clause.verb

    @staticmethod
    def _main_lemma(clause: Clause) -> str:
        word = clause.predicate if clause.predicate.pos == "VERB" else clause.verb
        return "olla" if clause.lemmas == {"ei"} and word is clause.verb else word.lemma

    def verb_readings(self, verb: Word) -> frozenset[Reading]:
        """A third person has no ending that sets it apart until it is known to be a verb."""
        form = _ENCLITIC.sub("", verb.lower)
        if found := self.readings(verb.lower):
            return found
        if form.endswith(("vat", "vät")):
            return frozenset({Reading(3, "Plur", "indicative", verb.lemma)})
        if form.endswith(tuple("aeiouyäö")) and not form.endswith(("mme", "tte")):
            return frozenset({Reading(3, "Sing", "indicative", verb.lemma)})
        return frozenset()

    def is_impersonal(self, clause: Clause) -> bool:
        """The passive, and the third person singular with no subject: "one can", "it rains"."""
        return not clause.persons & {1, 2} and clause.numbers != {"Plur"}
