"""What is known of a source line and its references, as plain data that can be stored."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from nsmt_assets.subjects.clause import SubjectKind
from nsmt_assets.subjects.english.clause import EnglishClause
from nsmt_assets.subjects.judge.joining import joined_english, joined_scene
from nsmt_assets.subjects.judge.scene import English, Scene
from nsmt_assets.subjects.objects import ObjectSite
from nsmt_assets.subjects.sites import SourceClause


@dataclass
class GenderSite:
    """The clause whose English subject is he or she, and whose source subject is neither."""

    clause: int
    gender: str
    cue: str | None
    """None where the source is ambiguous."""


@dataclass(kw_only=True)
class Prompted:
    """What a language model was shown of a line, and the sites that it found there."""

    scene: str
    """As JSON."""
    sites: list[SourceClause]


@dataclass
class Analysis:
    clauses: list[SourceClause]
    asks: bool
    scene: Scene | None = None
    """What the judge reads, with a candidate for each clause. None where it is not needed."""
    references: list[English] = field(default_factory=list)
    """Those that are not blank, as the judge reads them."""
    reference: list[EnglishClause] = field(default_factory=list)
    """The clauses of the first reference that is not blank."""
    reference_as_given: list[EnglishClause] = field(default_factory=list)
    """Its clauses, parsed with its own case and punctuation, for the thesis's rates."""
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
    prompted: Prompted | None = None
    """Where a language model is the judge, its sites take the place of the detector's."""

    @property
    def sites(self) -> list[SourceClause]:
        if self.prompted:
            return self.prompted.sites
        return [clause for clause in self.clauses if clause.kind == SubjectKind.NULL]

    @property
    def watched(self) -> list[int]:
        """The clauses that are looked for in each output."""
        places = {at for at, clause in enumerate(self.clauses) if clause.kind == SubjectKind.NULL}
        places |= {site.clause for site in (*self.objects, self.gender_site) if site}
        return sorted(places)


def joined(parts: Sequence[Analysis]) -> Analysis:
    """Segments that follow each other, as one."""
    if len(parts) == 1:
        return parts[0]
    whole = Analysis(clauses=[], asks=parts[-1].asks, continues=parts[0].continues)
    whole.scene = joined_scene([part.scene for part in parts if part.scene])
    sides = zip_longest(*(part.references for part in parts))
    whole.references = [joined_english(list(filter(None, side))) for side in sides]
    for part in parts:
        clauses, english = len(whole.clauses), len(whole.reference)
        whole.clauses += [replace(c, reference=_moved(c.reference, english)) for c in part.clauses]
        whole.reference += [
            replace(clause, controller=_moved(clause.controller, english))
            for clause in part.reference
        ]
        whole.objects += [replace(site, clause=site.clause + clauses) for site in part.objects]
        if part.gender_site and not whole.gender_site:
            whole.gender_site = replace(part.gender_site, clause=part.gender_site.clause + clauses)
    return whole


def _moved(index: int | None, by: int) -> int | None:
    return None if index is None else index + by
