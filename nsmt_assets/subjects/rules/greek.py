"""Greek. Its nouns show their case, so a subject is a nominative in the verb's clause."""

import re

from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.morphology import Conjugation, Reading, lexicon, table
from nsmt_assets.subjects.rules.generic import (
    glossary,
    is_tagged_finite,
    meanings,
    tagged_readings,
    words,
)
from nsmt_assets.subjects.rules.repairing import RepairingRules
from nsmt_assets.subjects.sentence import Sentence, Word

_ENDINGS = table(
    "ω:1s ώ:1s εις:2s είς:2s άς:2s ει:3s εί:3s ά:3s με:1p τε:2p ουν:3p ούν:3p ουνε:3p ούνε:3p άνε:3p "
    "ανε:3p άν:3p α:1s ες:2s ε:3s αν:3p μαι:1s σαι:2s ται:3s μαστε:1p στε:2p σθε:2p νται:3p "
    "μουν:1s μουνα:1s σουνα:2s όσουν:2s ταν:3s όταν:3s μασταν:1p σασταν:2p νταν:3p ντουσαν:3p ου:2s! "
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
_PARTICIPLE = re.compile(
    r"(μέν|όμεν|ούμεν|ώμεν)(ος|η|ο|οι|ες|α|ου|ης|ων|ους)$|[οώ]ντας$|[οό]ντα$|[οό]ντες$"
)
_ONLY_VERBS_END = re.compile(
    r"(ουμε|ούμε|[αά]με|[εα]τε|[οα]μαι|μαστε|[εα]ται|άω|άει|άνε|[ζν]ω|[ηω]σες|[ηω]σαν|ηκ[αε])$"
)
_PERFECT = re.compile(r"(έχ(ω|εις|ει|ουμε|ετε|ουν|ουνε|οντας)|είχ(α|ες|ε|αμε|ατε|αν|ανε))")
_PARTICLES = words("να ν' θα θ' ας μη μην")
_NOMINATIVE_ARTICLES = {"ο": "Sing", "η": "Sing", "οι": "Plur", "ένας": "Sing"}
_NEUTER_ARTICLES = {"το": "Sing", "τα": "Plur"}
_ACCUSATIVES = words("τον την τη τους τις έναν στο στα στον στην στη στους στις του της των")
_PREPOSITIONS = words(
    "σε σ' με μ' από απ' για γι' προς χωρίς μέχρι κατά μετά παρά ως σαν έως δίχως αντί"
)
_SUBJECT_WORDS = words(
    "ποιος ποιοι κάποιος κάποιοι κανείς κανένας καθένας όλοι πολλοί μερικοί όποιος όσοι οποίος οποίοι"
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
    "βρέχει έβρεχε έβρεξε βρέξει χιονίζει χιόνιζε χιόνισε χιονίσει νυχτώνει νύχτωσε ξημερώνει ξημέρωσε"
)
_TAKE_CLAUSES = words(
    "πρέπει πρόκειται χρειάζομαι αξίζω φαίνομαι αρκώ αρέσω επιτρέπομαι απαγορεύομαι τυχαίνω αποκλείομαι αποκλείω συμβαίνει συμβαίνω"
)
_WITHOUT_OBJECT = words(
    "υπάρχω αρέσω συμβαίνω γίνομαι λείπω έρχομαι φτάνω μένω πονάω απομένω αρχίζω τελειώνω περνάω πέφτω βγαίνω ακολουθώ προκύπτω ανήκω χτυπάω χτυπώ ξεφεύγω ισχύω"
)


def _syllables(form: str) -> int:
    return len(re.findall(r"[αεηιουωάέήίόύώϊϋΐΰ]+", form))


class Greek(RepairingRules):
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
        what="τι ό,τι πού πώς πότε ποιος ποια ποιο ποιον ποιοι πόσο πόσα πόσες πόσοι όπου όσο όσα όποιος όσοι",
        which="που οποίος οποία οποίο οποίοι οποίες οποίου οποίας οποίων οποίους οποίον",
    )
    pronouns = {
        "εγώ": (1, "Sing"),
        "εσύ": (2, "Sing"),
        "εμείς": (1, "Plur"),
        "εσείς": (2, "Plur"),
        **dict.fromkeys(words("αυτός εκείνος"), (3, "Sing")),
        **dict.fromkeys(words("αυτοί εκείνοι"), (3, "Plur")),
    }
    clitics = words("με σε τον την τη το μας σας τους τις τα μου σου του της μ' σ' τ' θα θ' ας")
    negations = words("δεν δε μη μην")
    titles = words("κύριε κυρία κυρίες κύριοι αγαπητέ αγαπητοί αξιότιμε αξιότιμοι")
    never_verbs = _PARTICLES | words(
        "εγώ εδώ κάτω πάνω επάνω έξω πίσω γύρω ενώ μέσω λόγω έστω άνω περαιτέρω ανωτέρω όταν οκτώ οχτώ καλά μετά παρά κατά ορίστε εμείς εσείς εμάς εσάς εμένα εσένα σου ευρώ απέξω παραπάνω παρακάτω"
    )

    gendered_words = meanings(
        he="αυτός εκείνος άντρας άνδρας αγόρι πατέρας μπαμπάς γιος αδελφός αδερφός θείος παππούς φίλος κύριος βασιλιάς",
        she="εκείνη γυναίκα κορίτσι κοπέλα μητέρα μαμά κόρη αδελφή αδερφή θεία γιαγιά φίλη κυρία βασίλισσα",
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
            if word.lower in _PREPOSITIONS or word.lower in _ACCUSATIVES or word.is_punctuation:
                break
            if word.pos not in ("ADJ", "VERB", "NOUN") or word.lower in _EPICENES:
                continue
            kind = "participle" if _PARTICIPLE.search(word.lower) else "adjective"
            kind = "predicate_noun" if word.pos == "NOUN" or word.role == "amod" else kind
            if word.lower.endswith(("ος", "ός", "ας", "άς", "ης", "ής", "ύς")):
                return kind, "he"
            if word.lower.endswith(("η", "ή", "ια", "ιά", "ία", "ισσα", "άλα", "έα")):
                return kind, "she"
        return None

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
        if ending is None or _PARTICIPLE.search(form):
            return frozenset()
        if ending == "ταν" and not lemma.endswith("μαι") and "όταν" not in form:
            ending = "αν"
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
        while previous and previous.lower in self.clitics - _PARTICLES:
            previous = sentence.beside(previous, -1)
        return previous

    def _cannot_be_finite(self, word: Word, sentence: Sentence) -> bool:
        if word.lower.endswith(("ει", "εί")):
            for other in reversed(sentence.words[max(word.index - 4, 0) : word.index]):
                if (
                    other.lower in _PARTICLES
                    or (other.lower in self.openers and other.lower != "και")
                    or other.is_punctuation
                ):
                    break
                if _PERFECT.fullmatch(other.lower):
                    return True
        previous = sentence.lower_beside(word, -1)
        return previous in _NOMINATIVE_ARTICLES or (
            previous.startswith("στ") and previous in _ACCUSATIVES
        )

    def _is_finite(self, word: Word, sentence: Sentence) -> bool:
        if (
            word.lower in self.never_verbs
            or word.is_punctuation
            or self._cannot_be_finite(word, sentence)
        ):
            return False
        host = self._host(word, sentence)
        announced = bool(host and (host.lower in _PARTICLES or host.lower in ("δεν", "δε")))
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

    def _number(self, word: Word) -> str | None:
        if word.pos in ("ADJ", "VERB") and word.lower.endswith(("ος", "ός", "η", "ή", "ο", "ό")):
            return "Sing"
        return super()._number(word)

    def _never_has_subject(self, clause: Clause) -> bool:
        following = {word.lower for word in clause.after[:2]}
        weather = clause.verb.lower in ("κάνει", "έκανε") and following & {"κρύο", "ζέστη"}
        is_about = clause.lemmas == {"πρόκειται"} and following & {"για", "περί"}
        return clause.verb.lower in _WEATHER or bool(weather or is_about)

    def _is_impersonal(self, clause: Clause) -> bool:
        return self._never_has_subject(clause) or clause.lemmas <= {"πρέπει", "πρόκειται"}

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
        if hosted in _PARTICLES or clause.negated:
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
            early = (
                self._nominative(self._left_of(above, earlier[:-1]), clause)
                if 3 in clause.persons
                else None
            )
            return bool(early) or (above.type == "relative" and 3 in clause.persons)
        if above.agreements & clause.agreements:
            if clause.opener and clause.sentence.lower_beside(clause.opener, -1) in _PREPOSITIONS:
                # "Για να" and "χωρίς να" may have any subject, so only a reference can show control.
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
            number = _NOMINATIVE_ARTICLES.get(word.lower)
            if (word.lower in _SUBJECT_WORDS or number) and clause.sentence.lower_beside(
                word, -1
            ) not in ("σαν", "όπως", "ως"):
                if number != "Plur" or "Plur" in clause.numbers:
                    return word.head if number and word.head in stretch and word.head else word
        return None

    def _neuter(self, stretch: list[Word], clause: Clause) -> Word | None:
        """A noun whose form is both nominative and accusative."""
        sentence = clause.sentence
        for word in stretch:
            following = sentence.beside(word, 1)
            previous = sentence.beside(word, -1)
            if previous and (
                previous.lower in _PREPOSITIONS
                or (previous.lower in _ACCUSATIVES and previous.pos != "PRON")
                or (
                    previous.lower in _NEUTER_WORDS | {"όλο"}
                    and previous.index
                    and sentence.lower_beside(previous, -1) in _PREPOSITIONS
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
            elif word.lower in _NEUTER_WORDS and not (
                following
                and following.lower in _ACCUSATIVES
                and following in stretch
                and following.pos == "DET"
            ):
                if ("Plur" if word.lower in ("αυτά", "όλα", "αυτές") else "Sing") in clause.numbers:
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
        if clause.opener and (
            clause.opener.lower in _SUBJECT_WORDS
            or clause.sentence.lower_beside(clause.opener, -1) in _NOMINATIVE_ARTICLES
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
            if is_copula and after[0].lower in _NOMINATIVE_ARTICLES and not clause.question:
                # In "είναι ο αδελφός μου" the only nominative is the predicate.
                if (
                    sum(word.lower in _NOMINATIVE_ARTICLES for word in after) == 1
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
            if any(d.lower in _ACCUSATIVES for d in word.dependents("det")) or word.lower in _TIMES:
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
            and clause.sentence.lower_beside(clause.opener, -2) not in _PREPOSITIONS
            and clause.sentence.lower_beside(clause.opener, -1) not in _ACCUSATIVES
        ):
            if without_object or is_copula or clause.opener.role != "obj":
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
