"""A line cut into the stretches that are read and judged one by one: its sentences, as a rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.subjects.detection.detector import Documents
from nsmt_assets.subjects.detection.sources import parse_source
from nsmt_assets.subjects.matching.sentence_alignment import Group, Paragraph, aligned
from nsmt_assets.text.markup import without_markup
from nsmt_assets.text.sentence_ends import sentence_bounds


@dataclass(frozen=True, kw_only=True)
class Segment:
    """One sentence of a line, or several that the first reference does not keep apart."""

    row: int
    start: int
    source: Sentence
    """Its offsets count from `start`."""
    references: list[tuple[int, str]]
    """Of each reference, the stretch that translates it, after that stretch's offset."""
    document: str | None
    """A line of several segments is a document by itself, if it belongs to no other."""


def segments_of(
    lines: Sequence[str],
    parser: Parser,
    documents: Documents,
    references: Sequence[Sequence[str]] = (),
    trees: Sequence[Sentence] | None = None,
) -> list[Segment]:
    """At least one for each line, parsed. `trees` are the lines' own, if the user gave them."""
    texts = [without_markup(line, parser.language) for line in lines]
    english = [[without_markup(line, "en").rstrip() for line in own] for own in references]
    bounds = [sentence_bounds(text, parser.language) for text in texts]
    if trees is None and parser.command:
        trees = parse_source(lines, parser)
    if trees is not None:
        bounds = [tree.can_be_cut(own) for tree, own in zip(trees, bounds, strict=True)]
    stretches = []
    for number, own in enumerate(english):
        groups = list(map(_with_none_left_out, aligned(_paragraphs(texts, bounds, own))))
        if number == 0:
            bounds = list(map(_bounds_of_groups, bounds, groups))
        stretches.append(list(map(_stretches, own, groups, bounds)))
    places = [
        (row, at, start, end)
        for row, own in enumerate(bounds)
        for at, (start, end) in enumerate(pairwise(own))
    ]
    if trees is None:
        parsed = parse_source([texts[row][start:end] for row, _, start, end in places], parser)
    else:
        parsed = [trees[row].part(start, end) for row, _, start, end in places]
    return [
        Segment(
            row=row,
            start=start,
            source=sentence,
            references=[own[row][at] for own in stretches],
            document=_document(documents[row], row, len(bounds[row]) - 1),
        )
        for (row, at, start, _), sentence in zip(places, parsed, strict=True)
    ]


def _document(given: str | None, row: int, segments: int) -> str | None:
    return f"\0{row}" if given is None and segments > 1 else given


def _paragraphs(texts: list[str], bounds: list[list[int]], english: list[str]) -> list[Paragraph]:
    return [
        Paragraph([[text[start:end]] for start, end in pairwise(own)], translation)
        if translation
        else Paragraph([[text]], translation)
        for text, own, translation in zip(texts, bounds, english, strict=True)
    ]


def _with_none_left_out(groups: list[Group]) -> list[Group]:
    """A sentence that a translator seems to have left out is more often said in its neighbour."""
    filled = [group for group in groups if group.end > group.start]
    firsts = [0, *(group.sentences.start for group in filled[1:]), groups[-1].sentences.stop]
    return [
        Group(range(*own), group.start, group.end)
        for group, own in zip(filled, pairwise(firsts), strict=False)
    ]


def _bounds_of_groups(bounds: list[int], groups: list[Group]) -> list[int]:
    return [*(bounds[group.sentences.start] for group in groups), bounds[-1]] if groups else bounds


def _stretches(english: str, groups: list[Group], bounds: list[int]) -> list[tuple[int, str]]:
    """For each segment. Two segments that a later reference joins both get all of that group."""
    count = len(bounds) - 1
    if not english:
        return [(0, "")] * count
    own = groups if len(groups) == count else [g for g in groups for _ in g.sentences]
    return [(group.start, english[group.start : group.end]) for group in own]
