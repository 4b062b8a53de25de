"""Greek."""

from typing import ClassVar

from nsmt_assets.parsing.sentence import Word
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.languages.el.verbs import (
    ACCUSATIVES,
    PARTICIPLE,
    PREPOSITIONS,
    GreekVerbs,
)
from nsmt_assets.subjects.languages.generic import meanings, subject_forms, word_lists, words

_LINKING = words("είμαι γίνομαι φαίνομαι νιώθω αισθάνομαι μοιάζω δείχνω μένω παραμένω")
_EPICENES = words(
    "άνθρωπος γιατρός δικηγόρος ηθοποιός μηχανικός πρόεδρος υπουργός συγγραφέας οδηγός"
)
_WEATHER = words(
    "βρέχει έβρεχε έβρεξε βρέξει χιονίζει χιόνιζε χιόνισε χιονίσει νυχτώνει νύχτωσε ξημερώνει "
    "ξημέρωσε"
)


class Greek(GreekVerbs):
    gendered_words = meanings(
        he="αυτός εκείνος άντρας άνδρας αγόρι πατέρας μπαμπάς γιος αδελφός αδερφός θείος παππούς "
        "φίλος κύριος βασιλιάς",
        she="αυτή εκείνη γυναίκα κορίτσι κοπέλα μητέρα μαμά κόρη αδελφή αδερφή θεία γιαγιά φίλη "
        "κυρία βασίλισσα",
    )
    pronoun_forms: ClassVar = subject_forms(
        I="εγώ", we="εμείς", you="εσύ εσείς", he="αυτός", she="αυτή", it="αυτό", they="αυτοί"
    )
    masked_pronouns: ClassVar = word_lists(
        I="εγώ Εγώ",
        we="εμείς Εμείς",
        you="εσύ εσείς",
        he="αυτός Αυτός",
        she="αυτή Αυτή",
        it="αυτό Αυτό",
        they="αυτοί Αυτοί",
    )
    feminine_forms: ClassVar = {"αυτοί": "αυτές"}
    has_neuter_pronoun = False

    def agreeing_word(self, clause: Clause) -> tuple[str, str] | None:
        is_linking = bool({*clause.lemmas, clause.predicate.lemma} & _LINKING)
        for word in clause.after:
            if word.lower in ("μόνος", "μόνη"):
                return "adjective", "he" if word.lower == "μόνος" else "she"
        if not is_linking:
            return None
        for word in clause.after:
            if word.lower in PREPOSITIONS or word.lower in ACCUSATIVES or word.is_punctuation:
                break
            if word.pos not in ("ADJ", "VERB", "NOUN", "PROPN") or word.lower in _EPICENES:
                continue
            kind = "participle" if PARTICIPLE.search(word.lower) else "adjective"
            kind = "predicate_noun" if word.pos == "NOUN" or word.role == "amod" else kind
            if word.lower.endswith(("ος", "ός", "ας", "άς", "ης", "ής", "ύς")):
                return kind, "he"
            if word.lower.endswith(("η", "ή", "ια", "ιά", "ία", "ισσα", "άλα", "έα")):
                return kind, "she"
        return None

    def _number(self, word: Word) -> str | None:
        if word.lower.endswith(("ας", "ης", "ής")) and word.pos in ("NOUN", "ADJ"):
            return "Sing"
        if word.pos in ("ADJ", "VERB") and word.lower.endswith(("ος", "ός", "η", "ή", "ο", "ό")):
            return "Sing"
        return super()._number(word)

    def tells_time_or_weather(self, clause: Clause) -> bool:
        following = {word.lower for word in clause.after[:2]}
        weather = clause.verb.lower in ("κάνει", "έκανε") and following & {"κρύο", "ζέστη"}
        return clause.verb.lower in _WEATHER or bool(weather)

    def is_impersonal(self, clause: Clause) -> bool:
        return self.tells_time_or_weather(clause) or bool(clause.lemmas & {"πρέπει", "πρόκειται"})
