"""What kind of subject a word is, and which subject a clause without its own takes."""

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.english.clause import EnglishClause, Subject
from nsmt_assets.subjects.english.predicates import is_verb
from nsmt_assets.subjects.english.words import HEDGE, PARTICIPANTS, PRONOUNS, RELATIVES

_FARTHEST_PARTNER = 8
"""In clauses."""


def subject_of(word: Word, predicate: Word, sentence: Sentence) -> Subject:
    for hedge in HEDGE.finditer(sentence.text, max(word.start - 12, 0), word.end + 12):
        if hedge.start() < word.end and word.start < hedge.end():
            return Subject("he/she", hedge[0], hedge.start(), hedge.end(), [])
    if word.lower in RELATIVES and predicate.role == "relcl" and predicate.head:
        # "We, who voted against" and "the screen, which broke" name their subjects.
        described = subject_of(predicate.head, predicate.head, sentence)
        if described.label in PRONOUNS.values() and described.text not in ("this", "that"):
            return described
        return Subject("relative", word.lower, word.start, word.end, described.names)
    label = _label(word)
    names = [w.lemma for w in [word, *word.dependents("compound", "conj", "appos")]]
    previous = sentence.beside(word, -1)
    return Subject(
        label,
        word.lower,
        word.start,
        word.end,
        names if label in ("noun", "nouns") else [],
        word.lower == "that" and previous is not None and previous.pos in ("VERB", "ADJ"),
    )


def _label(word: Word) -> str:
    joined = {other.lower for other in [word, *word.dependents("conj")] if not is_verb(other)}
    if word.role == "expl" or word.lower == "there":
        return "there"
    if word.lower in RELATIVES - {"that"}:
        return "relative"
    if is_verb(word):
        return "clause"
    if len(joined) > 1:
        return "we" if joined & {"i", "we", "me"} else "you" if "you" in joined else "nouns"
    if word.lower in PRONOUNS and word.text != "US":
        return PRONOUNS[word.lower]
    whole = [w for of in word.dependents("prep") for w in of.dependents("pobj")]
    if word.pos != "NOUN" and whole and whole[0].lower in ("us", "you", "them"):
        return PRONOUNS[whole[0].lower]
    return "nouns" if word.tag in ("NNS", "NNPS") else "noun"


def share_subjects(clauses: dict[Word, EnglishClause], sentence: Sentence) -> None:
    """Give each clause without a subject the one that it shares or is controlled by."""
    places = {predicate: at for at, predicate in enumerate(clauses)}
    listed = list(clauses.values())
    # Finite clauses share from the left, and a gerund may take its subject from the right.
    for predicate in sorted(clauses, key=lambda word: (not clauses[word].finite, word.index)):
        clause, at = clauses[predicate], places[predicate]
        if clause.subject:
            continue
        governor = next((word for word in predicate.ancestors() if word in clauses), None)
        above = clauses[governor] if governor else None
        earlier = _in_same_sentence(clause, listed[max(at - _FARTHEST_PARTNER, 0) : at], sentence)
        if predicate.role == "conj" and above:
            clause.finite = above.finite or (clause.finite and predicate.tag != "VB")
            clause.imperative = above.imperative or (clause.imperative and not above.subject)
            if above.subject and not predicate.dependents("mark"):
                _share(clause, above.subject, earlier)
            elif not above.imperative:
                _run_on(clause, predicate, earlier, sentence)
        elif clause.finite:
            clause.imperative = clause.imperative and (clause.type == "main" or not earlier)
            _run_on(clause, predicate, earlier, sentence)
        elif governor and above:
            _control(clause, predicate, governor, above, sentence)
            clause.other_subjects = [c.subject for c in earlier if c.subject]
            is_chain = predicate.role in ("xcomp", "advcl") and clause.subject is above.subject
            if is_chain and 0 < predicate.index - governor.index < 5:
                clause.controller = places[governor]


def _in_same_sentence(
    clause: EnglishClause, earlier: list[EnglishClause], sentence: Sentence
) -> list[EnglishClause]:
    between = sentence.words[earlier[0].head : clause.head] if earlier else []
    start = max((word.index for word in between if word.text in (".", "?", "!")), default=-1)
    return [other for other in earlier if other.head > start and other.finite]


def _share(clause: EnglishClause, subject: Subject, earlier: list[EnglishClause]) -> None:
    clause.subject, clause.imperative = subject, False
    clause.source_of_subject = "coordination" if clause.finite else "control"
    clause.other_subjects = [c.subject for c in earlier if c.subject and c.type != "relative"]


def _run_on(
    clause: EnglishClause, predicate: Word, earlier: list[EnglishClause], sentence: Sentence
) -> None:
    """A list of predicates shares its subject, however the parser has joined them."""
    first = min(word.index for word in [predicate, *predicate.dependents("aux", "auxpass")])
    before = [w for w in sentence.words[max(first - 4, 0) : first] if w.pos != "ADV"]
    is_listed = bool(before) and before[-1].lower in (",", ";", "and", "but", "or")
    partners = [c for c in earlier if c.subject and c.type in ("main", "coordinate")]
    says_please = any(word.lower == "please" for word in predicate.children)
    if is_listed and partners and partners[-1].subject and not says_please:
        _share(clause, partners[-1].subject, earlier)


def _control(
    clause: EnglishClause, predicate: Word, governor: Word, above: EnglishClause, sentence: Sentence
) -> None:
    objects = [w for w in governor.dependents("dobj", "dative") if w.index < predicate.index]
    is_named = objects and objects[-1].lower in PARTICIPANTS and predicate.role == "xcomp"
    clause.subject = subject_of(objects[-1], governor, sentence) if is_named else above.subject
    clause.source_of_subject = "control" if clause.subject else "none"
