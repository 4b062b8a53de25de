"""All that scoring needs to know of a source line and its references, worked out once."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.parsing.subtrees import subtrees
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.context.antecedents import Line, rule_out
from nsmt_assets.subjects.counterparts import dropped_objects
from nsmt_assets.subjects.cues import Cue, paragraph_cues, sentence_cues
from nsmt_assets.subjects.detection.detector import Documents, detector_for, stretches
from nsmt_assets.subjects.doubts import settle
from nsmt_assets.subjects.english.canonical import parse_both_ways
from nsmt_assets.subjects.english.clause import EnglishClause, move_subjects
from nsmt_assets.subjects.english.clauses import english_clauses, participants
from nsmt_assets.subjects.findings import Analysis, GenderSite, joined
from nsmt_assets.subjects.gold import GoldSite, enforce, impose
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.languages.registry import rules_for
from nsmt_assets.subjects.matching.passage import source_passage
from nsmt_assets.subjects.pronouns import other
from nsmt_assets.subjects.segments import Segment, segments_of
from nsmt_assets.subjects.sites import describe
from nsmt_assets.subjects.translated import MATCHER, Translation, may_matter, paired

_SENTENCES_AT_ONCE = 250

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
        """What finds the sites, for fingerprints and signatures. It loads nothing."""
        return f"detector:{detector_for(self.source.language).identity}|matcher:{MATCHER.identity}"

    def analyse(
        self,
        sources: Sequence[str],
        *references: Sequence[str],
        gold: Gold = (),
        documents: Documents | None = None,
        trees: Sequence[Sentence] | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> list[Analysis]:
        """The first reference helps to decide the sites; each gives a subject that is correct.

        A line of several sentences is read as those sentences would be, in one document. `trees`
        stand in for the parser. `progress` is told how many more lines are done.
        """
        documents, rules = documents or [None] * len(sources), rules_for(self.source.language)
        segments = segments_of(sources, self.source, documents, references, trees)
        own_documents = [segment.document for segment in segments]
        read, parts, lines_done = list[Line](), list[Analysis](), 0
        for rows in stretches(own_documents, _SENTENCES_AT_ONCE):
            own = segments[rows]
            parsed = [segment.source for segment in own]
            found = detector_for(self.source.language).clauses(parsed, own_documents[rows])
            marked = _gold_of(own, gold)
            for at, sites in marked.items():
                found[at] = impose(sites, found[at], parsed[at])
            analysed = self._analysed(own, found, marked)
            read += map(Line, parsed, found, (analysis.clauses for analysis in analysed))
            parts += analysed
            if progress:
                progress(own[-1].row + 1 - lines_done)
            lines_done = own[-1].row + 1
        rule_out(read, own_documents, rules)
        for part, (before, document) in zip(parts[1:], pairwise(own_documents), strict=True):
            part.continues = document is not None and document == before
        by_line = groupby(zip(segments, parts, read, strict=True), key=lambda own: own[0].row)
        analyses = [_of_line(sources[row], list(own), rules) for row, own in by_line]
        long = [row for row, analysis in enumerate(analyses) if analysis.parts]
        whole = [self.english.parse([lines[row] for row in long]) for lines in references]
        for at, row in enumerate(long):
            _describe_shape(analyses[row], [side[at] for side in whole if side[at].words])
        return analyses

    def _analysed(
        self,
        segments: Sequence[Segment],
        clauses: Sequence[list[Clause]],
        gold: Mapping[int, list[GoldSite]],
    ) -> list[Analysis]:
        language, sources = self.source.language, [segment.source for segment in segments]
        rules = rules_for(language)
        passages = [source_passage(*pair, language) for pair in zip(sources, clauses, strict=True)]
        asking = [bool(own) and own[-1].question for own in clauses]
        translations, as_given = [], []
        open_ = [row for row, own in enumerate(clauses) if may_matter(own, rules)]
        for reference in zip(*(segment.references for segment in segments), strict=True):
            lines = [text for _, text in reference]
            plain, parsed = parse_both_ways(
                lines, [(lines[row], asking[row]) for row in open_], self.english
            )
            best = dict(enumerate(plain)) | dict(zip(open_, parsed, strict=True))
            translations.append(paired(sources, clauses, list(best.values()), language))
            for translation, (start, _) in zip(translations[-1], reference, strict=True):
                move_subjects(translation.clauses, start)
            as_given.append(plain)
        analyses = []
        for row, own in enumerate(clauses):
            analysis = Analysis([], passages[row], asking[row], rules.verbs_agree)
            present = [side[row] for side in translations if side[row].sentence.words]
            if present:
                settle(own, present[0].matched, rules)
            if row in gold:
                enforce(gold[row], own)
            _describe(analysis, own, present, rules)
            _describe_shape(analysis, [side[row] for side in as_given if side[row].words])
            analyses.append(analysis)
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
        return parts[0]
    for segment, part in zip(segments, parts, strict=True):
        part.wordings = [segment.source.text, *(text for _, text in segment.references[:1] if text)]
        part.subtrees, part.reference_as_given = [], []
    _keep_one_gender_site(parts, read, rules)
    return replace(joined(parts), parts=list(parts))


def _keep_one_gender_site(parts: Sequence[Analysis], read: Sequence[Line], rules: Rules) -> None:
    """Gender is scored once a line, and any sentence of the line may show it."""
    is_wanted = len(_genders([clause for part in parts for clause in part.reference])) == 1
    for at, part in enumerate(parts):
        site = part.gender_site = part.gender_site if is_wanted else None
        if site:
            is_wanted = False
            earlier = [word for line in read[:at] for word in line.sentence.words]
            others = [clause for line in (*read[:at], *read[at + 1 :]) for clause in line.clauses]
            site.cue = site.cue or _first_cue(paragraph_cues(earlier, others, rules), site.gender)


def _describe(
    analysis: Analysis, clauses: list[Clause], references: list[Translation], rules: Rules
) -> None:
    matched = [reference.matched for reference in references]
    analysis.clauses = [
        describe(clause, [own[at] for own in matched], rules) for at, clause in enumerate(clauses)
    ]
    for first in references[:1]:
        for described, link in zip(analysis.clauses, first.links, strict=True):
            described.reference = link
        analysis.reference, analysis.reference_passage = first.clauses, first.passage
        analysis.participants = participants(first.sentence.words)
        analysis.gender_site = _gender_site(clauses, analysis, rules)
        analysis.objects = [] if rules.verbs_agree else dropped_objects(clauses, matched[0], rules)


def _describe_shape(analysis: Analysis, references: list[Sentence]) -> None:
    most = [Counter[str]() for _ in range(3)]
    for reference in references:
        most = [a | b for a, b in zip(most, subtrees(reference), strict=True)]
    analysis.subtrees = [dict(counts) for counts in most]
    analysis.reference_as_given = english_clauses(references[0]) if references else []


def _genders(clauses: Sequence[EnglishClause]) -> set[str | None]:
    return {clause.label for clause in clauses if clause.finite} & {"he", "she"}


def _first_cue(cues: Iterable[Cue], gender: str) -> str | None:
    """A word of the other gender is someone else, and tells nothing."""
    return next((cue.kind for cue in cues if cue.gender != other(gender)), None)


def _gender_site(clauses: list[Clause], analysis: Analysis, rules: Rules) -> GenderSite | None:
    """The first genderless clause of a sentence whose English subjects have just one gender."""
    genders = _genders(analysis.reference)
    if len(genders) != 1:
        return None
    for index, site in enumerate(analysis.clauses):
        english = None if site.reference is None else analysis.reference[site.reference]
        subject = english and english.own_subject
        if site.genderless and subject and subject.text in genders:
            cue = _first_cue(sentence_cues(clauses[index], clauses, rules), subject.label)
            return GenderSite(index, subject.label, cue)
    return None
