"""Which words of an English sentence are predicates, and which is each one's own subject.

Parsers learn from edited text, and misread just what is scored here: a clause without its subject.
So word order overrules the tree where it can.
"""

from itertools import pairwise

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.english.words import LINKS, NOMINATIVES, PRONOUNS

SUBJECT_ROLES = ("nsubj", "nsubjpass", "expl", "csubj", "csubjpass")
_FARTHEST_VERB = 5


def is_verb(word: Word) -> bool:
    return word.tag.startswith("VB") or word.tag == "MD"


def predicates_and_subjects(sentence: Sentence) -> dict[Word, Word | None]:
    """In the sentence's order."""
    found = {w: _parsed_subject(w, sentence) for w in sentence.words if _is_predicate(w, sentence)}
    taken = set(found.values())
    for word in sentence.words:
        is_joined = word.role in ("conj", "appos") and word.head in taken and _is_listed(word)
        if word not in taken and not is_joined and (verb := _verb_of(word, sentence)):
            is_helper = verb.head in found and verb not in found and is_verb(verb)
            predicate = verb.head if is_helper and verb.head else verb
            if not (known := found.get(predicate)) or known.lower not in NOMINATIVES:
                found[predicate] = word
    for first, second in pairwise(sorted(found, key=lambda word: word.index)):
        if not found[second] and _is_garden_path(first, found[first], second, sentence):
            found[second] = found[first]
    return {w: found[w] for w in sentence.words if w in found and not _is_tag(w, sentence)}


def _is_garden_path(first: Word, subject: Word | None, second: Word, sentence: Sentence) -> bool:
    """In "the book ordered last week was lost", a parser gives the subject to "ordered"."""
    verb = min([second, *second.dependents("aux", "auxpass")], key=lambda word: word.index)
    between = sentence.words[first.index + 1 : verb.index]
    return (
        bool(subject and subject.pos in ("NOUN", "PROPN") and between)
        and first.tag in ("VBD", "VBN")
        and verb.tag in ("VBD", "VBZ", "VBP", "MD")
        and not first.dependents("aux", "auxpass")
        and between[0].pos == "ADP"
        and not any(word.lower in LINKS or word.text in ",;:.?!" for word in between)
    )


def _is_listed(word: Word) -> bool:
    return word.head is not None and 0 < word.index - word.head.index <= 4


def _is_predicate(word: Word, sentence: Sentence) -> bool:
    if word.role in ("aux", "auxpass") and word.head and is_verb(word.head):
        return False
    modifies = word.role in ("amod", "acomp", "prep", "compound", "attr", "nmod")
    if word.tag in ("VBN", "VBG", "VBD") and modifies and not word.dependents(*SUBJECT_ROLES):
        return False
    joins_verb = word.role == "conj" and word.head is not None and is_verb(word.head)
    if joins_verb and word.pos == "NOUN" and not word.dependents("det", "poss", "amod", "compound"):
        # The tagger reads the second verb of "I sing and dance" as a noun.
        return sentence.lower_beside(word, -1) in LINKS
    return is_verb(word) and any(character.isalpha() for character in word.text)


def _is_tag(word: Word, sentence: Sentence) -> bool:
    """The ", didn't I?" of a tag question is no clause of the source."""
    rest = [w.lower for w in sentence.words[word.index + 1 : word.index + 5] if w.lower != "n't"]
    return (
        sentence.lower_beside(word, -1) == ","
        and word.lemma in ("be", "do", "have", "can", "will")
        and (len(rest) == 2 and rest[0] in PRONOUNS and rest[1] == "?" and word.index > 2)
    )


def _opens_its_sentence(verb: Word, sentence: Sentence) -> bool:
    for word in reversed(sentence.words[max(verb.index - 6, 0) : verb.index]):
        if word.text in ".!?":
            return True
        if not (word.is_punctuation or word.pos == "INTJ" or word.lower == "well"):
            return False
    return verb.index <= 6


def _parsed_subject(predicate: Word, sentence: Sentence) -> Word | None:
    heads = [predicate, *predicate.dependents("aux", "auxpass")]
    candidates = [word for head in heads for word in head.dependents(*SUBJECT_ROLES)]
    first = min(heads, key=lambda word: word.index)
    if _opens_its_sentence(first, sentence) and not sentence.asks(first):
        # A statement that opens with its verb has lost its subject; what follows is not one.
        candidates = [word for word in candidates if word.lower in NOMINATIVES]
    return min(
        (word for word in candidates if word.lower != "well"),
        key=lambda word: (word.lower not in NOMINATIVES, abs(word.index - predicate.index)),
        default=None,
    )


def _verb_of(word: Word, sentence: Sentence) -> Word | None:
    """The verb beside a pronoun that can only be its subject."""
    before = sentence.lower_beside(word, -1)
    opens = before in ("", ",", '"', "“", ".", "?", "!", ";", ":") or before in LINKS
    if word.lower not in NOMINATIVES and not (word.lower in ("you", "it") and opens):
        previous = sentence.beside(word, -2 if before == "n't" else -1)
        is_inverted = previous and previous.pos == "AUX" and sentence.asks(word)
        return previous if word.lower == "you" and is_inverted else None
    following = sentence.words[word.index + 1 : word.index + 1 + _FARTHEST_VERB]
    verb = next((w for w in following if w.pos != "ADV" and w.lower not in ("all", "both")), None)
    is_mistagged = word.lower in NOMINATIVES and opens and verb and verb.pos in ("NOUN", "ADP")
    if verb and (is_verb(verb) or is_mistagged):
        return verb
    previous = sentence.beside(word, -2 if before == "n't" else -1)
    return previous if previous and previous.pos == "AUX" else None
