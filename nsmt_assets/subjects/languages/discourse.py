"""Languages whose verbs give no hint of the subject, and which drop objects too."""

from abc import ABC, abstractmethod

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.languages.generic import CLAUSE_TYPES, Rules


class DiscourseRules(Rules, ABC):
    verbs_agree = False
    question_marks = "?？"
    object_roles = ("obj", "dobj", "iobj")

    @abstractmethod
    def is_predicate(self, word: Word) -> bool: ...

    @abstractmethod
    def is_command(self, clause: Clause) -> bool: ...

    @abstractmethod
    def is_topic(self, word: Word) -> bool:
        """Whether a dependent that is not parsed as the subject is marked like one."""

    def is_impersonal(self, clause: Clause) -> bool:
        return False

    def is_relative(self, predicate: Word) -> bool:
        return predicate.role in ("acl", "amod")

    def _find(self, sentence: Sentence) -> list[Clause]:
        found = []
        for word in filter(self.is_predicate, sentence.words):
            clause = Clause(sentence, word, frozenset(), word)
            clause.type = (
                "relative" if self.is_relative(word) else CLAUSE_TYPES.get(word.role, "main")
            )
            if word.role == "acl" and clause.type == "relative" and not self.is_relative(word):
                clause.type = "complement"
            inside = [word]
            for other in inside:
                inside.extend(c for c in other.children if not self.is_predicate(c))
            inside.sort(key=lambda other: other.index)
            clause.before = [other for other in inside if other.index < word.index]
            clause.after = [other for other in inside if other.index > word.index]
            found.append(clause)
        return found

    def clauses(self, sentence: Sentence) -> list[Clause]:
        found = self._find(sentence)
        for clause in found:
            clause.question = sentence.asks(clause.verb, self.question_marks)
            topics = [
                c for c in clause.predicate.children if not sentence.gold and self.is_topic(c)
            ]
            subjects = [*clause.predicate.dependents("nsubj", "nsubjpass", "csubj"), *topics]
            clause.subject = min(subjects, key=lambda word: word.index, default=None)
        own = {clause.predicate: clause.subject for clause in found}
        for clause in found:
            self._classify(clause, own)
        return found

    def _classify(self, clause: Clause, own: dict[Word, Word | None]) -> None:
        predicate = clause.predicate
        # A subject runs on along a chain of clauses, whichever of them the parser hangs it on.
        chain = [*predicate.ancestors(), *predicate.dependents("advcl", "conj", "dep")]
        partner = next((s for w in chain if (s := own.get(w)) and s.index < predicate.index), None)
        if clause.subject:
            clause.kind = "overt"
        elif self.is_command(clause):
            clause.kind = "imperative"
        elif self.is_impersonal(clause):
            clause.kind = "impersonal"
        elif clause.type == "relative":
            # The noun that it describes is its subject, unless the reference shows another.
            clause.kind = "overt"
        elif partner:
            clause.kind, clause.subject = "shared", partner

    def has_object(self, clause: Clause) -> bool:
        return bool(clause.predicate.dependents(*self.object_roles))
