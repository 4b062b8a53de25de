"""Batches, the partial-label loss, and the updates."""

import random
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.parsing.subwords import Tokeniser
from nsmt_assets.subjects.detection.features import (
    AGREEMENTS,
    FORM_FACTS,
    LABELS,
    Passage,
    passage,
)
from nsmt_assets.subjects.detection.network import Network
from nsmt_assets.subjects.languages.registry import rules_for
from training.detector.examples import Example, Span

_BATCH_SUBWORDS = 320
_RATES = {"encoder": 6e-4, "features": 6e-3}
_HEAD_RATE = 1.2e-3
_WARM_UP = 0.04
_WITHOUT_PARSER = 0.15
"""The share of passages that lose the parser's facts, so that the tagger never leans on them."""


@dataclass(frozen=True)
class Lesson:
    passage: Passage
    labels: list[list[bool]]
    """For each word, the labels that may be right."""
    agreements: list[list[bool]]
    subjects: list[int]
    """For each word, its subject's place; -1 if it has none, or none is known."""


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


def lesson(
    example: Example, sentence: Sentence, earlier: list[Word], language: str, tokeniser: Tokeniser
) -> Lesson:
    words = sentence.words
    labels = [[label == "none" for label in LABELS] for _ in words]
    agreements = [[True] * len(AGREEMENTS) for _ in words]
    subjects = [-1] * len(words)
    for mark in example.marks:
        if verb := word_at(mark.span, sentence):
            labels[verb.index] = [label in mark.labels for label in LABELS]
            agreements[verb.index] = mark.agreements
            subject = word_at(mark.subject, sentence) if mark.subject else None
            subjects[verb.index] = subject.index if subject else -1
    read = passage(words, earlier, language, rules_for(language).readings, tokeniser)
    return Lesson(read, labels, agreements, subjects)


def batches(lessons: Sequence[Lesson], draw: random.Random) -> list[list[Lesson]]:
    """Of like length, so that little is padding, and of mixed languages."""
    found: list[list[Lesson]] = [[]]
    for one in sorted(lessons, key=lambda one: (len(one.passage.subwords), draw.random())):
        if (len(found[-1]) + 1) * len(one.passage.subwords) > _BATCH_SUBWORDS:
            found.append([])
        found[-1].append(one)
    draw.shuffle(found)
    return [batch for batch in found if batch]


def partial_loss(scores: Tensor, allowed: Tensor) -> Tensor:
    """Minus the log of the probability of all the allowed labels together (Jin and Ghahramani)."""
    return (scores.logsumexp(-1) - scores.masked_fill(~allowed, -1e4).logsumexp(-1)).sum()


def _loss(network: Network, batch: list[Lesson], draw: random.Random) -> Tensor:
    def padded(rows: Iterator[Sequence[object]], value: int) -> Tensor:
        return pad_sequence([torch.tensor(row) for row in rows], True, value)

    def unparsed(read: Passage) -> Passage:
        kept = [row[:FORM_FACTS] + [0] * (len(row) - FORM_FACTS) for row in read.features]
        return replace(read, features=kept)

    scores = network(
        [unparsed(one.passage) if draw.random() < _WITHOUT_PARSER else one.passage for one in batch]
    )
    subjects = padded((one.subjects for one in batch), -1)
    pointing = torch.nn.functional.cross_entropy(
        scores.subjects.mT, subjects, ignore_index=-1, reduction="sum"
    )
    labels = partial_loss(scores.labels, padded((one.labels for one in batch), True))
    agreeing = partial_loss(scores.agreements, padded((one.agreements for one in batch), True))
    return (labels + 0.4 * agreeing + 0.3 * pointing) / _BATCH_SUBWORDS * 16


def fit(
    network: Network,
    ordered: list[list[Lesson]],
    draw: random.Random,
    checkpoint: Callable[[], None],
    start: int = 0,
) -> None:
    """One update a batch from `start` on, at a rate that warms up and then falls to nothing."""
    groups: dict[float, list[Tensor]] = {}
    for name, weights in network.learnt().items():
        groups.setdefault(_RATES.get(name.partition(".")[0], _HEAD_RATE), []).append(weights)
    optimiser = torch.optim.AdamW(
        [{"params": weights, "lr": rate} for rate, weights in groups.items()],
        betas=(0.9, 0.98),
        fused=True,
    )
    total, left = len(ordered), len(ordered) - start
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda done: min((done + 1) / (_WARM_UP * left), 1.25 * (left - done) / total, 1)
    )
    network.train()
    started, losses = time.monotonic(), []
    for done, batch in enumerate(ordered[start:], start=start + 1):
        loss = _loss(network, batch, draw)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.learnt().values(), 2.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        losses.append(loss.item())
        if done % 200 == 0 or done == total:
            minutes, mean = (time.monotonic() - started) / 60, sum(losses) / len(losses)
            print(f"update {done} of {total}: loss {mean:.3f}, {minutes:.1f} min", file=sys.stderr)
            losses.clear()
            checkpoint()
    network.eval()
