"""All that scoring needs to know of a source line and its references, worked out once."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, pairwise

from nsmt_assets import hardware
from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.parsing.engines import precision
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.parsing.subtrees import subtrees
from nsmt_assets.subjects.context.antecedents import Line, read_in_context
from nsmt_assets.subjects.describing import described
from nsmt_assets.subjects.detection.detector import Documents, detector_for, stretches
from nsmt_assets.subjects.english.clauses import english_clauses
from nsmt_assets.subjects.findings import Analysis, joined
from nsmt_assets.subjects.gender_sites import keep_one_gender_site
from nsmt_assets.subjects.gold import GoldSite, impose
from nsmt_assets.subjects.judge import learned
from nsmt_assets.subjects.judge.scenes import LEAST_FOR_A_SITE, scenes
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.languages.registry import rules_for
from nsmt_assets.subjects.morphology import lexicon
from nsmt_assets.subjects.segments import Segment, segments_of

_SENTENCES_AT_ONCE = 500

Gold = Sequence[list[GoldSite] | None]
"""For each sentence its sites, or None to leave them to the detector."""


@dataclass(frozen=True)
class Parsers:
    source: Parser
    english: Parser

    @property
    def identity(self) -> list[str]:
        return [self.source.identity, self.english.identity]

    @property
    def analyser(self) -> str:
        """What finds the sites, for fingerprints and signatures. It loads no model."""
        return f"detector:{detector_for(self.source.language).identity}|judge:{learned.identity()}"

    def load_ahead(self) -> None:
        """Load the networks on another core, while this one loads the parsers."""
        # With a GPU this imports torch, which no other thread may do while spaCy is imported.
        precision()
        english = partial(lexicon, "en")
        loads = ENCODER.load, detector_for(self.source.language).load, english, learned.networks
        if ENCODER.is_fetched:
            hardware.load_ahead(lambda: [load() for load in loads])

    def analyse(
        self,
        sources: Sequence[str],
        *references: Sequence[str],
        gold: Gold = (),
        documents: Documents | None = None,
        speakers: Sequence[str | None] = (),
        trees: Sequence[Sentence] | None = None,
        progress: Callable[[int], None] | None = None,
        least_for_a_site: float = LEAST_FOR_A_SITE,
    ) -> list[Analysis]:
        """The first reference helps to decide the sites; each gives a subject that is correct.

        A line of several sentences is read as those sentences would be, in one document. `trees`
        stand in for the parser. `progress` is told how many more lines are done.
        """
        language = self.source.language
        documents, rules = documents or [None] * len(sources), rules_for(language)
        segments = segments_of(sources, self.source, documents, references, trees)
        own_documents = [segment.document for segment in segments]
        read, parts, lines_done = list[Line](), list[Analysis](), 0
        for rows in stretches(own_documents, _SENTENCES_AT_ONCE):
            own = segments[rows]
            parsed = [segment.source for segment in own]
            found = detector_for(language).clauses(parsed)
            marked = _gold_of(own, gold)
            for at, sites in marked.items():
                found[at] = impose(sites, found[at], parsed[at])
            staged = scenes(own, found, language, speakers)
            analysed, as_given = described(
                own, found, staged, marked, self.english, least_for_a_site
            )
            for analysis, sentences in zip(analysed, as_given, strict=True):
                describe_shape(analysis, sentences)
            read += map(Line, parsed, found, (analysis.clauses for analysis in analysed))
            parts += analysed
            if progress:
                progress(own[-1].row + 1 - lines_done)
            lines_done = own[-1].row + 1
        read_in_context(read, own_documents, language)
        for part, (before, document) in zip(parts[1:], pairwise(own_documents), strict=True):
            part.continues = document is not None and document == before
        by_line = groupby(zip(segments, parts, read, strict=True), key=lambda own: own[0].row)
        analyses = [_of_line(sources[row], list(own), rules) for row, own in by_line]
        long = [row for row, analysis in enumerate(analyses) if analysis.parts]
        whole = [self.english.parse([lines[row] for row in long]) for lines in references]
        for at, row in enumerate(long):
            describe_shape(analyses[row], [side[at] for side in whole])
        return analyses


def _gold_of(segments: Sequence[Segment], gold: Gold) -> dict[int, list[GoldSite]]:
    """By segment, the sites that a user marked in it."""
    return {
        at: [
            replace(site, start=site.start - segment.start, end=site.end - segment.start)
            for site in sites
            if 0 <= site.start - segment.start < len(segment.source.text)
        ]
        for at, segment in enumerate(segments)
        if gold and (sites := gold[segment.row]) is not None
    }


def _of_line(line: str, own: Sequence[tuple[Segment, Analysis, Line]], rules: Rules) -> Analysis:
    """One line's analysis, from those of its segments."""
    for segment, part, _ in own:
        for clause in part.clauses:
            clause.move(segment.start, line)
    segments, parts, read = zip(*own, strict=True)
    if len(parts) == 1:
        return parts[0] if parts[0].watched else replace(parts[0], scene=None, references=[])
    for segment, part in zip(segments, parts, strict=True):
        part.wordings = [segment.source.text, *(text for _, text in segment.references[:1] if text)]
        part.subtrees, part.reference_as_given = [], []
    keep_one_gender_site(parts, read, rules)
    return replace(joined(parts), parts=list(parts), scene=None, references=[])


def describe_shape(analysis: Analysis, references: Sequence[Sentence]) -> None:
    """Note what the thesis's rates and the subtree metric need of the references as given."""
    references = [reference for reference in references if reference.words]
    most = [Counter[str]() for _ in range(3)]
    for reference in references:
        most = [a | b for a, b in zip(most, subtrees(reference), strict=True)]
    analysis.subtrees = [dict(counts) for counts in most]
    analysis.reference_as_given = english_clauses(references[0]) if references else []
