"""Setting each sentence of a text in its scene, and letting the judge decide its sites."""

from collections.abc import Sequence

from nsmt_assets.subjects.clause import Clause, SubjectKind
from nsmt_assets.subjects.judge.answers import Belief, Question
from nsmt_assets.subjects.judge.facts import as_site, candidates, may_be_site, source_text
from nsmt_assets.subjects.judge.learned import ask
from nsmt_assets.subjects.judge.scene import LEARNED, Earlier, Scene
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.languages.registry import rules_for
from nsmt_assets.subjects.segments import Segment

_SENTENCES_BACK = 2
LEAST_FOR_A_SITE = 0.42
"""Chosen on the `dev` labels, for the F1 of the sites."""
_ODDS_BESIDE_ZERO_PERSON = 0.25
"""Chosen on the labels. The lines that we wrote drop far more third persons than news does."""


def scenes(
    segments: Sequence[Segment],
    clauses: Sequence[Sequence[Clause]],
    language: str,
    speakers: Sequence[str | None] = (),
) -> list[Scene]:
    """With a candidate for each clause, as the detector left it. `speakers` goes by line."""
    rules, found = rules_for(language), list[Scene]()
    for at, (segment, own) in enumerate(zip(segments, clauses, strict=True)):
        earlier = []
        for before in range(max(at - _SENTENCES_BACK, 0), at):
            other, text = segments[before], found[before].source
            if segment.document is not None and other.document == segment.document and text.spans:
                names = [speakers[line.row] for line in (other, segment) if speakers]
                same = names[0] == names[1] if names and all(names) else None
                earlier.append(Earlier(text=text, same_speaker=same))
        scene = Scene(
            language=language,
            source=source_text(segment.source, own, language, rules),
            earlier=tuple(earlier),
            candidates=candidates(own, rules),
        )
        found.append(scene)
    return found


def is_open(clause: Clause, language: str) -> bool:
    """Whether the judge decides if it is a site. A user's word stands, and so does a given tree's
    where it leaves no doubt."""
    is_sure = clause.gold or (not clause.probabilities and rules_for(language).verbs_agree)
    return language in LEARNED and may_be_site(clause) and not is_sure


def decide(clause: Clause, belief: Belief, rules: Rules, least: float = LEAST_FOR_A_SITE) -> None:
    """Make an open clause a site, or give it its next likeliest kind."""
    may_be_generic = rules.has_zero_person and not as_site(clause).persons & {1, 2}
    odds = belief.is_site * (_ODDS_BESIDE_ZERO_PERSON if may_be_generic else 1)
    clause.site_probability = round(odds / (odds + 1 - belief.is_site), 4)
    if clause.site_probability >= least:
        clause.kind, clause.subject, clause.readings = (
            SubjectKind.NULL,
            None,
            as_site(clause).readings,
        )
    elif clause.kind == SubjectKind.NULL:
        others = {
            kind: own for kind, own in clause.probabilities.items() if kind != SubjectKind.NULL
        }
        clause.kind = max(others, key=others.__getitem__, default=SubjectKind.IMPERSONAL)


def decide_from_source(
    segments: Sequence[Segment],
    found: list[list[Clause]],
    language: str,
    speakers: Sequence[str | None] = (),
) -> dict[Clause, Belief]:
    """Decide the sites among the detector's clauses, with no reference. Gold trees stand.

    Gives what the judge believes of each clause that it was asked about.
    """
    asked = [
        (own, Question(scene))
        for own, scene in zip(found, scenes(segments, found, language, speakers), strict=True)
        if any(is_open(clause, language) and not clause.sentence.gold for clause in own)
    ]
    beliefs = {
        clause: belief
        for (own, _), answer in zip(asked, ask([question for _, question in asked]), strict=True)
        for clause, belief in zip(own, answer.beliefs, strict=True)
    }
    for clause, belief in beliefs.items():
        if is_open(clause, language):
            decide(clause, belief, rules_for(language))
    return beliefs
