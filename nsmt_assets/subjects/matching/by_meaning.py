"""The matcher that recognises a clause by what its words mean, in any language."""

from collections.abc import Sequence

import numpy as np

from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.subjects.matching.likeness import Comparison
from nsmt_assets.subjects.matching.matcher import Match, Matching, Request
from nsmt_assets.subjects.matching.pairing import best_pairs
from nsmt_assets.subjects.matching.passage import Outline, Passage
from nsmt_assets.subjects.matching.vectors import word_vectors

_LEAST_LIKENESS = 0.45
_LEAST_IN_A_TRANSLATION = 0.33
"""Where the sentence is recognised, a clause that nothing else claims needs less."""
_LEAST_ECHO = 0.55
_MOST_ECHO_LOST = 0.1
_LEAST_FOR_A_SENTENCE = 0.48
_SHARE_OF_REFERENCE = 0.5
_LONG, _AS_LONG, _AS_LIKE = 10, 0.8, 0.6
"""Content words; the share of them that the English has; and how much of them it says."""
_REQUESTS_AT_ONCE = 500


class MeaningMatcher:
    identity = f"meaning-2+{ENCODER.identity}"

    def match(self, requests: Sequence[Request]) -> list[Matching]:
        found = []
        for start in range(0, len(requests), _REQUESTS_AT_ONCE):
            part = requests[start : start + _REQUESTS_AT_ONCE]
            plain = list(map(_plain_answer, part))
            vectors = word_vectors(
                passage
                for request, answer in zip(part, plain, strict=True)
                for passage in (request.source, request.english, request.reference)
                if passage and not answer
            )
            found += [a or _matching(r, vectors) for r, a in zip(part, plain, strict=True)]
        return found


def _plain_answer(request: Request) -> Matching | None:
    if not (any(request.english.weights) and request.source.words):
        return Matching([Match()] * len(request.source.clauses), translates=False)
    if request.english == request.reference:
        return Matching([Match(link) for link in request.links], translates=True)
    return None


def _place(clause: Outline, passage: Passage) -> float:
    return clause.key[0] / len(passage.words)


def _same_shape(ours: Outline, theirs: Outline) -> float:
    """Small beside the likeness of the words: it decides between clauses that say the same."""
    return (
        0.03 * (ours.link is not None and ours.link == theirs.link)
        - 0.03 * (ours.negated != theirs.negated)
        - 0.05 * (ours.finite != theirs.finite)
    )


def _matching(request: Request, vectors: dict[Passage, np.ndarray]) -> Matching:
    source, english, reference = request.source, request.english, request.reference
    direct = Comparison(source, english, vectors)
    helped = Comparison(reference, english, vectors) if reference and reference.words else None
    links = request.links if helped else [None] * len(source.clauses)
    translates = request.is_reference or any(
        comparison.of_passages() >= _LEAST_FOR_A_SENTENCE
        for comparison in (direct, helped)
        if comparison
    )
    least = _LEAST_IN_A_TRANSLATION if translates else _LEAST_LIKENESS

    # Each anchor is a clause as the source says it, as the reference does, or as both do. The
    # reference's other clauses keep what renders them from being taken for a site's clause.
    anchors = [[(direct, clause)] for clause in source.clauses]
    if helped:
        for anchor, link in zip(anchors, links, strict=True):
            anchor += [] if link is None else [(helped, helped.ours.clauses[link])]
        linked = set(links)
        anchors += [
            [(helped, clause)]
            for at, clause in enumerate(helped.ours.clauses)
            if at not in linked and clause.finite
        ]
    places = [_place(anchor[-1][1], anchor[-1][0].ours) for anchor in anchors]

    def likeness(at: int, other: int) -> float:
        theirs, anchor = english.clauses[other], anchors[at]
        scores = [comparison.of_clauses(ours, theirs) for comparison, ours in anchor]
        if max(scores) < least:
            return 0.0
        score = (1 - _SHARE_OF_REFERENCE) * scores[0] + _SHARE_OF_REFERENCE * scores[-1]
        score += _same_shape(anchor[-1][1], theirs) - 0.1 * abs(
            places[at] - _place(theirs, english)
        )
        return score - 0.15 * (at >= len(source.clauses))

    partners = best_pairs(places, len(english.clauses), likeness)
    for at in reversed(range(1, len(source.clauses))):
        # "Μπορώ να έρθω" is two clauses and "I can come" is one, which belongs to the first.
        partner, is_free = partners[at], partners[at - 1] is None and not source.clauses[at].finite
        if is_free and partner is not None and english.clauses[partner].finite:
            partners[at - 1], partners[at] = partner, None
    matches = [
        Match(partner) if partner is not None or not translates else _merged(anchor, english)
        for anchor, partner in zip(anchors[: len(source.clauses)], partners, strict=False)
    ]
    if reference and helped:
        human = Comparison(source, reference, vectors)
        for at, clause in enumerate(source.clauses):
            if matches[at] == Match():
                lost = human.echo(clause)[0] - direct.echo(clause)[0]
                matches[at] = Match(as_full_as_reference=lost <= _MOST_ECHO_LOST)
    return Matching(matches, translates, _looks_whole(helped or direct))


def _looks_whole(comparison: Comparison) -> bool:
    ours, theirs = sum(comparison.ours.weights), sum(comparison.theirs.weights)
    return ours >= _LONG and theirs >= _AS_LONG * ours and comparison.of_passages() >= _AS_LIKE


def _merged(anchor: list[tuple[Comparison, Outline]], english: Passage) -> Match:
    cosine, word = max(comparison.echo(ours) for comparison, ours in anchor)
    if cosine < _LEAST_ECHO:
        return Match()
    hosts = [at for at, clause in enumerate(english.clauses) if word in clause.words]
    return Match(hosts[-1] if hosts else None, merged=True)
