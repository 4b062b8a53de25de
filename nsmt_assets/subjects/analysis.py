"""All that scoring needs to know of a source sentence and its references, parsed once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.parsing.subtrees import subtrees
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.counterparts import AGREEMENT_OF, ObjectSite, dropped_objects
from nsmt_assets.subjects.cues import own_cue, sentence_cues
from nsmt_assets.subjects.detection.detector import Documents, detector_for
from nsmt_assets.subjects.detection.sources import parse_source
from nsmt_assets.subjects.english import EnglishClause, english_clauses, participants
from nsmt_assets.subjects.gold import GoldSite, impose
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.languages.registry import rules_for
from nsmt_assets.subjects.pronouns import other
from nsmt_assets.subjects.sites import (
    ADMITS,
    SourceClause,
    describe,
    match_reference,
    weigh_reference,
)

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
    reference: list[EnglishClause]
    """The first reference's clauses."""
    participants: list[str]
    subtrees: list[dict[str, int]]
    """By depth, the most that any reference has of each subtree."""
    gender_site: GenderSite | None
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
        return detector_for(self.source.language).identity

    def analyse(
        self,
        sources: Sequence[str],
        *references: Sequence[str],
        gold: Gold = (),
        documents: Documents | None = None,
    ) -> list[Analysis]:
        parsed = parse_source(sources, self.source)
        return self.analyse_parsed(parsed, *references, gold=gold, documents=documents)

    def analyse_parsed(
        self,
        sources: Sequence[Sentence],
        *references: Sequence[str],
        gold: Gold = (),
        documents: Documents | None = None,
    ) -> list[Analysis]:
        rules = rules_for(self.source.language)
        parsed = [self.english.parse(lines) for lines in references or [[""] * len(sources)]]
        clauses = detector_for(self.source.language).clauses(sources, documents)
        return [
            _analyse(
                source,
                clauses[row],
                [own[row] for own in parsed],
                rules,
                gold[row] if gold else None,
            )
            for row, source in enumerate(sources)
        ]


def _analyse(
    source: Sentence,
    clauses: list[Clause],
    references: Sequence[Sentence],
    rules: Rules,
    gold: list[GoldSite] | None = None,
) -> Analysis:
    """The first reference helps to decide the sites; each gives a subject that is correct."""
    if gold is not None:
        clauses = impose(gold, clauses, source)
    english = [english_clauses(reference) for reference in references]
    partners = [match_reference(clauses, found, rules) for found in english]
    described = []
    for index, clause in enumerate(clauses):
        matched = [
            found[at] if (at := p[index]) is not None else None
            for found, p in zip(english, partners, strict=True)
        ]
        if gold is None:
            weigh_reference(clause, matched[0], rules)
        if (
            clause.kind == "shared"
            and rules.verbs_agree
            and clause.subject
            and not any(c.subject is clause.subject for c in clauses[:index])
        ):
            # The reference has shown that what it shared was no subject.
            clause.kind, clause.subject = "null", None
        described.append(_finish(clause, matched, rules))
        described[-1].reference = partners[0][index]
    most = [Counter[str]() for _ in range(3)]
    for reference in references:
        most = [a | b for a, b in zip(most, subtrees(reference), strict=True)]
    return Analysis(
        clauses=described,
        reference=english[0],
        participants=participants(references[0]),
        subtrees=[dict(counts) for counts in most],
        gender_site=_gender_site(clauses, described, english[0], rules),
        objects=[]
        if rules.verbs_agree
        else dropped_objects(
            clauses, [None if at is None else english[0][at] for at in partners[0]], rules
        ),
    )


def _finish(clause: Clause, matched: list[EnglishClause | None], rules: Rules) -> SourceClause:
    site = describe(clause, rules)
    site.expected = [english.subject for english in matched if english and english.subject]
    labels = {subject.label for subject in site.expected}
    # For the breakdown by person, the reference says which of two readings is meant.
    meant = [found for found in clause.agreements if ADMITS[found] & labels]
    if len(clause.agreements) > 1:
        site.person, site.number = (
            meant[0]
            if len(meant) == 1
            else (min(clause.persons) if len(clause.persons) == 1 else None, site.number)
        )
    if not rules.verbs_agree and site.expected and not clause.readings:
        site.person, site.number = AGREEMENT_OF.get(site.expected[0].label, (None, None))
    is_pronoun = clause.subject is not None and clause.subject.lower in rules.genderless_pronouns
    site.genderless = (clause.kind == "null" or is_pronoun) and "he" in site.admits
    cue = own_cue(clause, rules) if site.genderless else None
    # A cue that the reference contradicts was misread, or is a masculine used for a woman.
    if cue and cue.gender and other(cue.gender) not in labels:
        site.cue, site.gender = cue
        site.admits.remove(other(cue.gender))
    return site


def _gender_site(
    clauses: list[Clause],
    described: list[SourceClause],
    reference: list[EnglishClause],
    rules: Rules,
) -> GenderSite | None:
    """The first genderless clause of a sentence whose English subjects have just one gender."""
    genders = {c.subject.label for c in reference if c.subject and c.finite} & {"he", "she"}
    if len(genders) != 1:
        return None
    for index, site in enumerate(described):
        english = None if site.reference is None else reference[site.reference]
        if (
            site.genderless and english and english.subject and english.source_of_subject == "own"
        ) and (english.subject.text in genders):
            gender = english.subject.label
            # A word of the other gender is someone else, and tells nothing.
            cues = sentence_cues(clauses[index], clauses, rules)
            return GenderSite(
                index, gender, next((c.kind for c in cues if c.gender != other(gender)), None)
            )
    return None
