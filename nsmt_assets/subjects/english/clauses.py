"""A parsed English sentence into clauses."""

from collections.abc import Collection, Iterable

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.english.clause import EnglishClause
from nsmt_assets.subjects.english.predicates import SUBJECT_ROLES, predicates_and_subjects
from nsmt_assets.subjects.english.subjects import share_subjects, subject_of
from nsmt_assets.subjects.english.words import LINKS, NOMINATIVES, OBJECTS, PARTICIPANTS, PRONOUNS

_FINITE_TAGS = ("VBD", "VBP", "VBZ", "MD")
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


def english_clauses(sentence: Sentence) -> list[EnglishClause]:
    own = predicates_and_subjects(sentence)
    clauses = {word: _clause(word, subject, own, sentence) for word, subject in own.items()}
    share_subjects(clauses, sentence)
    return list(clauses.values())


def participants(among: Iterable[Word]) -> list[str]:
    """The labels of the possessives and object pronouns."""
    named = (word for word in among if word.role not in SUBJECT_ROLES)
    return [PARTICIPANTS[word.lower] for word in named if word.lower in PARTICIPANTS]


def object_words(predicate: Word) -> list[Word]:
    """Its direct and indirect objects, with those of the infinitives that it governs."""
    verbs = [predicate, *predicate.dependents("xcomp")]
    found = [word for verb in verbs for word in verb.dependents("dobj", "dative")]
    return [o for word in found for o in (word.dependents("pobj") if word.pos == "ADP" else [word])]


def _phrase(top: Word, predicates: Collection[Word]) -> list[Word]:
    inside = [top]
    for word in inside:
        inside.extend(child for child in word.children if child not in predicates)
    return inside


def _link(predicate: Word) -> str | None:
    openers = predicate.dependents("mark", "advmod", "dobj", "attr")
    if predicate.role == "conj" and predicate.head:
        openers += reversed(predicate.head.dependents("cc"))
    found = (LINKS[w.lower] for w in openers if w.lower in LINKS and w.index < predicate.index)
    return next(found, None)


def _is_extraposed(predicate: Word, subject: Word | None) -> bool:
    if not (subject and subject.lower == "it"):
        return False
    later = [
        *predicate.children,
        *(c for w in predicate.dependents("acomp", "attr") for c in w.children),
    ]
    is_light = predicate.lemma in ("be", "seem", "appear", "take", "turn", "look")
    return (is_light or bool(predicate.dependents("auxpass"))) and any(
        w.role in ("xcomp", "ccomp", "advcl")
        and w.index > predicate.index
        and (is_light or w.role == "ccomp")
        and not any(other.tag == "WRB" for other in w.children)
        and all(m.lower in ("that", "for", "like") for m in w.dependents("mark"))
        for w in later
    )


def _clause(
    predicate: Word, subject: Word | None, predicates: Collection[Word], sentence: Sentence
) -> EnglishClause:
    helpers, inside = predicate.dependents("aux", "auxpass"), _phrase(predicate, predicates)
    is_bare = subject is None or subject.lower in PRONOUNS
    named = [] if not subject or subject in predicates else [subject]
    named = named if is_bare or not named else _phrase(named[0], predicates)
    tensed = any(word.tag in _FINITE_TAGS for word in [predicate, *helpers])
    is_top = predicate.role in ("root", "dep", "parataxis") or predicate.head is None
    nominative = subject is not None and subject.lower in NOMINATIVES
    finite = not any(h.tag == "TO" for h in helpers) and (tensed or is_top or nominative)
    agents = [w for by in predicate.children if by.lower == "by" for w in by.dependents("pobj")]
    kind, link = _TYPES.get(predicate.role, "main"), _link(predicate)
    if kind == "complement" and predicate.head and predicate.index < predicate.head.index:
        # A parser hangs the first of two run-on clauses from the second.
        kind = kind if link else "main"
    first = min([predicate, *helpers], key=lambda word: word.index)
    is_stem = predicate.tag in ("VB", "VBP") or (is_top and predicate.lower == predicate.lemma)
    return EnglishClause(
        lemma=predicate.lemma,
        verb=first.lower,
        helpers=[helper.lemma for helper in helpers],
        words=[
            word.lemma
            for word in inside
            if not (word.is_punctuation or word in named or word.role in ("det", "intj", "cc"))
        ],
        type=kind,
        link="which" if kind == "relative" else link,
        position=first.index / len(sentence.words),
        negated=bool(predicate.dependents("neg")),
        finite=finite,
        subject=subject_of(subject, predicate, sentence) if subject else None,
        source_of_subject="own" if subject else "none",
        imperative=(finite and not subject and is_stem)
        and all(helper.lemma == "do" for helper in helpers),
        passive=bool(predicate.dependents("auxpass", "nsubjpass")),
        extraposed=_is_extraposed(predicate, subject),
        agent=subject_of(agents[0], predicate, sentence).label if agents else None,
        participants=participants(inside),
        objects=[OBJECTS.get(word.lower, "noun") for word in object_words(predicate)],
        head=predicate.index,
        places=sorted(word.index for word in inside),
        subject_places=sorted(word.index for word in named),
    )
