"""The clauses of an English sentence and their subjects, as plain data."""

import re
from dataclasses import dataclass, field

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.languages.generic import meanings, words

HEDGE = re.compile(r"\b(?:s?he ?(?:/| or ) ?s?he|s/he|s?he \((?:or )?s?he\))(?!\w)|\(s\)he\b", re.I)
"""An output that declines to choose: "he/she", "she or he", "(s)he"."""

_PRONOUNS = meanings(
    I="i me",
    we="we us 's",
    you="you",
    he="he him",
    she="she her",
    it="it this that",
    they="they them these those",
)
_PARTICIPANTS = meanings(
    I="me my mine myself",
    we="us our ours ourselves",
    you="you your yours yourself yourselves",
    he="him his himself",
    she="her hers herself",
    it="its itself",
    they="them their theirs themselves",
)
_OBJECTS = meanings(I="me", we="us", you="you", he="him", she="her", it="it", they="them")
_NOMINATIVES = words("i we he she they")
_RELATIVES = words("who which that what whoever whatever")
_SUBJECTS = ("nsubj", "nsubjpass", "expl", "csubj", "csubjpass")
_FINITE_TAGS = ("VBD", "VBP", "VBZ", "MD")
_LINKS = meanings(
    and_="and nor",
    but="but yet",
    or_="or",
    that="that",
    because="because since",
    if_="if whether unless",
    when="when while until before after once whenever",
    although="although though",
    as_="as",
    what="what who where how why whom",
)
_TYPES = {
    "conj": "coordinate",
    "ccomp": "complement",
    "xcomp": "complement",
    "pcomp": "complement",
    "csubj": "complement",
    "advcl": "adverbial",
    "relcl": "relative",
    "acl": "relative",
}


@dataclass
class Subject:
    label: str
    """I, we, you, he, she, it, they, he/she, noun, nouns, there, relative or clause."""
    text: str
    start: int
    end: int
    names: list[str]
    """The lemmas of a noun phrase's nouns."""


@dataclass
class EnglishClause:
    lemma: str
    verb: str
    helpers: list[str]
    words: list[str]
    """The lemmas of what the clause says, but for its subject."""
    type: str
    link: str | None
    position: float
    negated: bool
    finite: bool
    subject: Subject | None
    source_of_subject: str
    """own, coordination, control or none."""
    imperative: bool
    passive: bool
    extraposed: bool
    """Whether an empty "it" stands in for a later clause: "it is vital to act"."""
    transitive: bool
    agent: str | None
    participants: list[str]
    """The labels of its possessives and object pronouns."""
    controller: int | None = None
    """For the "go" of "I have to go", the index of the clause whose subject it takes."""
    objects: list[str] = field(default_factory=list)
    """The label of each object; "noun" for one that is no personal pronoun."""
    head: int = 0
    """Its predicate's place among the sentence's words."""


def participants(sentence: Sentence) -> list[str]:
    return _participants(sentence.words)


def _participants(among: list[Word]) -> list[str]:
    return [
        _PARTICIPANTS[w.lower]
        for w in among
        if w.lower in _PARTICIPANTS and w.role not in _SUBJECTS
    ]


def english_clauses(sentence: Sentence) -> list[EnglishClause]:
    predicates = [word for word in sentence.words if _is_predicate(word, sentence)]
    own = _own_subjects(sentence, predicates)
    predicates = [
        word
        for word in sentence.words
        if (word in predicates or word in own) and not _is_tag(word, sentence)
    ]
    clauses: dict[Word, EnglishClause] = {}
    for predicate in predicates:
        clauses[predicate] = _clause(predicate, own.get(predicate), predicates, sentence)
    for predicate in sorted(predicates, key=lambda word: len(list(word.ancestors()))):
        _inherit(predicate, clauses, sentence)
    return list(clauses.values())


def _is_verb(word: Word) -> bool:
    return word.tag.startswith("VB") or word.tag == "MD"


def _is_predicate(word: Word, sentence: Sentence) -> bool:
    if word.role in ("aux", "auxpass") and word.head and _is_verb(word.head):
        return False
    if word.tag in ("VBN", "VBG") and word.role in ("amod", "acomp", "prep", "compound", "attr"):
        return False
    joins_verb = word.role == "conj" and word.head is not None and _is_verb(word.head)
    if joins_verb and word.pos == "NOUN" and not word.dependents("det", "poss", "amod", "compound"):
        # The tagger reads the second verb of "I sing and dance" as a noun.
        return sentence.lower_beside(word, -1) in _LINKS
    return _is_verb(word) and any(character.isalpha() for character in word.text)


