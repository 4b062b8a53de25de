"""Filling the placeholders of a model that does not guess, as the user chooses."""

from collections.abc import Sequence

from nsmt_assets.subjects import pronouns
from nsmt_assets.subjects.analysis import Parsers
from nsmt_assets.subjects.clause import SubjectKind
from nsmt_assets.subjects.cues import own_cue, word_cue
from nsmt_assets.subjects.detection.sources import find_clauses
from nsmt_assets.subjects.languages.registry import rules_for


def resolve_placeholders(
    sources: Sequence[str], outputs: Sequence[str], choice: str, parsers: Parsers
) -> list[str]:
    if choice == "both":
        variants = (
            dict.fromkeys(
                pronouns.fill(output, gender, parsers.english) for gender in ("he", "she")
            )
            for output in outputs
        )
        return ["\t".join(distinct) for distinct in variants]
    if choice != "context":
        return [pronouns.fill(output, choice, parsers.english) for output in outputs]
    filled, gender = [], None
    for cued, output in zip(_cued_genders(sources, parsers), outputs, strict=True):
        filled.append(pronouns.fill(output, gender or "they", parsers.english))
        # A sentence without a cue passes the gender on only if it speaks of the same person.
        gender = cued or (gender if pronouns.has_placeholder(output) else None)
    return filled


def _cued_genders(sources: Sequence[str], parsers: Parsers) -> list[str | None]:
    """For each sentence, the gender that its third-person subjects show, if they show just one."""
    rules, found = rules_for(parsers.source.language), []
    for clauses in find_clauses(sources, parsers.source):
        third = [
            clause
            for clause in clauses
            if (3, "Sing") in clause.agreements and clause.kind != SubjectKind.IMPERSONAL
        ]
        cues = [word_cue(c.subject, rules) for c in third if c.subject]
        # "The house is red" agrees too, but is about no person.
        cues += [
            own_cue(c, rules) for c in third if not c.subject or c.subject.pos in ("PROPN", "PRON")
        ]
        genders = {cue.gender for cue in cues if cue and cue.gender}
        found.append(genders.pop() if len(genders) == 1 else None)
    return found
