"""English pronouns and conjunctions, by what they mean."""

import re

from nsmt_assets.subjects.languages.generic import meanings, words

HEDGE = re.compile(r"\b(?:s?he ?(?:/| or ) ?s?he|s/he|s?he \((?:or )?s?he\))(?!\w)|\(s\)he\b", re.I)
"""An output that declines to choose: "he/she", "she or he", "(s)he"."""

PERSONAL = frozenset({"I", "we", "you", "he", "she", "they"})
PRONOUNS = meanings(
    I="i me",
    we="we us 's",
    you="you u",
    he="he him",
    she="she her",
    it="it this that",
    they="they them these those",
)
PARTICIPANTS = meanings(
    I="me my mine myself",
    we="us our ours ourselves",
    you="you your yours yourself yourselves",
    he="him his himself",
    she="her hers herself",
    it="it its itself",
    they="them their theirs themselves",
)
OBJECTS = meanings(I="me", we="us", you="you", he="him", she="her", it="it", they="them")
NOMINATIVES = words("i we he she they")
RELATIVES = words("who which that what whoever whatever")
LINKS = meanings(
    and_="and nor",
    but="but yet",
    or_="or",
    so="so then",
    that="that",
    because="because since",
    if_="if whether unless",
    when="when while until before after once whenever",
    although="although though",
    as_="as",
    what="what who where how why whom",
)