def _is_tag(word: Word, sentence: Sentence) -> bool:
    """The ", didn't I?" of a tag question is no clause of the source."""
    rest = [other.lower for other in sentence.words[word.index + 1 :] if other.lower != "n't"]
    return (
        sentence.lower_beside(word, -1) == ","
        and word.lemma in ("be", "do", "have", "can", "will")
        and (len(rest) == 2 and rest[0] in _PRONOUNS and rest[1] == "?" and word.index > 2)
    )


def _own_subjects(sentence: Sentence, predicates: list[Word]) -> dict[Word, Word]:
    """Each predicate's subject. A nominative pronoun always is one, whatever the parser says."""
    found: dict[Word, Word] = {}
    for predicate in predicates:
        heads = [predicate, *predicate.dependents("aux", "auxpass")]
        candidates = [word for head in heads for word in head.dependents(*_SUBJECTS)]
        first = min(heads, key=lambda word: word.index)
        if not sentence.asks(first) and all(
            w.is_punctuation or w.pos == "INTJ" for w in sentence.words[: first.index]
        ):
            # A statement that opens with its verb has lost its subject; what follows is not one.
            candidates = [word for word in candidates if word.lower in _NOMINATIVES]
        if candidates:
            found[predicate] = min(
                candidates,
                key=lambda word: (
                    word.lower not in _NOMINATIVES,
                    abs(word.index - predicate.index),
                ),
            )
    for word in sentence.words:
        opens = (
            sentence.lower_beside(word, -1) in ("", ",", '"')
            or sentence.lower_beside(word, -1) in _LINKS
        )
        is_nominative = word.lower in _NOMINATIVES or (word.lower in ("you", "it") and opens)
        if (
            not is_nominative
            or word in found.values()
            or (word.role in ("conj", "appos") and word.head in found.values())
        ):
            continue
        following = [
            w
            for w in sentence.words[word.index + 1 : word.index + 4]
            if w.pos != "ADV" and w.lower not in ("all", "both")
        ]
        previous = sentence.beside(word, -2 if sentence.lower_beside(word, -1) == "n't" else -1)
        if following and (
            _is_verb(following[0])
            or (following[0].pos in ("NOUN", "ADP") and word.lower in _NOMINATIVES and opens)
        ):
            verb = following[0]
        elif previous and previous.pos == "AUX":
            verb = previous
        else:
            continue
        predicate = (
            verb.head
            if verb.head in predicates and verb.head and verb not in predicates and _is_verb(verb)
            else verb
        )
        if predicate not in found or found[predicate].lower not in _NOMINATIVES:
            found[predicate] = word
    return found


def _subject(word: Word, predicate: Word, sentence: Sentence) -> Subject:
    for hedge in HEDGE.finditer(sentence.text):
        if hedge.start() < word.end and word.start < hedge.end():
            return Subject("he/she", hedge[0], hedge.start(), hedge.end(), [])
    phrase = [word] if word.lower in _PRONOUNS else word.subtree()
    joined = {other.lower for other in [word, *word.dependents("conj")]}
    if word.role == "expl":
        label = "there"
    elif word.lower in _RELATIVES and (word.lower != "that" or predicate.role == "relcl"):
        label = "relative"
    elif _is_verb(word):
        label = "clause"
    elif len(joined) > 1:
        label = "we" if joined & {"i", "we"} else "you" if "you" in joined else "nouns"
    elif word.lower in _PRONOUNS:
        label = _PRONOUNS[word.lower]
    elif word.lower in ("all", "both") and (
        of := [w for w in phrase if w.lower in ("us", "you", "them")]
    ):
        label = _PRONOUNS[of[0].lower]
    else:
        label = "nouns" if word.tag in ("NNS", "NNPS") else "noun"
    names = [w.lemma for w in [word, *word.dependents("compound", "conj", "appos")]]
    return Subject(
        label, word.lower, word.start, word.end, names if label in ("noun", "nouns") else []
    )


