"""Languages whose verbs give no hint of the subject, and which drop objects too."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.clause import Clause, SubjectKind
from nsmt_assets.subjects.languages.generic import Rules

_CHAINED = ("advcl", "conj", "parataxis", "dep", "xcomp")


class DiscourseRules(Rules, ABC):
    verbs_agree = False
    reads_endings = True
    question_marks = "?？"
    question_endings: tuple[str, ...] = ()
    """How a question ends when it has no question mark."""
    object_roles = ("obj", "dobj", "iobj")

    @abstractmethod
    def is_predicate(self, word: Word) -> bool:
        """In a tree that is believed."""

    def is_relative(self, predicate: Word) -> bool:
        return predicate.role in ("acl", "amod")

    def is_dependent_form(self, clause: Clause, earlier: list[Clause]) -> bool:
        """Whether it is a step of another clause's action, with no subject of its own to drop."""
        return False

    def has_object(self, clause: Clause) -> bool:
        return bool(clause.predicate.dependents(*self.object_roles))

    def tagged_verbs(self, sentence: Sentence) -> list[Word]:
        return list(filter(self.is_predicate, sentence.words))

    def outline(self, sentence: Sentence, verbs: Sequence[Word]) -> list[Clause]:
        clauses = super().outline(sentence, verbs)
        heads = {clause.predicate for clause in clauses}
        for clause in clauses:
            if clause.type == "relative" or self.is_relative(clause.predicate):
                clause.type = "relative" if self.is_relative(clause.predicate) else "complement"
            inside = [clause.predicate]
            for word in inside:
                inside.extend(child for child in word.children if child not in heads)
            inside.sort(key=lambda word: word.index)
            clause.before = [word for word in inside if word.index < clause.verb.index]
            clause.after = [word for word in inside if word.index > clause.verb.index]
            clause.question |= self.ending(clause).endswith(self.question_endings)
        return clauses

    @staticmethod
    def ending(clause: Clause) -> str:
        """The clause from its verb on, without spaces or punctuation."""
        return "".join(w.text for w in [clause.verb, *clause.after] if not w.is_punctuation)

    def _decide(self, clause: Clause, earlier: list[Clause], later: list[Clause]) -> None:
        clause.subject = self.parsed_subject(clause.predicate)
        if clause.subject:
            clause.kind = SubjectKind.OVERT
        elif self.is_imperative(clause, earlier):
            clause.kind = SubjectKind.IMPERATIVE
        elif self.is_impersonal(clause):
            clause.kind = SubjectKind.IMPERSONAL
        elif clause.type == "relative":
            # The noun that it describes is taken for its subject.
            clause.kind = SubjectKind.OVERT
        elif subject := self._running_subject(clause, earlier):
            clause.kind, clause.subject = SubjectKind.SHARED, subject
        elif self.is_dependent_form(clause, earlier):
            clause.kind = SubjectKind.SHARED

    def _running_subject(self, clause: Clause, earlier: list[Clause]) -> Word | None:
        """A subject runs on along a chain of clauses, whichever of them the tree hangs it on."""
        line = [clause.predicate, *clause.predicate.ancestors()]
        chain = [o.predicate for o in earlier if _first_of(o.predicate) is _first_of(line[0])]
        subjects = filter(None, map(self.parsed_subject, [*line, *chain]))
        before = [word for word in subjects if word.index < clause.verb.index and word not in line]
        return max(before, key=lambda word: word.index, default=None)


def _first_of(predicate: Word) -> Word:
    """The head of the chain of clauses that holds it."""
    while predicate.head and predicate.role in _CHAINED:
        predicate = predicate.head
    return predicate
