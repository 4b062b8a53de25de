"""All that scoring needs to know of a source sentence and its references, worked out once."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.parsing.subtrees import subtrees
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.context.antecedents import Line, rule_out
from nsmt_assets.subjects.counterparts import ObjectSite, dropped_objects
from nsmt_assets.subjects.cues import sentence_cues
from nsmt_assets.subjects.detection.detector import Documents, detector_for, stretches
from nsmt_assets.subjects.detection.sources import parse_source
from nsmt_assets.subjects.doubts import settle
from nsmt_assets.subjects.english.canonical import parse_both_ways
from nsmt_assets.subjects.english.clause import EnglishClause
from nsmt_assets.subjects.english.clauses import english_clauses, participants
from nsmt_assets.subjects.gold import GoldSite, enforce, impose
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.languages.registry import rules_for
from nsmt_assets.subjects.matching.passage import Passage, source_passage
from nsmt_assets.subjects.pronouns import other
from nsmt_assets.subjects.sites import SourceClause, describe
from nsmt_assets.subjects.translated import MATCHER, Translation, may_matter, paired

_SENTENCES_AT_ONCE = 250

Gold = Sequence[list[GoldSite] | None]
"""For each sentence its sites, or None to leave them to the detector."""


@dataclass
class GenderSite:
    """The clause whose English subject is he or she, and whose source subject is neither."""

    clause: int
    gender: str
    cue: str | None
    """None where the source is ambiguous."""


@dataclass
class Analysis:
    clauses: list[SourceClause]
    source: Passage
    asks: bool
    verbs_agree: bool
    reference: list[EnglishClause] = field(default_factory=list)
    """The clauses of the first reference that is not blank."""
    reference_passage: Passage | None = None
    """None where there is no reference."""
    reference_as_given: list[EnglishClause] = field(default_factory=list)
    """Its clauses, parsed with its own case and punctuation, for the thesis's rates."""
    participants: list[str] = field(default_factory=list)
    subtrees: list[dict[str, int]] = field(default_factory=list)
    """By depth, the most that any reference has of each subtree."""
    gender_site: GenderSite | None = None
    objects: list[ObjectSite] = field(default_factory=list)
    """The objects that it drops, in the languages that drop them."""

    @property
    def sites(self) -> list[SourceClause]:
        return [clause for clause in self.clauses if clause.kind == "null"]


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
        progress: Callable[[int], None] | None = None,
    ) -> list[Analysis]:
        parsed = parse_source(sources, self.source)
        return self.analyse_parsed(
            parsed, *references, gold=gold, documents=documents, progress=progress
        )

    def analyse_parsed(
        self,
        sources: Sequence[Sentence],
        *references: Sequence[str],
        gold: Gold = (),
        documents: Documents | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> list[Analysis]:
        """The first reference helps to decide the sites; each gives a subject that is correct.

        `progress` is told how many more sentences are done.
        """
        documents, lines, analyses = documents or [None] * len(sources), list[Line](), []
        for rows in stretches(documents, _SENTENCES_AT_ONCE):
            found = detector_for(self.source.language).clauses(sources[rows], documents[rows])
            marked = {at: sites for at, sites in enumerate(gold[rows]) if sites is not None}
            for at, sites in marked.items():
                found[at] = impose(sites, found[at], sources[rows.start + at])
            own = self._analysed(
                sources[rows], found, [texts[rows] for texts in references], marked
            )
            lines += map(Line, sources[rows], found, (analysis.clauses for analysis in own))
            analyses += own
            if progress:
                progress(len(own))
        rule_out(lines, documents, rules_for(self.source.language))
        return analyses

    def _analysed(
        self,
        sources: Sequence[Sentence],
        clauses: Sequence[list[Clause]],
        references: Sequence[Sequence[str]],
        gold: Mapping[int, list[GoldSite]],
    ) -> list[Analysis]:
        language = self.source.language
        rules = rules_for(language)
        passages = [source_passage(*pair, language) for pair in zip(sources, clauses, strict=True)]
        asking = [bool(own) and own[-1].question for own in clauses]
        translations, as_given = [], []
        open_ = {row: asking[row] for row, own in enumerate(clauses) if may_matter(own, rules)}
        for lines in references:
            plain, parsed = parse_both_ways(lines, open_, self.english)
            best = dict(enumerate(plain)) | dict(zip(open_, parsed, strict=True))
            translations.append(paired(sources, clauses, list(best.values()), language))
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


def _gender_site(clauses: list[Clause], analysis: Analysis, rules: Rules) -> GenderSite | None:
    """The first genderless clause of a sentence whose English subjects have just one gender."""
    genders = {clause.label for clause in analysis.reference if clause.finite} & {"he", "she"}
    for index, site in enumerate(analysis.clauses) if len(genders) == 1 else ():
        english = None if site.reference is None else analysis.reference[site.reference]
        subject = english and english.own_subject
        if site.genderless and subject and subject.text in genders:
            # A word of the other gender is someone else, and tells nothing.
            cues = sentence_cues(clauses[index], clauses, rules)
            cue = next((c.kind for c in cues if c.gender != other(subject.label)), None)
            return GenderSite(index, subject.label, cue)
    return None
