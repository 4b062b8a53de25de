"""Greek verbs, whose endings are nearly unambiguous once a word is known to be a verb."""

import re
from typing import ClassVar

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.languages.generic import (
    is_tagged_finite,
    meanings,
    tagged_readings,
    words,
)
from nsmt_assets.subjects.languages.morphology import Conjugation, Reading, lexicon, table
from nsmt_assets.subjects.languages.repairing import RepairingRules

_ENDINGS = table(
    "ω:1s ώ:1s εις:2s είς:2s άς:2s ει:3s εί:3s ά:3s με:1p τε:2p ουν:3p ούν:3p ουνε:3p ούνε:3p "
    "άνε:3p "
    "ανε:3p άν:3p α:1s ες:2s ε:3s αν:3p μαι:1s σαι:2s ται:3s μαστε:1p στε:2p σθε:2p νται:3p "
    "μουν:1s μουνα:1s σουνα:2s όσουν:2s ταν:3s όταν:3s μασταν:1p σασταν:2p νταν:3p ντουσαν:3p "
    "ου:2s! "
    "είτο:3s ούντο:3p θη:3s φη:3s"
)
_IRREGULAR = {
    "είμαι": "είμαι:1s είσαι:2s είναι:3s,3p είν':3s,3p είμαστε:1p είστε:2p είσαστε:2p είσθε:2p "
    "ήμουν:1s ήμουνα:1s ήσουν:2s ήσουνα:2s ήταν:3s,3p ήτανε:3s,3p ήμασταν:1p ήμαστε:1p "
    "ήσασταν:2p ήσαστε:2p",
    "πηγαίνω": "πας:2s πάει:3s πάμε:1p πάτε:2p πάνε:3p",
    "λέω": "λες:2s λένε:3p πες:2s! πω:1s πεις:2s πει:3s",
    "βλέπω": "δες:2s! δω:1s δεις:2s δει:3s",
    "πίνω": "ήπια:1s ήπιες:2s ήπιε:3s",
    "θέλω": "θες:2s",
    "τρώω": "τρως:2s τρώνε:3p φας:2s",
    "ακούω": "ακούς:2s άκου:2s!",
    "έρχομαι": "έλα:2s! ελάτε:2p!",
    "πρέπει": "πρέπει:3s έπρεπε:3s",
    "πρόκειται": "πρόκειται:3s επρόκειτο:3s",
    "αφήνω": "άσε:2s! άστε:2p!",
}
_VERB_LEMMA = re.compile(r"(ω|ώ|μαι)$")
_ONLY_VERBS_END = re.compile(
    r"(ουμε|ούμε|[αά]με|[εα]τε|[οα]μαι|μαστε|[εα]ται|άω|άει|άνε|[ζν]ω|[ηω]σες|[ηω]σαν|ηκ[αε])$"
)
_PERFECT = re.compile(r"(έχ(ω|εις|ει|ουμε|ετε|ουν|ουνε|οντας)|είχ(α|ες|ε|αμε|ατε|αν|ανε))")
PARTICIPLE = re.compile(
    r"(μέν|όμεν|ούμεν|ώμεν)(ος|η|ο|οι|ες|α|ου|ης|ων|ους)$|[οώ]ντας$|[οό]ντα$|[οό]ντες$"
)
PARTICLES = words("να ν' θα θ' ας μη μην")
NOMINATIVE_ARTICLES = {"ο": "Sing", "η": "Sing", "οι": "Plur", "ένας": "Sing"}
ACCUSATIVES = words("τον την τη τους τις έναν στο στα στον στην στη στους στις του της των")
PREPOSITIONS = words(
    "σε σ' με μ' από απ' για γι' προς χωρίς μέχρι κατά μετά παρά ως σαν έως δίχως αντί"
)


def _syllables(form: str) -> int:
    return len(re.findall(r"[αεηιουωάέήίόύώϊϋΐΰ]+", form))


