"""Cutting a sentence into clauses at the words that open them."""

from itertools import pairwise

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.languages.verbs import COORDINATING, STOPS, VerbFinder

_COMPLEMENTS = ("that", "what", "to")


class ClauseCutter(VerbFinder):
    def _find(self, sentence: Sentence) -> list[Clause]:
        if sentence.gold:
            clauses = super()._find(sentence)
        else:
            verbs = self._finite_verbs(sentence)
            clauses = [
                Clause(
                    sentence,
                    verb,
                    self._readings_in_context(verb, sentence),
                    self._predicate(verb, verbs),
                )
                for verb in verbs
            ]
        edges = [-1, *(clause.verb.index for clause in clauses)]
        for clause, (previous, own) in zip(clauses, pairwise(edges), strict=True):
            self._open(clause, sentence.words[previous + 1 : own], previous < 0)
        for clause, following in zip(clauses, [*clauses[1:], None], strict=False):
            end = len(sentence.words)
            if following:
                end = (following.opener or following.verb).index
            after = sentence.words[clause.verb.index + 1 : end]
            stop = next((n for n, word in enumerate(after) if word.text in STOPS), len(after))
            clause.after = after[:stop]
        return clauses

    @staticmethod
    def _predicate(verb: Word, verbs: list[Word]) -> Word:
        head = verb.head
        if not head or verb.role not in ("aux", "cop") or head in verbs:
            return verb
        low, high = sorted((verb.index, head.index))
        return verb if any(low < other.index < high for other in verbs) else head

    def _open(self, clause: Clause, stretch: list[Word], is_first: bool) -> None:
        """Find the clause's opener among the words since the previous verb."""
        start = max((n + 1 for n, word in enumerate(stretch) if word.text in STOPS), default=0)
        stretch, is_first = stretch[start:], is_first or start > 0
        openers = [w for w in stretch if self._opens(w, clause, stretch, is_first)]
        subordinating = [word for word in openers if self._link(word) not in COORDINATING]
        clause.opener = next(reversed(subordinating or openers), None)
        clause.before = [w for w in stretch if not clause.opener or w.index > clause.opener.index]
        clause.negated = clause.negated or any(
            word.lower in self.negations for word in [*clause.before[-3:], clause.verb]
        )
        clause.link = self._link(clause.opener) if clause.opener else None
        if clause.opener and self._is_relative(clause.opener, clause):
            clause.type, clause.link = "relative", "which"
        elif clause.link in COORDINATING:
            clause.type = "main" if is_first else "coordinate"
        elif (
            clause.link is None
            or (is_first and clause.link == "what")
            or (
                is_first
                and clause.sentence.asks(clause.verb, self.question_marks)
                and clause.link != "if"
            )
        ):
            clause.type = "main"
        else:
            clause.type = "complement" if clause.link in _COMPLEMENTS else "adverbial"

    def _opens(self, word: Word, clause: Clause, stretch: list[Word], is_first: bool) -> bool:
        link = self._link(word)
        if link is None:
            return False
        between = [other for other in stretch if other.index > word.index]
        if not any(other.is_nominal and not self._clings(other) for other in between):
            return True
        if link in COORDINATING:
            # "And" opens the clause only if it does not join two of its words.
            follows_comma = clause.sentence.lower_beside(word, -1) in ("", ",")
            # After a verb, with no comma to part the clauses, the last "and" must do it.
            is_last = not any(self._link(other) or other.text == "," for other in between)
            leads = is_last and len(between) <= 4 and not any(w.pos == "ADP" for w in between[:1])
            joins_clauses = not is_first and (leads or word.head is clause.predicate)
            return link == "but" or follows_comma or joins_clauses
        return word.role != "case" and (link != "as" or word.head is clause.predicate)

    def _is_relative(self, opener: Word, clause: Clause) -> bool:
        return clause.link == "which"

    def _left_of(self, clause: Clause, earlier: list[Clause]) -> list[Word]:
        """Where a subject may stand before the verb: also before clauses set into this one."""
        own = clause.before
        if clause.opener or not earlier or (own and own[0].index > earlier[-1].verb.index + 1):
            return own
        # Up to the first comma, the words still belong to the previous verb.
        own = own[next((n for n, word in enumerate(own) if word.text == ","), len(own)) :]
        for index in reversed(range(len(earlier))):
            inset = earlier[index]
            if not inset.opener or inset.type == "main":
                break
            start = earlier[index - 1].verb.index + 1 if index else 0
            outer = clause.sentence.words[start : inset.opener.index]
            begins = [n + 1 for n, word in enumerate(outer) if self._begins_anew(word)]
            if begins or not index:
                return outer[max(begins, default=0) :] + own
        return own

    def _begins_anew(self, word: Word) -> bool:
        conjunction = word.pos != "PRON" and self._link(word) in ("that", "because", "if", "but")
        return conjunction or word.text in STOPS
