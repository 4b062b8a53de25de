"""What the network is penalised for on one batch."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from nsmt_assets.subjects.judge import batch
from nsmt_assets.subjects.judge.answers import Outcome
from nsmt_assets.subjects.judge.scene import PERSONS, English, Scene
from nsmt_assets.subjects.judge.vectors import Vectors
from training.judge.examples import Example, Target
from training.judge.layers import NEVER, as_tensors
from training.judge.network import Network, Parsed, Readings, Sites
from training.labels.lines import Letter

_WITHOUT_REFERENCE, _WITHOUT_SPEAKERS = 0.35, 0.5
"""The shares of lines on which the network must do without them."""
_REFERENCE_AS_OUTPUT, _UNRELATED = 0.2, 0.25
_PLANTED_WEIGHT = 0.6
_LEAST_ODDS = -4.0
"""Below these log odds of being a site, a candidate teaches nothing by its reference."""
_LOST = Target(letters=frozenset({Letter.OMITTED}), predicate=None, subject=None)


class _Pair(NamedTuple):
    site: int
    text: int
    target: Target
    weight: float


def _without_speakers(scene: Scene) -> Scene:
    return replace(scene, earlier=tuple(replace(own, same_speaker=None) for own in scene.earlier))


def _opens_alike(one: English, other: English) -> bool:
    return one.mentions[0] == other.mentions[0] < len(PERSONS)


def _reading_loss(readings: Readings, english: Parsed, pairs: Sequence[_Pair]) -> Tensor:
    """Where several letters may be right, their probabilities are summed."""
    allowed = torch.tensor([[letter in p.target.letters for letter in Letter] for p in pairs])
    weights = torch.tensor([float(pair.weight) for pair in pairs])
    totals = readings.totals
    is_fault = torch.arange(len(Outcome)) >= Outcome.WRONG
    same_side = is_fault == allowed[:, Outcome.WRONG :].any(-1, keepdim=True)
    loss = -0.5 * totals.masked_fill(~allowed, NEVER).logsumexp(-1)
    loss = loss - totals.masked_fill(~same_side, NEVER).logsumexp(-1)

    rows = torch.arange(len(pairs))
    verbs = torch.tensor([-1 if p.target.predicate is None else p.target.predicate for p in pairs])
    given = readings.outcomes[rows, verbs].masked_fill(~allowed[:, :-1], NEVER).logsumexp(-1)
    loss = loss - torch.where(verbs >= 0, 0.4 * readings.predicates[rows, verbs] + 0.3 * given, 0)
    subjects = torch.tensor([-1 if p.target.subject is None else p.target.subject for p in pairs])
    pointed = english.subjects[torch.tensor([pair.text for pair in pairs]), verbs, subjects]
    loss = loss - torch.where((verbs >= 0) & (subjects >= 0), 0.3 * pointed, 0)
    return loss @ weights


def _site_loss(sites: Sites, is_site: Tensor, weights: Tensor, who: Tensor) -> Tensor:
    has_who = who.any(-1).float()
    meant = cross_entropy(sites.who, who, reduction="none").sum(-1) @ has_who
    return 1.5 * cross_entropy(sites.is_site, is_site, weights, reduction="sum") + 0.5 * meant


def batch_loss(
    network: Network,
    examples: Sequence[tuple[Example, float]],
    vectors: Vectors,
    draw: random.Random,
) -> Tensor:
    """The sum over the examples. Each has a weight, which counts in deciding the sites."""
    scenes = [
        _without_speakers(own.scene) if draw.random() < _WITHOUT_SPEAKERS else own.scene
        for own, _ in examples
    ]
    source, sites = network.sites(as_tensors(batch.sources(scenes, vectors)))
    places = [(own, weight, at) for own, weight in examples for at in range(len(own.is_site))]
    is_site = torch.tensor([float(bool(own.is_site[at])) for own, _, at in places])
    weights = torch.tensor([weight * (own.is_site[at] is not None) for own, weight, at in places])
    who = torch.tensor(
        [[float(p in own.who.get(at, ())) for p in PERSONS] for own, _, at in places]
    )
    loss = _site_loss(sites, is_site, weights, who)

    texts = [own.translations[0].text for own, _ in examples]
    kept = (who.any(-1) | (sites.is_site > _LEAST_ODDS)).nonzero()[:, 0]
    if not len(kept):
        return loss
    sites, kept_places = sites.take(kept), [places[at] for at in kept.tolist()]
    of_references, of_outputs, rows = [], [], list[int]()
    for row, (own, _) in enumerate(examples):
        numbers = {at: n for n, (o, _, at) in enumerate(kept_places) if o is own and at in own.who}
        reference, *outputs = own.translations
        of_references += [_Pair(n, row, reference.targets[at], 1.0) for at, n in numbers.items()]
        shift = len(kept) * (draw.random() >= _WITHOUT_REFERENCE)
        if numbers:
            for output in outputs:
                weight = _PLANTED_WEIGHT if output.is_planted else 1.0
                of_outputs += [
                    _Pair(n + shift, len(texts), output.targets[at], weight)
                    for at, n in numbers.items()
                ]
                texts.append(output.text)
        if shift and draw.random() < _REFERENCE_AS_OUTPUT:
            of_outputs += [
                _Pair(n + shift, row, reference.targets[at], 1) for at, n in numbers.items()
            ]
        # An unrelated sentence is hardest to tell where its subject is the same.
        strangers = draw.sample(range(len(examples)), min(len(examples), 6))
        stranger = max(strangers, key=lambda at: at != row and _opens_alike(texts[at], texts[row]))
        if draw.random() < _UNRELATED and texts[stranger] != reference.text:
            of_outputs += [_Pair(n + shift, stranger, _LOST, 0.5) for n in numbers.values()]
    english = network.parse(as_tensors(batch.translations(texts, vectors)))

    readings = network.read(sites, source, source, english, sites.scenes)
    helped = network.with_references(sites, readings, source, english, sites.scenes)
    loss = loss + _site_loss(helped, is_site[kept], weights[kept], who[kept])
    if of_references:
        rows = [pair.site for pair in of_references]
        loss = loss + _reading_loss(
            Readings(*(own[rows] for own in readings)), english, of_references
        )
    if of_outputs:
        alone = sites._replace(reference_parts=0 * helped.reference_parts)
        both = Sites(*map(torch.cat, zip(alone, helped, strict=True)))
        asked = both.take(torch.tensor([pair.site for pair in of_outputs]))
        columns = torch.tensor([pair.text for pair in of_outputs])
        loss = loss + _reading_loss(
            network.read(asked, source, english.words, english, columns), english, of_outputs
        )
    return loss
