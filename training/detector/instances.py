"""Examples as the network's inputs, with a target for each word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.detection.features import AGREEMENTS, LABELS, Passage, passage
from nsmt_assets.subjects.judge.scene import PERSONS
from nsmt_assets.subjects.languages.registry import rules_for
from training.detector.examples import Example, Span

_MOST_SUBWORDS = 130


@dataclass(frozen=True, kw_only=True)
class Instance:
    passage: Passage
    frozen: Tensor
    """Its states below the adapted layers, which training never changes."""
    labels: list[list[bool]]
    """For each word, the labels that may be right."""
    agreements: list[list[bool]]
    subjects: list[int]
    """For each word, its subject's place; -1 if it has none, or none is known."""
    who: list[list[bool]]
    """For each word, the subjects that may be meant if it is a site."""
    marks_sites: bool
    """Whether its example marks all the sites and nothing else, as our own labels do."""


def word_at(span: Span, sentence: Sentence) -> Word | None:
    """Of the parser's words that overlap the span, the likeliest to be its verb."""
    overlapping = [w for w in sentence.words if w.start < span[1] and span[0] < w.end]
    return max(
        overlapping,
        key=lambda w: (
            w.pos == "VERB",
            w.pos == "ADJ",
            min(w.end, span[1]) - max(w.start, span[0]),
        ),
        default=None,
    )


def _instance(
    example: Example, sentence: Sentence, read: Passage, frozen: np.ndarray, marks_sites: bool
) -> Instance:
    words = sentence.words
    labels = [[marks_sites or label == "none" for label in LABELS] for _ in words]
    agreements = [[True] * len(AGREEMENTS) for _ in words]
    subjects, who = [-1] * len(words), [[False] * len(PERSONS) for _ in words]
    for mark in example.marks:
        if verb := word_at(mark.span, sentence):
            labels[verb.index] = [label in mark.labels for label in LABELS]
            agreements[verb.index] = mark.agreements
            subject = word_at(mark.subject, sentence) if mark.subject else None
            subjects[verb.index] = subject.index if subject else -1
            who[verb.index] = [person in mark.who for person in PERSONS]
    return Instance(
        passage=read,
        frozen=torch.from_numpy(frozen).half(),
        labels=labels,
        agreements=agreements,
        subjects=subjects,
        who=who,
        marks_sites=marks_sites,
    )


def instances(
    examples: Sequence[Example],
    sentences: Sequence[Sentence],
    language: str,
    *,
    marks_sites: bool = False,
) -> list[Instance]:
    """One for each example that has a word and is not too long."""
    readings, tokeniser = rules_for(language).readings, ENCODER.tokeniser()
    rows = [
        (example, sentence, passage(sentence.words, language, readings, tokeniser))
        for example, sentence in zip(examples, sentences, strict=True)
        if sentence.words
    ]
    rows = [row for row in rows if len(row[2].subwords) <= _MOST_SUBWORDS]
    states = ENCODER.lower_states([tuple(read.subwords) for _, _, read in rows])
    return [_instance(*row, own, marks_sites) for row, own in zip(rows, states, strict=True)]
