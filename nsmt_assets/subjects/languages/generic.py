"""What is known of a language, and clauses from a Universal Dependencies tree taken at its word.

The tree rules serve given trees and languages that the learned detector does not know. They also
label the treebanks that it learns from.
"""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.clause import Clause, SubjectKind
from nsmt_assets.subjects.morphology import Reading

_MOODS = {"Imp": "imperative", "Sub": "subjunctive"}
_REACH = 30
"""How many clauses back a subject is looked for."""
_UNMARKED_THIRD_PERSON = {SubjectKind.NULL: 0.75, SubjectKind.IMPERSONAL: 0.25}
"""A tree does not tell "it rains" from "she runs". The figures only say that both are open."""
CLAUSE_TYPES = {
    "conj": "coordinate",
    "ccomp": "complement",
    "csubj": "complement",
    "xcomp": "complement",
    "advcl": "adverbial",
    "acl": "relative",
}


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def meanings(**by_meaning: str) -> dict[str, str]:
    """Each listed word's meaning. A trailing underscore lets a Python keyword be one."""
    return {w: meaning.rstrip("_") for meaning, text in by_meaning.items() for w in text.split()}


def word_lists(**by_label: str) -> dict[str, list[str]]:
    return {label: text.split() for label, text in by_label.items()}


def subject_forms(**by_label: str) -> dict[str, dict[str, list[str]]]:
    return {"subject": word_lists(**by_label)}


def is_tagged_finite(word: Word) -> bool:
    features = word.features
    finite = features.get("VerbForm", "Fin" if "Person" in features else "") == "Fin"
    return word.pos in ("VERB", "AUX") and finite and features.get("Connegative") != "Yes"


def tagged_readings(word: Word) -> frozenset[Reading]:
    person, number = word.features.get("Person", ""), word.features.get("Number", "")
    if person not in ("1", "2", "3") or number not in ("Sing", "Plur"):
        return frozenset()
    mood = _MOODS.get(word.features.get("Mood", ""), "indicative")
    return frozenset({Reading(int(person), number, mood, word.lemma)})


