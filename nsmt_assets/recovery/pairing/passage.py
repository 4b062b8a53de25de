"""A sentence as a matcher sees it: what its clauses say, with no English subject left in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.clause import Clause, SubjectKind
from nsmt_assets.subjects.english.clause import EnglishClause
from nsmt_assets.subjects.english.words import NOMINATIVES, PRONOUNS
from nsmt_assets.subjects.judge.facts import word_weight
from nsmt_assets.text.scripts import UNSPACED

_WITHOUT_AGREEMENT = {"was": "were", "'m": "are", "'re": "are", "am": "are", "be": "are"}


@dataclass(frozen=True)
class Outline:
    """A clause, as places among its passage's words."""

    key: tuple[int, ...]
    """The verb, or what a copula says of the subject."""
    words: tuple[int, ...]
    finite: bool
    negated: bool
    link: str | None


@dataclass(frozen=True)
class Passage:
    words: tuple[str, ...]
    weights: tuple[float, ...]
    """How much each word says: nothing for punctuation, little for a function word."""
    clauses: tuple[Outline, ...]
    spaced: bool = True


def source_passage(sentence: Sentence, clauses: Sequence[Clause], language: str) -> Passage:
    outlines, verbs = [], {word for c in clauses for word in (c.verb, c.predicate)}
    for clause in clauses:
        own = {clause.verb, clause.predicate, *clause.before, *clause.after}
        if clause.subject and clause.kind == SubjectKind.OVERT:
            own -= set(clause.subject.subtree()) - {clause.verb, clause.predicate}
        key = {clause.verb.index, clause.predicate.index}
        words = tuple(sorted(word.index for word in own))
        finite = not (clause.helper and clause.kind == SubjectKind.SHARED)
        outlines.append(Outline(tuple(sorted(key)), words, finite, clause.negated, clause.link))
    return Passage(
        tuple(word.text for word in sentence.words),
        tuple(1.0 if w in verbs and w.pos != "AUX" else word_weight(w) for w in sentence.words),
        tuple(outlines),
        language not in UNSPACED,
    )


def _unmarked(word: Word) -> str:
    """A verb's agreement would give its subject away."""
    form = word.lemma if word.tag == "VBZ" else word.lower
    return form if word.tag == "VB" and form == "be" else _WITHOUT_AGREEMENT.get(form, form)


def english_passage(sentence: Sentence, clauses: Sequence[EnglishClause]) -> Passage:
    """A passive keeps a noun that is its subject, since that is the active clause's object."""
    hidden = {word.index for word in sentence.words if word.lower in NOMINATIVES}
    for clause in clauses:
        if not clause.passive or (clause.subject and clause.subject.text in PRONOUNS):
            hidden.update(clause.subject_places)
    hidden -= {clause.head for clause in clauses}
    shown = [word for word in sentence.words if word.index not in hidden]
    places = {word.index: place for place, word in enumerate(shown)}

    def placed(indices: Iterable[int]) -> tuple[int, ...]:
        return tuple(sorted({places[index] for index in indices if index in places}))

    # "Want" says little without the "to cancel the order" that follows it.
    spans = [list(clause.places) for clause in clauses]
    for clause, span in reversed(list(zip(clauses, spans, strict=True))):
        if clause.controller is not None:
            spans[clause.controller] += span
    outlines = []
    for clause, span in zip(clauses, spans, strict=True):
        head = sentence.words[clause.head]
        if clause.type == "relative" and head.head and clause.label not in (None, "relative"):
            # "The red one that I picked" says what was picked.
            noun = head.head
            span = [*span, *(w.index for w in [noun, *noun.dependents("amod", "compound")])]
        if head.head and head.head.lemma == "be" and clause.link == "what" and head.role == "csubj":
            # "What I need is a coat" says that a coat is needed.
            span = [
                *span,
                *(w.index for own in head.head.dependents("attr") for w in own.subtree()),
            ]
        said = head.dependents("acomp", "attr") if clause.lemma == "be" else []
        key = [word.index for word in [head, *said]]
        outlines.append(
            Outline(placed(key), placed(span + key), clause.finite, clause.negated, clause.link)
        )
    return Passage(tuple(map(_unmarked, shown)), tuple(map(word_weight, shown)), tuple(outlines))
