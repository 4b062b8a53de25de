"""The clause and the subject of a translation that the judge has pointed at."""

from dataclasses import dataclass, replace

from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.subjects.english.clause import EnglishClause, Subject
from nsmt_assets.subjects.english.clauses import english_clauses
from nsmt_assets.subjects.english.subjects import subject_of
from nsmt_assets.subjects.judge.answers import Outcome, Reading
from nsmt_assets.subjects.judge.facts import english_text
from nsmt_assets.subjects.judge.scene import English
from nsmt_assets.subjects.matching.pairing import lift_infinitives


@dataclass(frozen=True)
class Translation:
    """An English sentence, parsed in its canonical form."""

    sentence: Sentence
    clauses: list[EnglishClause]
    text: English

    @classmethod
    def of(cls, sentence: Sentence) -> "Translation":
        clauses = english_clauses(sentence)
        return cls(sentence, clauses, english_text(sentence, clauses))

    def clause_at(self, reading: Reading) -> int | None:
        """Its place among the clauses. The "go" of "I have to go" counts as part of "have"."""
        at = self.text.clauses[reading.predicate]
        if at < 0 or reading.outcomes[Outcome.OMITTED] >= 0.5:
            return None
        return lift_infinitives([at], self.clauses, claimed=set())[0]

    def own_clause_at(self, reading: Reading) -> EnglishClause | None:
        """The clause of the very word, which may be an infinitive's."""
        at = self.text.clauses[reading.predicate]
        return self.clauses[at] if at >= 0 else None

    def subject_at(self, reading: Reading) -> Subject | None:
        if reading.subject is None:
            return None
        word, clause = self.sentence.words[reading.subject], self.own_clause_at(reading)
        if clause and clause.subject and clause.subject.start <= word.start < clause.subject.end:
            return replace(clause.subject)
        if word.is_punctuation:
            return None
        return subject_of(word, word.head or word, self.sentence)
