"""The clause of a line on which gender is scored."""

from collections.abc import Iterable, Sequence

from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.context.antecedents import Line
from nsmt_assets.subjects.cues import Cue, paragraph_cues, sentence_cues
from nsmt_assets.subjects.english.clause import EnglishClause
from nsmt_assets.subjects.findings import Analysis, GenderSite
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.pronouns import other


def _genders(clauses: Sequence[EnglishClause]) -> set[str | None]:
    return {clause.label for clause in clauses if clause.finite} & {"he", "she"}


def _first_cue(cues: Iterable[Cue], gender: str) -> str | None:
    """A word of the other gender is someone else, and tells nothing."""
    return next((cue.kind for cue in cues if cue.gender != other(gender)), None)


def gender_site(clauses: list[Clause], analysis: Analysis, rules: Rules) -> GenderSite | None:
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


def keep_one_gender_site(parts: Sequence[Analysis], read: Sequence[Line], rules: Rules) -> None:
    """Gender is scored once a line, and any sentence of the line may show it."""
    is_wanted = len(_genders([clause for part in parts for clause in part.reference])) == 1
    for at, part in enumerate(parts):
        site = part.gender_site = part.gender_site if is_wanted else None
        if site:
            is_wanted = False
            earlier = [word for line in read[:at] for word in line.sentence.words]
            others = [clause for line in (*read[:at], *read[at + 1 :]) for clause in line.clauses]
            site.cue = site.cue or _first_cue(paragraph_cues(earlier, others, rules), site.gender)