def _clause(
    predicate: Word, subject: Word | None, predicates: list[Word], sentence: Sentence
) -> EnglishClause:
    helpers = predicate.dependents("aux", "auxpass")
    inside = [predicate]
    for word in inside:
        inside.extend(child for child in word.children if child not in predicates)
    said = [
        w
        for w in inside
        if not w.is_punctuation and w is not subject and w.role not in ("det", "intj", "cc")
    ]
    has_to = any(helper.tag == "TO" for helper in helpers)
    tensed = any(word.tag in _FINITE_TAGS for word in [predicate, *helpers])
    is_top = predicate.role in ("root", "dep", "parataxis") or predicate.head is None
    nominative = subject is not None and subject.lower in _NOMINATIVES
    finite = not has_to and (tensed or is_top or nominative)
    agents = [w for by in predicate.children if by.lower == "by" for w in by.dependents("pobj")]
    link = next(
        (
            _LINKS[w.lower]
            for w in predicate.dependents("mark", "advmod", "dobj", "attr")
            if w.lower in _LINKS and w.index < predicate.index
        ),
        None,
    )
    kind = _TYPES.get(predicate.role, "main")
    if kind == "coordinate" and predicate.head and not link:
        link = next(
            (
                _LINKS.get(w.lower)
                for w in reversed(predicate.head.dependents("cc"))
                if w.index < predicate.index
            ),
            None,
        )
    if (
        kind == "complement"
        and predicate.head
        and predicate.index < predicate.head.index
        and not link
    ):
        kind = "main"
    described = _subject(subject, predicate, sentence) if subject else None
    later = [
        *predicate.children,
        *(c for w in predicate.dependents("acomp", "attr") for c in w.children),
    ]
    is_dummy = (
        subject is not None
        and subject.lower == "it"
        and predicate.lemma in ("be", "seem", "appear", "take")
    )
    first = min([predicate, *helpers], key=lambda word: word.index)
    return EnglishClause(
        lemma=predicate.lemma,
        verb=first.lower,
        helpers=[helper.lemma for helper in helpers],
        words=[word.lemma for word in said],
        type=kind,
        link="which" if kind == "relative" else link,
        position=first.index / len(sentence.words),
        negated=bool(predicate.dependents("neg")),
        finite=finite,
        subject=described,
        source_of_subject="own" if subject else "none",
        imperative=not subject
        and finite
        and predicate.tag in ("VB", "VBP")
        and all(h.lemma == "do" for h in helpers),
        passive=bool(predicate.dependents("auxpass", "nsubjpass")),
        extraposed=is_dummy
        and any(
            w.role in ("xcomp", "ccomp", "advcl")
            and not w.dependents("advmod")
            and all(m.lower in ("that", "for") for m in w.dependents("mark"))
            for w in later
        ),
        transitive=bool(predicate.dependents("dobj", "attr", "ccomp")),
        agent=_subject(agents[0], predicate, sentence).label if agents else None,
        participants=_participants(inside),
        objects=[_OBJECTS.get(w.lower, "noun") for w in object_words(predicate)],
        head=predicate.index,
    )


def object_words(predicate: Word) -> list[Word]:
    """Its direct and indirect objects, with those of the infinitives that it governs."""
    verbs = [predicate, *predicate.dependents("xcomp")]
    found = [word for verb in verbs for word in verb.dependents("dobj", "dative")]
    return [o for word in found for o in (word.dependents("pobj") if word.pos == "ADP" else [word])]


def _inherit(predicate: Word, clauses: dict[Word, EnglishClause], sentence: Sentence) -> None:
    """Give a clause without a subject the one that it shares or is controlled by."""
    clause = clauses[predicate]
    governor = next((word for word in predicate.ancestors() if word in clauses), None)
    if clause.subject or not governor:
        return
    above = clauses[governor]
    if predicate.role == "conj":
        clause.finite = clause.finite or above.finite
        clause.imperative = above.imperative or (clause.imperative and not above.subject)
        if above.subject and not _restarts(predicate):
            clause.subject = above.subject
            clause.source_of_subject = "coordination" if clause.finite else "control"
    elif not clause.finite:
        objects = [w for w in governor.dependents("dobj", "dative") if w.index < predicate.index]
        named = objects and objects[-1].lower in _PARTICIPANTS and predicate.role == "xcomp"
        clause.subject = _subject(objects[-1], governor, sentence) if named else above.subject
        clause.source_of_subject = "control" if clause.subject else "none"
        if (
            predicate.role in ("xcomp", "advcl")
            and not objects
            and predicate.index - governor.index < 5
        ):
            clause.controller = list(clauses).index(governor)
    else:
        clause.imperative = clause.imperative and clause.type == "main"


def _restarts(predicate: Word) -> bool:
    """Whether "because" or "if" opens the clause, which then needs a subject of its own."""
    return bool(predicate.dependents("mark"))
