"""All that a verdict rests on: a site, and what the reference and the output made of it."""

from dataclasses import dataclass

from nsmt_assets.subjects.english.clause import EnglishClause, Subject
from nsmt_assets.subjects.english.words import PERSONAL
from nsmt_assets.subjects.sites import SourceClause


@dataclass
class Case:
    site: SourceClause
    verbs_agree: bool
    has_reference: bool
    reference: EnglishClause | None
    found: EnglishClause | None
    merged: bool
    """Whether the site's clause became a phrase, inside `found` if that is not None."""
    translates: bool
    """Whether the output can be recognised as a translation of the sentence."""
    looks_whole: bool
    """Whether a clause that is not found was more likely reworded than left out."""
    as_full_as_reference: bool
    """Whether the output says as much of the site's clause as the reference does."""
    gained: frozenset[str]
    """The participants that the output names more often than the reference, but not as subjects."""
    opening_words: frozenset[str]
    """The words that stand where a subjectless verb would, and were not parsed as verbs."""
    lemmas: frozenset[str]
    """The verbs of all the output's clauses."""
    subjects: frozenset[str | None]
    """Those of all the output's clauses. A command's is you."""

    @property
    def meant(self) -> set[str]:
        """The participant: the reference's where the site admits it, else all that it admits."""
        admits = set(self.site.admits)
        return {subject.label for subject in self.site.expected} & admits or admits

    @property
    def needs_no_subject(self) -> bool:
        """Whether the translator, too, did without a subject here."""
        reference = self.reference
        return self.has_reference and not (reference and reference.finite and reference.subject)

    @property
    def same_verb(self) -> bool:
        """Whether the output's subject plays the same part as the reference's."""
        ours, theirs = self.reference, self.found
        return not (ours and theirs) or (ours.lemma, ours.passive) == (theirs.lemma, theirs.passive)

    def keeps(self, participants: list[str] | frozenset[str] = PERSONAL) -> bool:
        """Whether the participant is among these, where the reference has it only as a subject."""
        return bool(PERSONAL & self.meant & self.gained & set(participants))

    def is_expected(self, subject: Subject) -> bool:
        return any(_is_same(subject, expected) for expected in self.site.expected)

    @property
    def subject(self) -> Subject | None:
        """A shared subject may come from any clause that this one could be joined to."""
        if not (self.found and self.found.subject):
            return None
        options = [self.found.subject, *reversed(self.found.other_subjects)]
        fitting = (s for s in options if self.is_expected(s) or s.label in self.meant)
        return next(fitting, self.found.subject)


def _is_same(found: Subject, expected: Subject) -> bool:
    if found.names or expected.names:
        return bool(set(found.names) & set(expected.names))
    return found.label == expected.label
