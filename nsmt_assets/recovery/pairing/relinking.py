"""Pairing the clauses that an idiom hides from the matcher, by the reference's own pronouns.

Only a human translation is trusted this far: an output could be written to please.
"""

from collections.abc import Sequence

from nsmt_assets.subjects.clause import Clause, SubjectKind
from nsmt_assets.subjects.english.clause import EnglishClause
from nsmt_assets.subjects.english.words import PERSONAL
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.sites import admitted

Links = list[int | None]
_LIKELY_DROPPED = 0.15
_NEAR = 0.35
"""As a share of the sentence's length."""


def by_person(
    clauses: Sequence[Clause], english: Sequence[EnglishClause], links: Links, rules: Rules
) -> None:
    """A verb's person points to the English pronoun that fits it."""

    def fits(clause: Clause, at: int | None) -> bool:
        subject = None if at is None else english[at].subject
        return subject is not None and subject.label in admitted(clause.agreements, rules)

    taken = {at for clause, at in zip(clauses, links, strict=True) if fits(clause, at)}
    free = [
        at
        for at, clause in enumerate(english)
        if at not in taken and clause.own_subject and clause.label in PERSONAL
    ]
    for place, clause in enumerate(clauses):
        at = links[place]
        if clause.kind != SubjectKind.NULL or (
            at is not None and english[at].finite and fits(clause, at)
        ):
            continue
        options = [other for other in free if fits(clause, other)]
        if options:
            wanted = place * len(english) / len(clauses)
            chosen = min(options, key=lambda other: abs(other - wanted))
            links[:] = [None if link == chosen else link for link in links]
            links[place] = chosen
            free.remove(chosen)


def by_need(
    clauses: Sequence[Clause], english: Sequence[EnglishClause], links: Links, rules: Rules
) -> None:
    """Where verbs do not agree, a pronoun that nothing explains goes to a clause that lacks one."""
    for at, owner in enumerate(english):
        if at in links or not owner.own_subject or owner.label not in (*PERSONAL, "it"):
            continue
        partners = [None if link is None else english[link] for link in links]
        sharing = (
            (p, own) for p, own in enumerate(partners) if own and own.subject is owner.subject
        )
        if first := next(sharing, None):
            # In "we must try to win", the source's verb may be paired with "win".
            links[first[0]] = links[first[0]] if first[1].finite else at
            continue
        distances = {
            place: abs(clause.verb.index / len(clause.sentence.words) - owner.position)
            for place, (clause, partner) in enumerate(zip(clauses, partners, strict=True))
            if not (partner and partner.finite)
            and clause.probabilities.get(SubjectKind.NULL, 0) >= _LIKELY_DROPPED
        }
        nearest = min(distances, key=distances.__getitem__, default=None)
        if nearest is not None and (distances[nearest] <= _NEAR or len(clauses) == 1):
            links[nearest] = at
