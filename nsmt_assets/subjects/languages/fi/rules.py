"""Finnish. It drops first and second persons; a third person without a subject is mostly the
generic "zero person", and the passive has no subject at all."""

import re
from itertools import takewhile
from typing import ClassVar

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.languages.generic import (
    glossary,
    is_tagged_finite,
    meanings,
    subject_forms,
    tagged_readings,
    words,
)
from nsmt_assets.subjects.languages.morphology import Conjugation, Paradigm, Reading, lexicon
from nsmt_assets.subjects.languages.repairing import RepairingRules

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
_NECESSITY = words(
    "täytyy täytyi täytyisi täydy pitää piti pitäisi pidä tulee tulisi tarvitse tarvitsee "
    "kannattaa kannattaisi pakko"
)
_EXISTENTIAL = words(
    "olla tulla syntyä tapahtua löytyä kuulua jäädä riittää puuttua sisältyä liittyä esiintyä "
    "kuolla"
)
_SUBJECT_WORDS = words(
    "se ne tämä nämä tuo nuo joka jotka mikä mitkä kuka ketkä kukaan mikään joku jokin kaikki "
    "jokainen moni monet kumpi"
)


class Finnish(RepairingRules):
    language = "fi"
    conjugation = Conjugation("fi", _PARADIGMS, _IRREGULAR)
    polite_third_person = False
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
    titles = words("arvoisa arvoisat hyvä hyvät herra rouva")
    never_verbs = words(
        "kun kuin niin noin vain vaan sen hyvin tosin ensin usein oikein nyt kanssa eniten enää "
        "ensi entä eli takaisin kanssamme mukaan"
    )

    drops_third_person = False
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
    glosses = glossary(
        "olla:be,have voida:can,could,may osata:can,know täytyä:must,have "
        "pitää:like,must,should,keep "
        "haluta:want,like,wish tietää:know tuntea:know,feel sanoa:say kertoa:tell tehdä:do,make "
        "luulla:think,guess ajatella:think uskoa:believe,think toivoa:hope,wish mennä:go "
        "tulla:come "
        "nähdä:see antaa:give,let ottaa:take saada:get puhua:speak,talk löytää:find kysyä:ask "
        "pyytää:ask ymmärtää:understand kiittää:thank tarvita:need lähteä:leave,go lukea:read "
        "kirjoittaa:write ostaa:buy syödä:eat rakastaa:love muistaa:remember kuulla:hear "
        "auttaa:help odottaa:wait,expect aikoa:go,intend,plan yrittää:try"
    )

    def agreeing_word(self, clause: Clause) -> tuple[str, str] | None:
        """Nothing agrees in gender, but a predicate noun such as "äiti" may have one."""
        for word in clause.after if self._main_lemma(clause) == "olla" else []:
            if word.features.get("Case") == "Nom" and word.lemma in self.gendered_words:
                return "predicate_noun", self.gendered_words[word.lemma]
        return None

    def is_common_word(self, word: str) -> bool:
        return bool(self._readings(word))

    def _readings(self, form: str) -> frozenset[Reading]:
        if fused := _FUSED.fullmatch(form):
            form = fused[2]
        if form.endswith(("nut", "nyt", "vat", "vät")) and form not in self.conjugation.irregular:
            return frozenset()
        found = super()._readings(form)
        bare = _ENCLITIC.sub("", form)
        return found or (
            super()._readings(bare) if form not in self.never_verbs and len(bare) > 1 else found
        )

    def _is_only_verb(self, form: str) -> bool:
        bare = form if self.conjugation.readings(form) else _ENCLITIC.sub("", form)
        readings = self._readings(form)
        listed = lexicon("fi").get(bare)
        return any(r.lemma in ("ei", "olla", listed) for r in readings) or listed is None

    def _link(self, word: Word) -> str | None:
        return _STEMS.get(word.lower) or super()._link(word)

    def _cannot_be_finite(self, word: Word, sentence: Sentence) -> bool:
        return False

    def _overrules_tagger(self, word: Word, sentence: Sentence) -> bool:
        lemmas = {reading.lemma for reading in self._readings(word.lower)}
        if lemmas & {"ei", "olla"}:
            return word.pos != "INTJ" and sentence.lower_beside(word, 1) != ","
        previous = sentence.beside(word, -1)
        opens = (
            previous is None
            or previous.is_punctuation
            or previous.lower in self.openers
            or previous.lower in self.pronouns
        )
        return (
            self._is_only_verb(word.lower)
            and (opens or word.pos == "VERB")
            and word.role not in ("nmod", "amod", "acl", "case")
        )

    def _is_finite(self, word: Word, sentence: Sentence) -> bool:
        readings = self._readings(word.lower)
        if not any(r.lemma == "ei" for r in readings) and self._follows_negation(word, sentence):
            return False
        # A question opens with its verb, and the clitic -ko shows which word that is.
        asks = word.lower.endswith(("ko", "kö")) and sentence.lower_beside(word, 1) in self.pronouns
        if asks and lexicon("fi").get(word.lower[:-2], "a")[-1] in "aä" and not word.index:
            return True
        if not is_tagged_finite(word) or readings:
            return super()._is_finite(word, sentence)
        listed = lexicon("fi").get(word.lower, "a")
        return (
            word.lower not in self.never_verbs
            and listed[-1] in "aä"
            and word.role not in ("acl", "amod", "obl")
        ) or word.relation == "acl:relcl"

    def _false_one_of(self, first: Word, second: Word, sentence: Sentence) -> Word | None:
        """A clause has one finite verb, so "Näin tapahtuu" opens with "thus", not "I saw"."""
        between = sentence.words[first.index + 1 : second.index + 1]
        parted = any(w.is_punctuation or self._link(w) or w.lower.endswith("kä") for w in between)
        if parted or any(
            reading.lemma in ("ei", "olla") for reading in self._readings(first.lower)
        ):
            return None
        return first if is_tagged_finite(second) else second

    def _follows_negation(self, word: Word, sentence: Sentence) -> bool:
        """Person sits on the negative verb ("en ymmärrä"), and the main verb has none."""
        for other in reversed(sentence.words[max(word.index - 4, 0) : word.index]):
            if any(reading.lemma == "ei" for reading in self._readings(other.lower)):
                return True
            if other.is_punctuation or other.lower in self.openers or other.pos in ("VERB", "AUX"):
                break
        return False

    def _readings_in_context(self, word: Word, sentence: Sentence) -> frozenset[Reading]:
        if found := self._readings(word.lower):
            return found
        if word.features.get("Voice") == "Pass":
            return frozenset()
        tagged = tagged_readings(word)
        if word.features.get("Mood") == "Imp":
            return tagged
        form = _ENCLITIC.sub("", word.lower)
        if form.endswith(("vat", "vät")):
            return frozenset({Reading(3, "Plur", "indicative", word.lemma)})
        if form[-1:] in "aeiouyäö" and not form.endswith(("mme", "tte")):
            return frozenset({Reading(3, "Sing", "indicative", word.lemma)})
        return tagged

    def _open(self, clause: Clause, stretch: list[Word], is_first: bool) -> None:
        super()._open(clause, stretch, is_first)
        clause.negated = "ei" in clause.lemmas
        if clause.negated and clause.verb.lower.endswith("kä") and not is_first:
            clause.type, clause.link, clause.before = "coordinate", "and", []
            clause.opener = clause.verb

    def _noun_subject(
        self, clause: Clause, earlier: list[Clause], later: list[Clause]
    ) -> Word | None:
        if clause.readings and 3 not in clause.persons:
            return None
        if not clause.readings or self._is_passive(clause):
            # Spoken Finnish says "me mennään" for "we go".
            return next((word for word in clause.before[-2:] if word.lower == "me"), None)
        taken = {other.subject for other in earlier}
        parsed = [*self._parsed_subjects(clause), *clause.predicate.dependents("csubj")]
        left = self._left_of(clause, earlier)
        if any(word.lower in _NECESSITY for word in [clause.verb, *clause.after[:1]]) and any(
            word.features.get("InfForm") == "1" for word in clause.after
        ):
            owners = [*parsed, *left[-1:]]
            return next((w for w in owners if w.features.get("Case") == "Gen"), None)
        named = [clause.opener] if clause.opener and clause.opener.lower in _SUBJECT_WORDS else []
        near = list(
            takewhile(
                lambda word: word.text != "," and word.features.get("VerbForm") != "Inf",
                clause.after,
            )
        )
        is_there = self._main_lemma(clause) in _EXISTENTIAL
        if clause.type == "coordinate" and self._partner(clause, earlier, later):
            near = []
        by_case = [w for w in left if self._has_case(w, "Nom")]
        by_case += [w for w in near if self._has_case(w, "Nom") and w is not clause.predicate]
        if is_there and (left or clause.opener):
            by_case += [w for w in [*left, *near] if self._has_case(w, "Par")]
        candidates = [*parsed, *named, *by_case]
        return next(
            (w for w in candidates if w not in taken and not self._is_vocative(w, clause)), None
        )

    @staticmethod
    def _has_case(word: Word, case: str) -> bool:
        if word.lower in _SUBJECT_WORDS:
            return case == "Nom"
        is_noun = word.is_nominal or word.pos == "NUM"
        return is_noun and word.features.get("Case") == case and word.role not in ("obl", "advmod")

    @staticmethod
    def _main_lemma(clause: Clause) -> str:
        word = clause.predicate if clause.predicate.pos == "VERB" else clause.verb
        return "olla" if clause.lemmas == {"ei"} and word is clause.verb else word.lemma

    @staticmethod
    def _is_passive(clause: Clause) -> bool:
        return clause.predicate.features.get("Voice") == "Pass" and clause.predicate.pos == "VERB"

    def _is_impersonal(self, clause: Clause) -> bool:
        if clause.persons & {1, 2} or (clause.numbers == {"Plur"} and not self._is_passive(clause)):
            return False
        if (
            clause.type in ("complement", "adverbial")
            and clause.readings
            and not self._is_passive(clause)
        ):
            clause.could_be.add("null")
        return True
