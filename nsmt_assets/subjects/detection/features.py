"""What the tagger reads: a stretch of words, as subwords and as hashed facts about each word.

The shipped weights were trained on exactly these inputs. Change them, and train again.
"""

import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from nsmt_assets.parsing.sentence import Word
from nsmt_assets.parsing.subwords import Tokeniser
from nsmt_assets.subjects.clause import SubjectKind
from nsmt_assets.subjects.morphology import Reading

KINDS = tuple(SubjectKind)
LABELS = ("none", *KINDS)
AGREEMENTS = tuple((person, number) for number in ("Sing", "Plur") for person in (1, 2, 3))
BUCKETS = 40_000
FORM_FACTS = 6
"""How many of a word's facts come from its form alone. The others come from the parser."""

_SUBWORDS_A_WORD = 8
_CLOSING = re.compile(r"[.,;:!?)\]»”…·]")
_SUBJECTS = ("nsubj", "nsubjpass", "csubj")


@dataclass(frozen=True)
class Passage:
    subwords: list[int]
    owners: list[int]
    """Each subword's word; -1 for the marks around them."""
    edges: list[tuple[int, int]]
    """Each word's first and last subword."""
    features: list[list[int]]


def _predicate(word: Word) -> Word:
    return word.head if word.head and word.role in ("aux", "cop") else word


def _subject_side(word: Word) -> str:
    subject = next((child for child in word.children[:12] if child.role in _SUBJECTS), None)
    return f"{subject.role} {subject.index < word.index}" if subject else "none"


def _facts(word: Word, language: str, readings: Iterable[Reading]) -> list[str]:
    predicate, feature = _predicate(word), word.features.get
    above = _subject_side(predicate.head) if predicate.head else "root"
    case = word.text.istitle(), word.text.isupper()
    return [
        f"{language} {case}",
        f"{language} {word.lower}",
        f"{language} {word.lower[-3:]}",
        f"{language} {word.lower[-1:]}",
        " ".join(sorted({f"{r.person}{r.number}{r.mood}" for r in readings})),
        " ".join(sorted({r.mood for r in readings})),
        word.pos,
        f"{language} {word.pos} {word.tag[-12:] if language in ('zh', 'ja') else word.tag[-3:]}",
        word.role,
        f"{language} {word.relation} {word.head and word.head.index < word.index}",
        f"{feature('VerbForm')} {feature('Mood')} {feature('Voice')} {feature('Connegative')}",
        f"{feature('Person')} {feature('Number')}",
        f"{language} {feature('Case')} {feature('Inflection', '').partition(';')[2]}",
        _subject_side(predicate),
        f"{predicate.role} {_subject_side(predicate) != 'none'} {above}",
    ]


def spelt(words: Sequence[Word]) -> tuple[str, list[tuple[int, int]]]:
    """The words as running text, the same whether the line was tokenised or not."""
    parts, spans, length = [], [], 0
    for previous, word in zip([None, *words], words, strict=False):
        spaced = bool(previous and previous.end != word.start and not _CLOSING.match(word.text))
        parts.append((" " if spaced else "") + word.text)
        length += len(parts[-1])
        spans.append((length - len(word.text), length))
    return "".join(parts), spans


def passage(
    words: Sequence[Word],
    language: str,
    readings: Callable[[str], Iterable[Reading]],
    tokeniser: Tokeniser,
) -> Passage:
    """The words as the tagger reads them."""
    subwords, owners = [tokeniser.opening], [-1]
    text, spans = spelt(words)
    encoded = tokeniser.cut(text)
    word_ends, starts, ends = [end for _, end in spans], list[int](), list[int]()
    for subword, (start, end) in zip(encoded.ids, encoded.offsets, strict=True):
        owner = min(bisect_right(word_ends, start), len(words) - 1)
        # Of a very long word, such as an address, the start and the last subword are enough.
        if owners[-_SUBWORDS_A_WORD:] == [owner] * _SUBWORDS_A_WORD:
            del subwords[-1], owners[-1], starts[-1], ends[-1]
        subwords.append(subword)
        owners.append(owner)
        starts.append(start)
        ends.append(end)
    edges = [(1 + bisect_right(ends, start), bisect_left(starts, end)) for start, end in spans]
    features = [
        [
            1 + zlib.crc32(f"{at} {fact}".encode(errors="replace")) % (BUCKETS - 1)
            for at, fact in enumerate(_facts(word, language, readings(word.lower)))
        ]
        for word in words
    ]
    return Passage([*subwords, tokeniser.closing], [*owners, -1], edges, features)
