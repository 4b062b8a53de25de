"""Writing dropped subjects into a source. It needs no study: the scorer's judge finds them."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.recovery.empties import DROPPED, Empty
from nsmt_assets.recovery.meant import Guess, guesses
from nsmt_assets.recovery.places import subject_form
from nsmt_assets.subjects.detection.detector import Documents, stretches
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.languages.registry import rules_for
from nsmt_assets.subjects.pronouns import other
from nsmt_assets.subjects.segments import segments_of
from nsmt_assets.text import scripts

VERSION = 1
"""Raise it when a change here changes what is written."""

_USUAL_LEAST, _LEAST_BY_LANGUAGE = 0.5, {"zh": 0.2}
"""More likely than not. On TVsub's dev set, F1 is level from 0.1 to 0.3, and falls above."""
_LEAST_FOR_A_GENDER = 0.5
_MOST_LIFT = math.e
"""The language model can raise the judge's probability of a site by no more than this factor."""
_SENTENCES_AT_ONCE = 500


class Subject(NamedTuple):
    """A subject to write in."""

    empty: Empty
    probability: float
    """That the clause drops its subject, and that this is the one."""
    verb: tuple[int, int]
    """Where its verb starts and ends in the line."""


def dropped_subjects(
    lines: Sequence[str],
    parser: Parser,
    documents: Documents,
    speakers: Sequence[str | None] = (),
    least: float | None = None,
    progress: Callable[[int], None] = lambda done: None,
    trees: Sequence[Sentence] | None = None,
) -> list[list[Subject]]:
    """Give each line's subjects, in order. `least` is the probability that one must have.

    `progress` is told how many lines are done. `trees` stand in for the parser.
    """
    language, rules = parser.language, rules_for(parser.language)
    least = _LEAST_BY_LANGUAGE.get(language, _USUAL_LEAST) if least is None else least
    found: list[list[Subject]] = [[] for _ in lines]
    for rows in stretches(documents, _SENTENCES_AT_ONCE):
        progress(rows.start)
        segments = segments_of(lines[rows], parser, documents[rows], trees=trees and trees[rows])
        guessed = guesses(segments, language, speakers[rows], least / _MOST_LIFT)
        for (row, _), own in groupby(guessed, lambda g: (g.segment.row, g.segment.start)):
            found[rows.start + row] += _of_sentence(list(own), rules, least)
    return found


def _likeliest(guess: Guess, rules: Rules) -> tuple[str | None, float]:
    """Give the pronoun and its probability. No gender is given where the text leaves it open."""
    who, site = guess.who, guess.site
    is_one_word = rules.pronoun_forms["subject"]["he"] == rules.pronoun_forms["subject"]["she"]
    if is_one_word and {"he", "she"} <= who.keys():
        likelier = max(("he", "she"), key=who.__getitem__)
        who[likelier] += who.pop(other(likelier))
    label = max(who, key=who.__getitem__)
    if label in ("he", "she") and not is_one_word:
        has_rival = other(label) in site.who and other(label) in who
        is_shown = label in site.who and not (site.gender_is_open or has_rival)
        if not (site.gender or is_shown) or who[label] < _LEAST_FOR_A_GENDER:
            return None, 0.0
    return label, who[label] * guess.probability


def _of_sentence(guessed: Sequence[Guess], rules: Rules, least: float) -> list[Subject]:
    sure = [
        (guess, label, probability)
        for guess in guessed
        for label, probability in [_likeliest(guess, rules)]
        if label and probability >= least
    ]
    found = [
        subject
        for label, run in groupby(sure, key=lambda own: own[1])
        for subject in _of_one_person([(g, p) for g, _, p in run], label, rules)
    ]
    # Where two verbs claim one place, the surer stands.
    by_offset = {own.empty.offset: own for own in sorted(found, key=lambda own: own.probability)}
    return [by_offset[offset] for offset in sorted(by_offset)]


def _of_one_person(run: list[tuple[Guess, float]], label: str, rules: Rules) -> Iterator[Subject]:
    """In Japanese and Korean, one topic serves the clauses that follow each other."""
    first = run[0][0].clause
    is_last = all(word.is_punctuation for word in first.predicate.ancestors())
    is_topic = len(run) > 1 or is_last or first.type in ("main", "coordinate")
    for guess, probability in run[:1] if rules.verb_final else run:
        if form := subject_form(label, guess.clause, is_topic, rules):
            word = guess.clause.sentence.words[guess.gap]
            empty = Empty(guess.segment.start + word.start, DROPPED, "subject", label, form)
            verb = guess.segment.start + guess.site.start, guess.segment.start + guess.site.end
            yield Subject(empty, round(probability, 3), verb)


def written_in(line: str, subjects: Sequence[Subject], language: str) -> str:
    """Give the line with its subjects as ordinary words. A capital passes on to the subject."""
    space, rules = "" if language in scripts.UNSPACED else " ", rules_for(language)
    for subject in reversed(subjects):
        before, after = line[: subject.empty.offset], line[subject.empty.offset :]
        words, first = str(subject.empty.form).replace(" ", space), after.split(" ")[0]
        if len(first) > 1 and first.isupper():
            words = words.upper()
        elif after[:1].isupper() and rules.verbs_agree:
            words, after = words.capitalize(), after[0].lower() + after[1:]
        if before[-1:].isalnum():
            before += space
        line = f"{before}{words}{space}{after}"
    return line
