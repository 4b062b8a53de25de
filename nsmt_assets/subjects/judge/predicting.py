"""Running the judge's networks, and averaging what they find."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from nsmt_assets.subjects.judge import batch
from nsmt_assets.subjects.judge.answers import Answer, Belief, Question, Reading
from nsmt_assets.subjects.judge.network import Network, Parsed, Readings
from nsmt_assets.subjects.judge.vectors import Vectors

_WORDS_A_BATCH = 3000
_DETECTOR_IN_SITE, _DETECTOR_IN_WHO = 0.3, 0.4
"""Its shares in whether a clause is a site, and in who is meant. Chosen on the `dev` labels."""
_LEAST_CHANCE = 0.001


@dataclass(frozen=True)
class _Found:
    """Probabilities for many pairs of a site and a translation."""

    outcomes: Tensor
    predicates: Tensor
    subjects: Tensor


def _found(readings: Readings, english: Parsed, texts: Tensor) -> _Found:
    predicates = readings.predicates.exp()
    return _Found(readings.totals.exp(), predicates, english.subjects[texts].exp())


def _rounded(probabilities: Tensor) -> list[list[float]]:
    """The last bits of a product of matrices depend on the rows beside it."""
    rows: list[list[float]] = probabilities.round(decimals=4).tolist()
    return rows


def _readings(members: Sequence[_Found]) -> Iterator[Reading]:
    if not members:
        return
    outcomes = torch.stack([own.outcomes for own in members]).mean(0)
    predicates = torch.stack([own.predicates for own in members]).mean(0).round(decimals=9)
    verbs = predicates.argmax(-1)
    pointed = sum(own.subjects[torch.arange(len(verbs)), verbs] for own in members)
    subjects = torch.as_tensor(pointed).round(decimals=9).argmax(-1)
    rows = _rounded(torch.cat([outcomes, predicates.amax(-1, keepdim=True)], -1))
    for own, verb, subject in zip(rows, verbs.tolist(), subjects.tolist(), strict=True):
        yield Reading(tuple(own[:-1]), verb, None if subject == verb else subject, own[-1])


def _with_detector(odds: Tensor, chances: Sequence[tuple[float, ...]], share: float) -> Tensor:
    """The network's log odds, averaged with the detector's where it has any. Both learnt from the
    same labels, so the network could not learn how far to trust the detector on new text."""
    mixed, rows = odds.clone(), [at for at, own in enumerate(chances) if own]
    if rows:
        theirs = odds.new_tensor([chances[at] for at in rows]).logit(_LEAST_CHANCE)
        mixed[rows] = odds[rows].lerp(theirs, share)
    return mixed


@torch.inference_mode()
def _answers(
    questions: Sequence[Question], networks: Sequence[Network], vectors: Vectors
) -> Iterator[Answer]:
    """The questions all have a reference, or none has."""
    sources = batch.sources([question.scene for question in questions], vectors)
    references = [question.reference for question in questions if question.reference]
    texts, pairs, first = [*references], [], 0
    for question in questions:
        count = len(question.scene.candidates)
        for output in question.outputs:
            pairs += [(site, len(texts)) for site in range(first, first + count)]
            texts.append(output)
        first += count
    rows, columns = torch.tensor(pairs, dtype=torch.long).view(-1, 2).T
    translations = batch.translations(texts, vectors) if texts else None
    detected = [own.detected for question in questions for own in question.scene.candidates]
    of_site, of_who = [own[:1] for own in detected], [own[1:] for own in detected]
    beliefs, of_references, of_outputs = [], [], []
    for network in networks:
        source, sites = network.sites(sources)
        sites = sites._replace(who=_with_detector(sites.who, of_who, _DETECTOR_IN_WHO))
        english = network.parse(translations) if translations else None
        if english and references:
            readings = network.read(sites, source, english, sources.scenes)
            of_references.append(_found(readings, english, sources.scenes))
            sites = network.with_references(sites, readings, source, english, sources.scenes)
        if english and pairs:
            readings = network.read(sites.take(rows), source, english, columns)
            of_outputs.append(_found(readings, english, columns))
        is_site = _with_detector(sites.is_site[:, None], of_site, _DETECTOR_IN_SITE)
        beliefs.append(torch.cat([is_site, sites.who], -1).sigmoid())
    believed = iter(_rounded(torch.stack(beliefs).mean(0)))
    in_references, in_outputs = _readings(of_references), _readings(of_outputs)
    for question in questions:
        own = [next(believed) for _ in question.scene.candidates]
        yield Answer(
            [Belief(row[0], tuple(row[1:]), next(in_references, None)) for row in own],
            [[next(in_outputs) for _ in own] for _ in question.outputs],
        )


def _length(question: Question) -> int:
    texts = [question.scene.source, question.reference, *question.outputs]
    return max(len(text.spans) for text in texts if text)


def _batches(questions: Sequence[Question]) -> Iterator[list[int]]:
    for has_reference in (False, True):
        own = [at for at, q in enumerate(questions) if bool(q.reference) == has_reference]
        places, pairs = list[int](), 0
        for at in sorted(own, key=lambda at: _length(questions[at])):
            more = len(questions[at].scene.candidates) * (1 + len(questions[at].outputs))
            if places and (pairs + more) * _length(questions[at]) > _WORDS_A_BATCH:
                yield places
                places, pairs = [], 0
            places.append(at)
            pairs += more
        if places:
            yield places


def predict(
    questions: Sequence[Question], networks: Sequence[Network], vectors: Vectors
) -> list[Answer]:
    """Each answer depends on its own question alone."""
    found: dict[int, Answer] = {}
    for places in _batches(questions):
        answers = _answers([questions[at] for at in places], networks, vectors)
        found.update(zip(places, answers, strict=True))
    return [found[at] for at in range(len(questions))]
