"""Greek verbs, whose endings are nearly unambiguous once a word is known to be a verb."""

import re
from itertools import takewhile
from typing import ClassVar

from nsmt_assets.parsing.sentence import Word
from nsmt_assets.subjects.clause import Clause, SubjectKind
from nsmt_assets.subjects.languages.agreeing import AgreeingRules
from nsmt_assets.subjects.languages.generic import (
    is_tagged_finite,
    meanings,
    words,
)
from nsmt_assets.subjects.morphology import Conjugation, Reading, lexicon, table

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
PARTICIPLE = re.compile(
    r"(μέν|όμεν|ούμεν|ώμεν)(ος|η|ο|οι|ες|α|ου|ης|ων|ους)$|[οώ]ντας$|[οό]ντα$|[οό]ντες$"
)
_MODALS = words("πρέπει έπρεπε μπορεί πρόκειται επρόκειτο χρειάζεται χρειαζόταν χρειαστεί")
_TO = words("να ν'")
_BEFORE_AN_ADJUNCT = words("για ώστε χωρίς αντί δίχως προκειμένου")
PARTICLES = words("να ν' θα θ' ας μη μην")
ACCUSATIVES = words("τον την τη τους τις έναν στο στα στον στην στη στους στις του της των")
PREPOSITIONS = words(
    "σε σ' με μ' από απ' για γι' προς χωρίς μέχρι κατά μετά παρά ως σαν έως δίχως αντί"
)


class GreekVerbs(AgreeingRules):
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
    never_verbs = PARTICLES | words(
        "εγώ εδώ κάτω πάνω επάνω έξω πίσω γύρω ενώ μέσω λόγω έστω άνω περαιτέρω ανωτέρω όταν "
        "οκτώ οχτώ καλά μετά παρά κατά ορίστε εμείς εσείς εμάς εσάς εμένα εσένα σου ευρώ απέξω "
        "παραπάνω παρακάτω"
    )

    def is_common_word(self, word: str) -> bool:
        return word in lexicon("el") and (lexicon("el")[word].islower())

    def readings(self, form: str) -> frozenset[Reading]:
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

    def is_only_verb(self, form: str) -> bool:
        return True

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

    def verb_readings(self, verb: Word) -> frozenset[Reading]:
        lemma = lexicon("el").get(verb.lower) or verb.lemma
        return self.readings(verb.lower) or self._by_ending(verb.lower, lemma)

    def _particles(self, clause: Clause) -> set[str]:
        """The particles, negations and clitics that lean on the verb."""
        near = clause.sentence.words[max(clause.verb.index - 4, 0) : clause.verb.index]
        leaning = PARTICLES | self.clitics | self.negations
        return set(takewhile(leaning.__contains__, (word.lower for word in reversed(near))))

    def is_imperative(self, clause: Clause, earlier: list[Clause]) -> bool:
        """A subjunctive in a main clause commands too: "μη φύγεις", "ας πάμε"."""
        particles = self._particles(clause)
        is_main = clause.predicate.role in ("root", "parataxis") and not clause.question
        orders = clause.persons == {2} and particles & {"μη", "μην", "να"} and clause.type == "main"
        by_particle = "ας" in particles or bool(is_main and orders and not earlier)
        return by_particle or super().is_imperative(clause, earlier)

    def is_controlled(self, clause: Clause, earlier: list[Clause]) -> bool:
        """A να clause whose subject is the subject or the object of the verb above."""
        predicate = clause.predicate
        above = next((other for other in earlier if other.predicate is predicate.head), None)
        if not self._particles(clause) & _TO or predicate.role == "csubj":
            return False
        if above and above.kind == SubjectKind.IMPERSONAL:
            return False
        if above and predicate.role == "conj":
            return above.kind == SubjectKind.SHARED
        return predicate.role == "xcomp" or bool(above and above.agreements & clause.agreements)

    def reweigh(self, clause: Clause, previous: Clause | None) -> None:
        """Only a personal verb controls a να clause. After "για" or πρέπει its subject is free.

        English may still use an infinitive, so enough is left for the reference to decide.
        """
        super().reweigh(clause, previous)
        if clause.lemmas == {"πρέπει"} and clause.sentence.lower_beside(clause.verb, 1) in _TO:
            clause.rule_out(SubjectKind.IMPERSONAL, SubjectKind.OVERT)
        if clause.link == "to" and clause.opener:
            is_adjunct = clause.sentence.lower_beside(clause.opener, -1) in _BEFORE_AN_ADJUNCT
            if is_adjunct or (previous and previous.lemmas == {"πρέπει"}):
                clause.shift(SubjectKind.SHARED, SubjectKind.NULL, 0.6)

    def finish(self, clause: Clause, earlier: list[Clause], later: list[Clause]) -> None:
        """English says "θέλω να φύγω" and "πρέπει να φύγω" in one clause."""
        is_infinitive = clause.kind == SubjectKind.SHARED and bool(self._particles(clause) & _TO)
        leads = bool(later) and later[0].link == "to" and len(clause.after) <= 4
        is_modal = (
            leads
            and clause.kind in (SubjectKind.OVERT, SubjectKind.IMPERSONAL)
            and clause.verb.lower in _MODALS
        )
        # "Ο Νίκος μπορεί να έρθει" has one subject, and it is μπορεί that carries it.
        if is_modal and clause.verb.lower.startswith("μπορ"):
            is_modal = clause.subject is None or clause.subject.pos in ("VERB", "AUX")
        clause.helper = is_infinitive or is_modal
