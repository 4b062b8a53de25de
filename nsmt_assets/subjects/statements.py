"""Where one form of a verb both commands and states, a translation shows which it does."""

from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.english.clause import EnglishClause
from nsmt_assets.subjects.english.words import PERSONAL
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.sites import admitted

_URGING = (["must"], ["should"], ["shall"])


def is_a_statement(clause: Clause, english: EnglishClause | None, rules: Rules) -> bool:
    """ "Parliamo" is "let us speak" or "we speak", and no tagger can be sure which."""
    stated = frozenset((r.person, r.number) for r in clause.unbound if r.mood == "indicative")
    if not (stated and english and english.own_subject) or english.helpers[:1] in _URGING:
        return False
    return english.label in PERSONAL & admitted(stated, rules) - {"you"} or (
        english.label == "you" and 2 in dict(stated)
    )