class GreekVerbs(RepairingRules):
    language = "el"
    conjugation = Conjugation("el", [], _IRREGULAR)
    polite_third_person = False
    question_marks = ";?\u037e"
    openers = meanings(
        and_="και κι ούτε",
        but="αλλά μα",
        or_="ή",
        that="ότι πως",
        to="να ν'",
        because="γιατί επειδή διότι αφού καθώς",
        if_="αν εάν άμα εφόσον",
        when="όταν ενώ μόλις όποτε ώσπου προτού",
        although="μολονότι παρότι",
        as_="όπως",
        what="τι ό,τι πού πώς πότε ποιος ποια ποιο ποιον ποιοι πόσο πόσα πόσες πόσοι όπου όσο "
        "όσα όποιος όσοι",
        which="που οποίος οποία οποίο οποίοι οποίες οποίου οποίας οποίων οποίους οποίον",
    )
    pronouns: ClassVar = {
        "εγώ": (1, "Sing"),
        "εσύ": (2, "Sing"),
        "εμείς": (1, "Plur"),
        "εσείς": (2, "Plur"),
        **dict.fromkeys(words("αυτός εκείνος αυτή εκείνη"), (3, "Sing")),
        **dict.fromkeys(words("αυτοί εκείνοι"), (3, "Plur")),
    }
    clitics = words("με σε τον την τη το μας σας τους τις τα μου σου του της μ' σ' τ' θα θ' ας")
    negations = words("δεν δε μη μην")
    titles = words("κύριε κυρία κυρίες κύριοι αγαπητέ αγαπητοί αξιότιμε αξιότιμοι")
    never_verbs = PARTICLES | words(
        "εγώ εδώ κάτω πάνω επάνω έξω πίσω γύρω ενώ μέσω λόγω έστω άνω περαιτέρω ανωτέρω όταν "
        "οκτώ οχτώ καλά μετά παρά κατά ορίστε εμείς εσείς εμάς εσάς εμένα εσένα σου ευρώ απέξω "
        "παραπάνω παρακάτω"
    )

    def is_common_word(self, word: str) -> bool:
        return word in lexicon("el") and (lexicon("el")[word].islower())

    def _readings(self, form: str) -> frozenset[Reading]:
        if form in self.conjugation.irregular:
            return self.conjugation.readings(form)
        lemma = lexicon("el").get(form) or ""
        if {form, lemma} & self.never_verbs or not _VERB_LEMMA.search(lemma):
            return frozenset()
        return self._by_ending(form, lemma)

    @staticmethod
    def _by_ending(form: str, lemma: str) -> frozenset[Reading]:
        ending = next((form[cut:] for cut in range(1, len(form)) if form[cut:] in _ENDINGS), None)
        if ending is None or PARTICIPLE.search(form):
            return frozenset()
        if ending == "ταν" and not lemma.endswith("μαι") and "όταν" not in form:
            ending = "αν"
        # In "έκανε" the αν belongs to the stem, as "έκαναν" shows; in "γράφανε" it is the ending.
        if ending == "ανε" and f"{form[:-1]}αν" in lexicon("el"):
            ending = "ε"
        return frozenset(Reading(*reading, lemma) for reading in _ENDINGS[ending])

    def _is_only_verb(self, form: str) -> bool:
        return True

    def _readings_in_context(self, word: Word, sentence: Sentence) -> frozenset[Reading]:
        lemma = lexicon("el").get(word.lower) or word.lemma
        return (
            self._readings(word.lower)
            or self._by_ending(word.lower, lemma)
            or tagged_readings(word)
        )

    def _host(self, word: Word, sentence: Sentence) -> Word | None:
        """The word before the verb and its object clitics."""
        previous = sentence.beside(word, -1)
        while previous and previous.lower in self.clitics - PARTICLES:
            previous = sentence.beside(previous, -1)
        return previous

    def _cannot_be_finite(self, word: Word, sentence: Sentence) -> bool:
        if word.lower.endswith(("ει", "εί")):
            for other in reversed(sentence.words[max(word.index - 4, 0) : word.index]):
                if (
                    other.lower in PARTICLES
                    or (other.lower in self.openers and other.lower != "και")
                    or other.is_punctuation
                ):
                    break
                if _PERFECT.fullmatch(other.lower):
                    return True
        previous = sentence.lower_beside(word, -1)
        return previous in NOMINATIVE_ARTICLES or (
            previous.startswith("στ") and previous in ACCUSATIVES
        )

    def _is_finite(self, word: Word, sentence: Sentence) -> bool:
        if (
            word.lower in self.never_verbs
            or word.is_punctuation
            or self._cannot_be_finite(word, sentence)
        ):
            return False
        host = self._host(word, sentence)
        announced = bool(host and (host.lower in PARTICLES or host.lower in ("δεν", "δε")))
        if self._readings(word.lower):
            after_article = (
                (previous := sentence.beside(word, -1))
                and previous.pos in ("DET", "ADP", "ADJ")
                and previous.index > 0
            )
            is_name = word.index > 0 and word.text[0].isupper() and word.pos == "PROPN"
            return announced or not (
                is_name
                or (
                    after_article
                    and word.pos in ("NOUN", "ADJ")
                    and word.lower not in self.conjugation.irregular
                )
            )
        if self._clings(word) or word.lower in self.openers or not self._by_ending(word.lower, ""):
            return False
        if word.lower.startswith("'") or (
            sentence.lower_beside(word, -1) == "'"
            and sentence.words[word.index - 1].end == word.start
        ):
            return True
        if announced and (
            word.pos not in ("ADJ", "NOUN") or sentence.lower_beside(word, -1) != "μη"
        ):
            return True
        unknown = word.lower not in lexicon("el")
        return unknown and (is_tagged_finite(word) or bool(_ONLY_VERBS_END.search(word.lower)))

    def _is_relative(self, opener: Word, clause: Clause) -> bool:
        previous = clause.sentence.beside(opener, -1)
        after_verb = previous is None or (opener.lower == "που" and is_tagged_finite(previous))
        return clause.link == "which" and not after_verb

    def _open(self, clause: Clause, stretch: list[Word], is_first: bool) -> None:
        super()._open(clause, stretch, is_first)
        if (
            clause.link == "to"
            and is_first
            and clause.opener
            and clause.opener.index < 3
            and clause.sentence.lower_beside(clause.opener, -1) not in ("για", "το")
        ):
            clause.type = "main"

    def _is_imperative(self, clause: Clause, earlier: list[Clause]) -> bool:
        if super()._is_imperative(clause, earlier):
            return True
        form, host = clause.verb.lower, self._host(clause.verb, clause.sentence)
        hosted = host.lower if host else ""
        if clause.type not in ("main", "coordinate") or (clause.question and hosted != "ας"):
            return False
        if hosted == "ας" or (
            hosted in ("μη", "μην", "να")
            and clause.persons == {2}
            and (hosted != "να" or not earlier)
        ):
            return clause.link != "to" or not earlier
        if hosted in PARTICLES or clause.negated:
            return False
        proclitic = host is not clause.sentence.beside(clause.verb, -1) and not earlier
        # A past of two syllables takes the augment έ-, so "κλείσε" is a command, "έκλεισε" a past.
        unaugmented = (
            _syllables(form) == 2
            and form[0] not in "έήεα"
            and not form.endswith("κε")
            and "γε" not in form[2:]
        )
        is_active = not any(lemma.endswith("μαι") for lemma in clause.lemmas) and not form.endswith(
            ("εστε", "αστε", "είστε")
        )
        plural = clause.persons == {2} and is_active and bool(re.search(r"[σξψ]τε$", form))
        command = plural or (
            form.endswith("ε") and clause.agreements == {(3, "Sing")} and unaugmented
        )
        if command and not proclitic:
            clause.readings = frozenset(
                Reading(2, r.number, "imperative", r.lemma) for r in clause.readings
            )
            return True
        if not proclitic and form.endswith(("ε", "α")):
            clause.could_be.add("imperative")
        return False
