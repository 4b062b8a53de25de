"""What is known of a source line and its references, as plain data that can be stored."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from nsmt_assets.subjects.counterparts import ObjectSite
from nsmt_assets.subjects.english.clause import EnglishClause
from nsmt_assets.subjects.matching.passage import Passage, joined_passages
from nsmt_assets.subjects.sites import SourceClause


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
    parts: list["Analysis"] = field(default_factory=list)
    """One for each segment of a line that has several. All offsets are the whole line's."""
    wordings: list[str] = field(default_factory=list)
    """A part's source and first reference, by which an output's sentences are aligned to it."""
    continues: bool = False
    """Whether it goes on from what stands before it, in one document."""

    @property
    def sites(self) -> list[SourceClause]:
        return [clause for clause in self.clauses if clause.kind == "null"]


def _moved(index: int | None, by: int) -> int | None:
    return None if index is None else index + by


def joined(parts: Sequence[Analysis]) -> Analysis:
    """Segments that follow each other, as one."""
    if len(parts) == 1:
        return parts[0]
    references = [part.reference_passage for part in parts if part.reference_passage]
    whole = Analysis(
        clauses=[],
        source=joined_passages([part.source for part in parts]),
        asks=parts[-1].asks,
        verbs_agree=parts[0].verbs_agree,
        reference_passage=joined_passages(references) if references else None,
        continues=parts[0].continues,
    )
    for part in parts:
        clauses, english = len(whole.clauses), len(whole.reference)
        whole.clauses += [replace(c, reference=_moved(c.reference, english)) for c in part.clauses]
        whole.reference += [
            replace(clause, controller=_moved(clause.controller, english))
            for clause in part.reference
        ]
        whole.participants += part.participants
        whole.objects += [replace(site, clause=site.clause + clauses) for site in part.objects]
        if part.gender_site and not whole.gender_site:
            whole.gender_site = replace(part.gender_site, clause=part.gender_site.clause + clauses)
    return whole
