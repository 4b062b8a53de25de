"""Greek. Its nouns show their case, so a subject is a nominative in the verb's clause."""

import re
from typing import ClassVar

from nsmt_assets.parsing.sentence import Word
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.languages.el.verbs import (
    ACCUSATIVES,
    NOMINATIVE_ARTICLES,
    PARTICIPLE,
    PREPOSITIONS,
    GreekVerbs,
)
from nsmt_assets.subjects.languages.generic import glossary, meanings, subject_forms, words

_NEUTER_ARTICLES = {"το": "Sing", "τα": "Plur"}
_SUBJECT_WORDS = words(
    "ποιος ποιοι κάποιος κάποιοι κανείς κανένας καθένας όλοι πολλοί μερικοί όποιος όσοι οποίος "
    "οποίοι"
)
_NEUTER_WORDS = words("αυτό αυτά τούτο εκείνο κάτι τίποτα τίποτε όλα τι ό,τι ποιο ποια αυτή αυτές")
_TIMES = words(
    "πρωί βράδυ απόγευμα μεσημέρι καλοκαίρι φορά φορές χρόνια μέρα σάββατο πολύ λιγότερο ίδιο"
)
_REPORTING = words("λέω ρωτάω ρωτώ απαντάω απαντώ σχολιάζω εξηγώ φωνάζω προσθέτω δηλώνω")
_LINKING = words("είμαι γίνομαι φαίνομαι νιώθω αισθάνομαι μοιάζω δείχνω μένω παραμένω")
_EPICENES = words(
    "άνθρωπος γιατρός δικηγόρος ηθοποιός μηχανικός πρόεδρος υπουργός συγγραφέας οδηγός"
)
_WEATHER = words(
    "βρέχει έβρεχε έβρεξε βρέξει χιονίζει χιόνιζε χιόνισε χιονίσει νυχτώνει νύχτωσε ξημερώνει "
    "ξημέρωσε"
)
_TAKE_CLAUSES = words(
    "πρέπει πρόκειται χρειάζομαι αξίζω φαίνομαι αρκώ αρέσω επιτρέπομαι απαγορεύομαι τυχαίνω "
    "αποκλείομαι αποκλείω συμβαίνει συμβαίνω"
)
_WITHOUT_OBJECT = words(
    "υπάρχω αρέσω συμβαίνω γίνομαι λείπω έρχομαι φτάνω μένω πονάω απομένω αρχίζω τελειώνω περνάω "
    "πέφτω βγαίνω ακολουθώ προκύπτω ανήκω χτυπάω χτυπώ ξεφεύγω ισχύω"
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
    glosses = glossary(
        "είμαι:be έχω:have μπορώ:can,could,may πρέπει:must,have,should θέλω:want,like,wish "
        "ξέρω:know γνωρίζω:know λέω:say,tell κάνω:do,make νομίζω:think πιστεύω:believe,think "
        "σκέφτομαι:think θεωρώ:consider,think,believe ελπίζω:hope πηγαίνω:go πάω:go έρχομαι:come "
        "βλέπω:see δίνω:give παίρνω:take,get μιλάω:speak,talk βρίσκω:find ρωτάω:ask ζητάω:ask "
        "καταλαβαίνω:understand ευχαριστώ:thank χρειάζομαι:need φεύγω:leave,go χάνω:lose,miss "
        "διαβάζω:read γράφω:write αγοράζω:buy τρώω:eat αγαπάω:love δουλεύω:work ακούω:hear,listen "
        "θυμάμαι:remember φαίνομαι:seem,look αρέσω:like βοηθάω:help περιμένω:wait,expect"
    )

    def agreeing_word(self, clause: Clause) -> tuple[str, str] | None:
        is_linking = bool({*clause.lemmas, clause.predicate.lemma} & _LINKING)
        for word in clause.after:
            if word.lower in ("μόνος", "μόνη"):
                return "adjective", "he" if word.lower == "μόνος" else "she"
        for word in clause.after if is_linking else []:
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

    def _is_free(self, word: Word, clause: Clause) -> bool:
        """In "αυτή τη φορά" the pronoun only points at a noun."""
        article = clause.sentence.beside(word, 1)
        points = (
            article and article.lower in ("τη", "την") and article.index + 1 != clause.verb.index
        )
        governed = clause.sentence.lower_beside(word, -1) in PREPOSITIONS
        return not (governed or (points and word.lower in ("αυτή", "εκείνη")))

    def _never_has_subject(self, clause: Clause) -> bool:
        following = {word.lower for word in clause.after[:2]}
        weather = clause.verb.lower in ("κάνει", "έκανε") and following & {"κρύο", "ζέστη"}
        is_about = clause.lemmas == {"πρόκειται"} and following & {"για", "περί"}
        return clause.verb.lower in _WEATHER or bool(weather or is_about)

    def _is_impersonal(self, clause: Clause) -> bool:
        return self._never_has_subject(clause) or clause.lemmas <= {"πρέπει", "πρόκειται"}

    def _is_controlled(self, clause: Clause, earlier: list[Clause]) -> bool:
        """A να clause whose subject is the subject or the object of the verb above."""
        if not earlier or not any(
            w.lower in ("να", "ν'") for w in [clause.opener, *clause.before[-3:]] if w
        ):
            return False
        above = earlier[-1]
        is_joined = self.openers.get(
            clause.sentence.lower_beside(clause.opener or clause.verb, -1)
        ) in ("and", "or", "but")
        if is_joined and above.link == "to" and above.kind == "null":
            return False
        if above.kind == "impersonal" or above.subject is clause.verb:
            if above.lemmas & {"αρέσω"}:
                return True
            left = self._left_of(above, earlier[:-1]) if 3 in clause.persons else []
            early = self._nominative(left, clause) or self._neuter(left, clause)
            return bool(early) or (above.type == "relative" and 3 in clause.persons)
        if above.agreements & clause.agreements:
            if clause.opener and clause.sentence.lower_beside(clause.opener, -1) in PREPOSITIONS:
                # "Για να" and "χωρίς να" take any subject, so only a reference shows control.
                clause.could_be.add("shared")
                return False
            clause.narrow(above.agreements)
            return True
        objects = {
            "με": (1, "Sing"),
            "μου": (1, "Sing"),
            "σε": (2, "Sing"),
            "σου": (2, "Sing"),
            "μας": (1, "Plur"),
            "σας": (2, "Plur"),
            "τους": (3, "Plur"),
            "τις": (3, "Plur"),
        }
        objects |= dict.fromkeys(
            words("τον την τη του της στον στην στη το"), (3, "Sing")
        ) | dict.fromkeys(words("στους στις τα"), (3, "Plur"))
        return any(
            objects.get(word.lower) in clause.agreements
            for word in [*above.before[-2:], *above.after[:2]]
        )

    def _nominative(self, stretch: list[Word], clause: Clause) -> Word | None:
        for word in stretch:
            number = NOMINATIVE_ARTICLES.get(word.lower)
            if (
                (word.lower in _SUBJECT_WORDS or number)
                and clause.sentence.lower_beside(word, -1) not in ("σαν", "όπως", "ως")
            ) and (number != "Plur" or "Plur" in clause.numbers):
                following = clause.sentence.beside(word, 1) or word
                return (
                    (word.head if word.head and word.head in stretch else following)
                    if number
                    else word
                )
        return None

    def _neuter(self, stretch: list[Word], clause: Clause) -> Word | None:
        """A noun whose form is both nominative and accusative."""
        sentence = clause.sentence
        for word in stretch:
            following = sentence.beside(word, 1)
            previous = sentence.beside(word, -1)
            if previous and (
                previous.lower in PREPOSITIONS
                or (previous.lower in ACCUSATIVES and previous.pos != "PRON")
                or (
                    previous.lower in _NEUTER_WORDS | {"όλο"}
                    and previous.index
                    and sentence.lower_beside(previous, -1) in PREPOSITIONS
                )
            ):
                continue
            number = _NEUTER_ARTICLES.get(word.lower) or (
                "Sing" if word.lower in ("ένα", "μια", "μία", "κάθε") else None
            )
            if (
                number
                and following in stretch
                and following
                and not self._clings(following)
                and following.lower not in _TIMES
                and not following.text.isdigit()
            ):
                if number in clause.numbers:
                    return following
            elif (
                word.lower in _NEUTER_WORDS
                and not (
                    following
                    and following.lower in ACCUSATIVES
                    and following in stretch
                    and following.pos == "DET"
                )
                and ("Plur" if word.lower in ("αυτά", "όλα", "αυτές") else "Sing") in clause.numbers
            ):
                return word
        return None

    def _noun_subject(
        self, clause: Clause, earlier: list[Clause], later: list[Clause]
    ) -> Word | None:
        if 3 not in clause.persons:
            near = [*clause.before[-2:], *clause.after[:1]] if clause.numbers == {"Plur"} else []
            if (
                clause.opener
                and self.pronouns.get(clause.sentence.lower_beside(clause.opener, -1))
                in clause.agreements
                and clause.type == "relative"
            ):
                return clause.opener
            return next((word for word in near if word.lower in ("όλοι", "όλες")), None)
        following = later[0] if later and later[0].link in ("to", "that") else None
        is_possible = (
            clause.verb.lower == "μπορεί"
            and following
            and (not following.agreements & clause.agreements or following.verb.lower.endswith("ε"))
        )
        if (
            following
            and clause.numbers != {"Plur"}
            and (is_possible or clause.lemmas & _TAKE_CLAUSES)
            and len(clause.after) <= 4
            and not self._never_has_subject(clause)
        ):
            clause.helper = following.link == "to"
            return following.verb
        taken = {other.subject for other in earlier}
        left = self._left_of(clause, earlier)
        left = left[max((n + 1 for n, word in enumerate(left) if word.text == "»"), default=0) :]
        if clause.link == "to" and clause.opener and not earlier:
            left = clause.sentence.words[: clause.verb.index]
        elif clause.link == "to" and 3 not in earlier[-1].persons:
            # In "προτείνω ο Έβανς να φύγει" the nominative cannot belong to the verb above.
            left = (
                [*earlier[-1].after, *left] if self._nominative(earlier[-1].after, clause) else left
            )
        if clause.opener and (
            clause.opener.lower in _SUBJECT_WORDS
            or clause.sentence.lower_beside(clause.opener, -1) in NOMINATIVE_ARTICLES
        ):
            return clause.opener
        is_copula = bool(clause.lemmas & {"είμαι"})
        after = clause.after
        if later and not later[0].opener and later[0].type == "main":
            after = after[
                : max((n for n, w in enumerate(after) if w.text == ","), default=len(after))
            ]
        if subject := self._nominative(left, clause):
            return subject
        if subject := self._nominative(
            [w for w in after if not (is_copula and w.lower == "ένας")], clause
        ):
            if (is_copula and after[0].lower in NOMINATIVE_ARTICLES and not clause.question) and (
                sum(word.lower in NOMINATIVE_ARTICLES for word in after) == 1
                and clause.link != "what"
            ):
                clause.could_be.add("inverted")
                return None
            return subject
        resumed = clause.before and clause.before[-1].lower in _NEUTER_ARTICLES
        if not resumed and (subject := self._neuter(left, clause)):
            clause.could_be.add("null")
            return subject
        reports = clause.lemmas & _REPORTING and clause.type == "main" and not later
        without_object = bool(clause.lemmas & _WITHOUT_OBJECT or reports) or bool(
            re.search(r"(ται|νταν|όταν|[ηή]κε|ηκαν|[θτφ]εί|[θτφ]ούν)$", clause.verb.lower)
        )
        for word in self._parsed_subjects(clause):
            if (
                word in taken
                or self._clings(word)
                or word.dependents("case")
                or self._is_vocative(word, clause)
            ):
                continue
            if any(d.lower in ACCUSATIVES for d in word.dependents("det")) or word.lower in _TIMES:
                continue
            if (
                word.features.get("Number", "Sing") not in clause.numbers
                and word is not clause.opener
            ):
                continue
            if word in left or word is clause.opener or (word in after and without_object):
                clause.could_be.add("null")
                return word
        if (
            clause.type == "relative"
            and clause.opener
            and clause.sentence.lower_beside(clause.opener, -2) not in PREPOSITIONS
            and clause.sentence.lower_beside(clause.opener, -1) not in ACCUSATIVES
        ) and (without_object or is_copula or clause.opener.role != "obj"):
            clause.could_be.add("null")
            return clause.opener
        if without_object or (is_copula and len(after) > 1):
            pool = [
                *([clause.opener] if clause.opener else []),
                *(after[1:] if is_copula and not clause.opener else after),
            ]
            if subject := self._neuter(
                [w for w in pool if not (is_copula and w.lower in ("ένα", "μια", "μία"))], clause
            ):
                clause.could_be.add("null")
                return subject
        if "υπάρχω" in clause.lemmas and (noun := next((w for w in after if w.is_nominal), None)):
            return noun
        if is_copula and following and len(after) <= 3 and after:
            clause.could_be.add("null")
            return following.verb
        if any(word.is_nominal and not self._clings(word) for word in [*left, *after]):
            clause.could_be.add(
                "overt"
                if any(word.is_nominal and not self._clings(word) for word in left)
                else "inverted"
            )
        return None
