"""Sites as a user writes them in a cell, such as "Abbiamo:1pl; era#2:1sg/3sg; È:3sg:she".

"#2" picks the second occurrence of a word, ":she" is a gender that the source shows, and "none"
says that the sentence has no site.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.languages.morphology import NUMBERS, Agreement, Reading
from nsmt_assets.text import scripts

_SITE = re.compile(
    r"([^#:]+?)(?:#([1-9]\d*))? *: *((?:[123](?:sg|pl)/?)+|unknown)(?: *: *(he|she))?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class GoldSite:
    start: int
    end: int
    agreements: frozenset[Agreement]
    gender: str | None = None


def _occurrences(verb: str, text: str) -> list[re.Match[str]]:
    is_unspaced = re.search(scripts.LETTER, text)
    pattern = re.escape(verb) if is_unspaced else rf"(?<!\w){re.escape(verb)}(?!\w)"
    return list(re.finditer(pattern, text, re.IGNORECASE))


def read_sites(cell: str, text: str) -> list[GoldSite]:
    """Raises ValueError with the mend."""
    sites = []
    for part in filter(
        None, map(str.strip, "" if cell.lower() in ("none", "-") else cell.split(";"))
    ):
        if not (given := _SITE.fullmatch(part)):
            raise ValueError(
                f"'{part}' is no site. Write the verb and its person, as in 'abbiamo:1pl', or "
                "'none'."
            )
        found = _occurrences(given[1], text)[int(given[2] or 1) - 1 :]
        if not found:
            raise ValueError(
                f"the source has no word '{part.partition(':')[0]}'. Copy the verb from it."
            )
        codes = re.findall(r"([123])([sp])", given[3].lower())
        agreements = frozenset((int(person), NUMBERS[number]) for person, number in codes)
        sites.append(GoldSite(*found[0].span(), agreements, given[4] and given[4].lower()))
    return sites


def write_sites(sites: Iterable[GoldSite], text: str) -> str:
    parts = []
    for site in sites:
        verb = text[site.start : site.end]
        earlier = sum(found.start() < site.start for found in _occurrences(verb, text))
        codes = "/".join(f"{p}{'sg' if n == 'Sing' else 'pl'}" for p, n in sorted(site.agreements))
        parts.append(
            verb
            + f"#{earlier + 1}" * bool(earlier)
            + f":{codes or 'unknown'}"
            + f":{site.gender}" * bool(site.gender)
        )
    return "; ".join(parts) or "none"


def impose(sites: list[GoldSite], clauses: list[Clause], sentence: Sentence) -> list[Clause]:
    """The detector's clauses, with exactly the gold ones as sites."""
    clauses = list(clauses)
    for clause in clauses:
        clause.kind, clause.chances = "overt" if clause.kind == "null" else clause.kind, {}
    for site in sites:
        verb = next(word for word in sentence.words if word.end > site.start)
        known = next((clause for clause in clauses if clause.verb is verb), None)
        clause = known or Clause(sentence, verb, frozenset(), verb)
        clauses += [] if known else [clause]
        lemma = min(clause.lemmas)
        clause.readings = frozenset(
            Reading(*found, "indicative", lemma) for found in site.agreements
        )
        clause.kind, clause.subject, clause.gold = "null", None, True
        clause.gold_gender = site.gender
    return sorted(clauses, key=lambda clause: clause.verb.index)
