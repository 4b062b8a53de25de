"""The thesis's two counts, which look at every English clause and not at the source."""

from nsmt_assets.subjects.english.clause import EnglishClause
from nsmt_assets.subjects.matching.pairing import best_pairs


def _likeness(reference: EnglishClause, output: EnglishClause) -> float:
    ours, theirs = set(output.words), set(reference.words)
    is_light = output.lemma in ("be", "have")
    return (
        0.8
        + (1.0 if is_light else 2.0) * (reference.lemma == output.lemma)
        + 3.0 * len(ours & theirs) / max(len(ours | theirs), 1)
        + 0.5 * (reference.type == output.type)
        - 1.5 * abs(reference.position - output.position)
    )


def thesis_counts(reference: list[EnglishClause], output: list[EnglishClause]) -> dict[str, int]:
    theirs, ours = ([clause for clause in side if clause.finite] for side in (reference, output))
    partners = best_pairs(
        [at / len(theirs) for at in range(len(theirs))],
        len(ours),
        lambda at, other: _likeness(theirs[at], ours[other]),
    )
    compared = [
        (wanted.text, found.text)
        for clause, at in zip(theirs, partners, strict=True)
        if at is not None and (wanted := clause.own_subject) and (found := ours[at].own_subject)
    ]
    return {
        "verbs": len(ours),
        "verbs_without_subject": sum(not clause.own_subject for clause in ours),
        "subjects_compared": len(compared),
        "subjects_different": sum(wanted != found for wanted, found in compared),
    }