class Rules:
    """Serves any language, unvalidated. The languages with a file of their own refine it."""

    polite_third_person = True
    """Whether a third-person verb can address the listener. Unknown, so it is not an error."""
    verbs_agree = True
    """Whether a verb tells its subject's person. Where it does not, objects are dropped too."""
    reads_endings = False
    """Whether a verb's person is read off its form, and not taken from the tagger."""
    verb_final = False
    has_zero_person = False
    """Whether a third person singular with no subject mostly means anybody, as "one" does."""
    inverts_questions = False
    """Whether a subject pronoun follows the verb of a question."""
    question_marks = "?"
    pronoun_forms: ClassVar[Mapping[str, Mapping[str, list[str]]]] = {}
    """By role and by English label, the words that restore a pronoun; the usual ones first."""
    feminine_forms: ClassVar[Mapping[str, str]] = {}
    """The plural pronouns that have another form for women."""
    has_neuter_pronoun = True
    """Whether one word for "it" fits any noun, so that it can be written in unseen."""
    masked_pronouns: ClassVar[Mapping[str, list[str]]] = {}
    """By English label, the pronouns among which the encoder's language model helps to choose.

    Each is one of its subwords. In Japanese and Korean it lacks too many of them to help.
    """
    negations: frozenset[str] = frozenset()
    clitics: frozenset[str] = frozenset()
    genderless_pronouns: frozenset[str] = frozenset()
    gendered_words: ClassVar[Mapping[str, str]] = {}
    """Pronouns and nouns that are used only of men (he) or only of women (she)."""

    def agreeing_word(self, clause: Clause) -> tuple[str, str] | None:
        """The kind of word that shows the subject's gender, and that gender: he or she."""
        return None

    def politeness(self, clause: Clause) -> str | None:
        """humble, if the verb's form lowers its subject; honorific, if it raises it."""
        return None

    def fitted(self, form: str, clause: Clause) -> str:
        """Give one of `pronoun_forms` in the gender, script or register of its sentence."""
        features = clause.predicate.features
        is_feminine = (features.get("Gender"), features.get("Number")) == ("Fem", "Plur")
        return self.feminine_forms.get(form, form) if is_feminine else form

    def grammatical_gap(self, sentence: Sentence, gap: int) -> int:
        """Move a subject's place, by a word's index, where a parser's slip has left it wrong."""
        return gap

    def pronoun(self, word: Word, sentence: Sentence) -> str | None:
        """Where verbs do not agree: the English label of a word that is a pronoun."""
        return None

    def may_be_speaker(self, word: Word) -> bool:
        """Whether the word could be the subject I or we."""
        return word.pos == "PRON"

    def has_room_for(self, label: str, clause: Clause) -> bool:
        """Whether the English subject could be written into a clause that lacks it."""
        return True

    def clings_to_verb(self, word: Word) -> bool:
        """Whether a subject pronoun stands before this word, not between it and the verb."""
        return word.lower in self.negations | self.clitics

    def has_object(self, clause: Clause) -> bool:
        return True

    def is_common_word(self, word: str) -> bool:
        """Whether a sentence's first word should lose its capital before parsing."""
        return False

    def readings(self, form: str) -> frozenset[Reading]:
        """The finite verbs that a lower-cased word could be."""
        return frozenset()

    def verb_readings(self, verb: Word) -> frozenset[Reading]:
        """Those of a word that is known to be a finite verb."""
        return self.readings(verb.lower)

    def verb_near(self, word: Word, sentence: Sentence) -> Word:
        """The verb that is meant where the tagger marks a word that only leans on one."""
        return word

    def is_surely_verb(self, word: Word) -> bool:
        """Whether the word's form leaves no doubt that it is a finite verb."""
        return False

    def stated_pronoun(self, clause: Clause) -> Word | None:
        """A pronoun beside the verb that can only be its subject."""
        return None

    def tagged_verbs(self, sentence: Sentence) -> list[Word]:
        by_predicate: dict[Word, Word] = {}
        for word in filter(is_tagged_finite, sentence.words):
            predicate = word.head if word.head and word.role in ("aux", "cop") else word
            if predicate not in by_predicate or not tagged_readings(by_predicate[predicate]):
                by_predicate[predicate] = word
        return sorted(by_predicate.values(), key=lambda word: word.index)

    def outline(self, sentence: Sentence, verbs: Sequence[Word]) -> list[Clause]:
        """A clause around each verb, with all but its subject."""
        places = [-1, *(verb.index for verb in verbs), len(sentence.words)]
        clauses = []
        for verb, low, high in zip(verbs, places, places[2:], strict=False):
            head = verb.head if verb.role in ("aux", "cop") else None
            # A parser may hang an auxiliary on a word of another clause.
            predicate = head if head and (sentence.gold or low < head.index < high) else verb
            is_tagged = sentence.gold or not self.reads_endings
            readings = tagged_readings(verb) if is_tagged else self.verb_readings(verb)
            clause = Clause(sentence, verb, readings, predicate)
            clause.type = CLAUSE_TYPES.get(predicate.role, "main")
            clause.negated = any(
                w.features.get("Polarity") == "Neg" for w in [predicate, *predicate.children]
            )
            clause.question = sentence.asks(verb, self.question_marks)
            clauses.append(clause)
        return clauses

    def clauses(self, sentence: Sentence, verbs: Sequence[Word] | None = None) -> list[Clause]:
        """By the tree alone, around the verbs that it tags unless others are given."""
        found = self.outline(sentence, self.tagged_verbs(sentence) if verbs is None else verbs)
        for at, clause in enumerate(found):
            near = found[max(at - _REACH, 0) : at], found[at + 1 : at + 2]
            self._decide(clause, *near)
            self.finish(clause, *near)
        return found

    def reweigh(self, clause: Clause, previous: Clause | None) -> None:
        """Move the learned detector's probabilities where the grammar knows better."""

    def finish(self, clause: Clause, earlier: list[Clause], later: list[Clause]) -> None:
        """Note what follows from the clause's kind, whichever detector found it."""

    def parsed_subject(self, predicate: Word) -> Word | None:
        return next(iter(predicate.dependents("nsubj", "nsubjpass", "csubj")), None)

    def is_imperative(self, clause: Clause, earlier: list[Clause]) -> bool:
        return clause.verb.features.get("Mood") == "Imp"

    def is_impersonal(self, clause: Clause) -> bool:
        """Of a clause that has no subject."""
        expletives = ("expl:impers", "expl:pass")
        by_tree = any(child.relation in expletives for child in clause.predicate.children)
        return by_tree or clause.verb.features.get("Person") == "0"

    def tells_time_or_weather(self, clause: Clause) -> bool:
        """Such clauses are too rare in treebanks to be learnt, and few enough to be listed."""
        return False

    def is_controlled(self, clause: Clause, earlier: list[Clause]) -> bool:
        """Whether a finite verb does an infinitive's work, under a verb that gives its subject."""
        return False

    def _decide(self, clause: Clause, earlier: list[Clause], later: list[Clause]) -> None:
        clause.subject = self.parsed_subject(clause.predicate)
        first = clause.predicate.head if clause.predicate.role == "conj" else None
        partner = next((other for other in earlier if other.predicate is first), None)
        if clause.subject:
            clause.kind = SubjectKind.OVERT
        elif self.is_imperative(clause, earlier):
            clause.kind = SubjectKind.IMPERATIVE
        elif partner and self._can_share(clause, partner):
            clause.kind, clause.subject = SubjectKind.SHARED, partner.subject
        elif self.is_impersonal(clause):
            clause.kind = SubjectKind.IMPERSONAL
        elif self.is_controlled(clause, earlier):
            clause.kind = SubjectKind.SHARED
        elif 3 in clause.persons or not clause.readings:
            clause.probabilities = dict(_UNMARKED_THIRD_PERSON)

    @staticmethod
    def _can_share(clause: Clause, partner: Clause) -> bool:
        """Coordination shares only an overt subject, and only between verbs that agree."""
        agree = clause.agreements & partner.agreements or not (clause.readings or partner.readings)
        return bool(agree) and partner.subject is not None
