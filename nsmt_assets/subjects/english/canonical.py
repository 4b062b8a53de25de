"""English as a parser expects it, whatever its case and final punctuation.

Both are thrown away and written anew, so neither can change a verdict. Every character before the
final mark keeps its offset.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.plain_text import plain_text
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.subjects.morphology import lexicon

_FINAL_MARKS = ' \t\u00a0.?!…。？！"”»,;:'
_WORD = re.compile(r"(?<![\w'’])(?<!['’] )[^\W\d_]+")
_OPENING = re.compile(r"(?:^|[.?!] +|[\"“](?=\w))\W*?(\w)")
_NOT = r"(?: ?n ?['’] ?t| not|['’]t|not)?"
_BE_OR_MODAL = "am|is|are|was|were|can?|could|will|won|would|shall|should|may|might|must|does"
_LEAD = r"(?:^|[,:;\"“] *)\W*(?:(?:so|and|but|then|or|well|now) +)?"
_ASKS = re.compile(
    rf"{_LEAD}(?:(?:what|who|where|when|why|how|which)\b(?: \w+){{0,2}} )?"
    rf"(?:(?:{_BE_OR_MODAL}){_NOT} (?:it|this|that|there)|(?:has|did){_NOT} (?:it|there)"
    rf"|(?:{_BE_OR_MODAL}|do|did|have|has){_NOT} (?:i|we|you|he|she|they))\b"
    rf"|^\W*(?:what|who|where|why|how|which) ?(?:['’] ?s|{_BE_OR_MODAL}|do|did)\b"
)
_MAY_ASK = re.compile(rf"{_LEAD}(?:{_BE_OR_MODAL}|do|did|have|has|had|wh\w+|how){_NOT}\b")
_COUNTRY = re.compile(r"(?<=\b[Tt]he )us\b")


@lru_cache(maxsize=100_000)
def _cased(word: str) -> str:
    """With a capital if the lexicon knows it only so."""
    known = lexicon("en")
    is_name = known.get(word, known.get(word.title(), word))[0].isupper() and len(word) > 2
    return word.title() if word == "i" or (is_name and len(word.title()) == len(word)) else word


def _same_length(text: str, changed: str) -> str:
    return changed if len(changed) == len(text) else text


def canonical(line: str, source_asks: bool = False) -> str:
    """`source_asks` decides what word order cannot: "Is the shop open" has a subject only as a
    question."""
    text = "".join(_same_length(c, c.lower()) for c in line.rstrip(_FINAL_MARKS))
    if not text:
        return ""
    last = re.split(r"[.?!] +", text)[-1]
    asks = _ASKS.search(last) or (source_asks and _MAY_ASK.search(last))
    text = _COUNTRY.sub("US", _WORD.sub(lambda word: _cased(word[0]), text))
    text = _OPENING.sub(lambda m: m[0][:-1] + _same_length(m[1], m[1].upper()), text)
    return text + ("?" if asks else ".")


def parse_both_ways(
    as_given: Sequence[str], asking: Sequence[tuple[str, bool]], parser: Parser
) -> tuple[list[Sentence], list[Sentence]]:
    """Some texts as given, and others in canonical form. What comes out alike is parsed once.

    Each of `asking` is a text, and whether its source asks a question.
    """
    views = [plain_text(text, "en", lambda word: False) for text, _ in asking]
    written = [canonical(view[0], asks) for view, (_, asks) in zip(views, asking, strict=True)]
    parsed = parser.parse([*as_given, *written])
    return parsed[: len(as_given)], [
        sentence if starts == list(range(len(text))) else _placed(sentence, text, starts, ends)
        for (text, _), sentence, (_, starts, ends) in zip(
            asking, parsed[len(as_given) :], views, strict=True
        )
    ]


def _placed(sentence: Sentence, line: str, starts: list[int], ends: list[int]) -> Sentence:
    """With its offsets in the line as given. The final mark, which is new, stands at its end."""
    starts, ends = [*starts, len(line)], [*ends, len(line)]
    words = [
        replace(word, start=starts[word.start], end=ends[word.end - 1], head=None, children=[])
        for word in sentence.words
    ]
    return Sentence(line, words).link([w.head.index if w.head else None for w in sentence.words])
