"""Sentence pairs, labelled from their English side."""

import gzip
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.subjects.languages.agreeing import AgreeingRules
from nsmt_assets.subjects.languages.discourse import DiscourseRules
from nsmt_assets.subjects.languages.registry import rules_for
from training.detector.examples import Example
from training.detector.sources import agreeing_pairs, discourse_pairs
from training.detector.sources.english import english_subjects

_MOST_WORDS = 22
_MOST_OF_AN_OPENING = 0.1
"""A third of Tatoeba's sentences would otherwise begin with "I" or "Tom"."""


def read_pairs(
    path: Path,
    language: str,
    count: int,
    parse: Callable[[Sequence[str]], list[Sentence]],
    draw: random.Random,
) -> Iterator[Example]:
    """Those that can be labelled, of `count` pairs drawn."""
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as file:
        _, *rows = (line.rstrip("\n").split("\t") for line in file)
    drawn: dict[str, str] = {}
    openings = Counter[str]()
    for at in draw.sample(range(len(rows)), len(rows)):
        source, english = rows[at][:2]
        opening = english.replace("'", " ").partition(" ")[0].lower()
        most = (
            count
            * _MOST_OF_AN_OPENING
            * (2 if opening in ("i", "we") else 0.5 if opening == "tom" else 1)
        )
        if (
            len(drawn) < count
            and english.count(" ") < _MOST_WORDS
            and openings[opening] < most
            and source
        ):
            drawn[source] = english
            openings[opening] += 1
    rules = rules_for(language)
    translations = Parser("en").parse(list(drawn.values()))
    for sentence, translation in zip(parse(list(drawn)), translations, strict=True):
        subjects, example = english_subjects(translation), None
        if isinstance(rules, AgreeingRules):
            example = agreeing_pairs.project(sentence, subjects, rules)
        elif isinstance(rules, DiscourseRules):
            example = discourse_pairs.project(sentence, subjects, rules, draw)
        if example:
            yield example
