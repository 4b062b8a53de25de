"""Sites as a user writes them in a cell, such as "Abbiamo:1pl; era#2:1sg/3sg; È:3sg:she".

"#2" picks the second occurrence of a word, ":she" is a gender that the source shows, and "none"
says that the sentence has no site.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.subjects.clause import Clause, SubjectKind
from nsmt_assets.subjects.morphology import NUMBERS, Agreement, Reading
from nsmt_assets.text import scripts

_SITE = re.compile(
    r"(.+?)(?:#([1-9]\d*))? *: *((?:[123](?:sg|pl)/?)+|unknown)(?: *: *(he|she))?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class GoldSite:
    start: int
    end: int
    agreements: frozenset[Agreement]
    gender: str | None = None
    gender_is_open: bool = False
    """Whether `gender` was read off texts that were corrected since, and so binds nobody."""
    as_detected: bool = False
    """Whether the detector finds just this site, so that all else it knows of it still holds."""

    def overlaps(self, start: int, end: int) -> bool:
        """Two parsers may end a verb at different letters."""
        return self.start < end and start < self.end


def occurrences(verb: str, text: str) -> list[re.Match[str]]:
    is_unspaced = re.search(scripts.LETTER, text)
    pattern = re.escape(verb) if is_unspaced else rf"(?<!\w){re.escape(verb)}(?!\w)"
    return list(re.finditer(pattern, text, re.IGNORECASE))


def read_sites(cell: str, text: str) -> list[GoldSite]:
    """Raises ValueError with the fix."""
    sites = []
    for part in filter(
        None, map(str.strip, "" if cell.lower() in ("none", "-") else cell.split(";"))
    ):
        if not (given := _SITE.fullmatch(part)):
            raise ValueError(
                f"'{part}' is no site. Write the verb and its person, as in 'abbiamo:1pl', or "
                "'none'."
            )
        found = occurrences(given[1], text)[int(given[2] or 1) - 1 :]
        if not found:
            raise ValueError(
                f"the source has no word '{part.partition(':')[0]}'. Copy the verb from it."
            )
        codes = re.findall(r"([123])([sp])", given[3].lower())
        agreements = frozenset((int(person), NUMBERS[number]) for person, number in codes)
        sites.append(GoldSite(*found[0].span(), agreements, given[4] and given[4].lower()))
    return sites


def _as_written(site: GoldSite, text: str) -> str:
    """The verb, or the whole word where a parser has split it off, as "en" from Finnish "etten"."""
    start, end = site.start, site.end
    if not re.search(scripts.LETTER, text):
        start -= len(re.split(r"\W", text[:start])[-1])
        end += len(re.split(r"\W", text[end:])[0])
    verb = max(text[start:end].split(";"), key=len).strip()
    earlier = sum(found.end() <= site.start for found in occurrences(verb, text))
    return verb + (f"#{earlier + 1}" if earlier else "")


def write_sites(sites: Iterable[GoldSite], text: str) -> str:
    parts = []
    for site in sites:
        codes = "/".join(f"{p}{'sg' if n == 'Sing' else 'pl'}" for p, n in sorted(site.agreements))
        parts.append(
            f"{_as_written(site, text)}:{codes or 'unknown'}"
            + (f":{site.gender}" if site.gender else "")
        )
    return "; ".join(parts) or "none"


def _clause_at(site: GoldSite, clauses: list[Clause]) -> Clause | None:
    return next((own for own in clauses if site.overlaps(own.verb.start, own.verb.end)), None)


def impose(sites: list[GoldSite], clauses: list[Clause], sentence: Sentence) -> list[Clause]:
    """The detector's clauses, with the sites that it missed or misread as the user gave them."""
    clauses = list(clauses)
    for site in sites:
        clause = _clause_at(site, clauses)
        if clause and site.as_detected:
            continue
        if not clause:
            verb = next(word for word in sentence.words if word.end > site.start)
            clause = Clause(sentence, verb, frozenset(), verb)
            clauses.append(clause)
        lemma = min(clause.lemmas)
        clause.readings = frozenset(
            Reading(*found, "indicative", lemma) for found in site.agreements
        )
        clause.kind, clause.subject, clause.probabilities = (
            SubjectKind.NULL,
            None,
            {SubjectKind.NULL: 1.0},
        )
        clause.gold, clause.gold_gender = True, site.gender
    return sorted(clauses, key=lambda clause: clause.verb.index)


def enforce(sites: list[GoldSite], clauses: list[Clause]) -> None:
    """Leave exactly these as sites, whatever the reference has settled."""
    given = [_clause_at(site, clauses) for site in sites]
    for clause in clauses:
        if clause in given:
            if clause.kind != SubjectKind.NULL:
                clause.kind, clause.subject, clause.site_probability = SubjectKind.NULL, None, 1.0
        elif clause.kind == SubjectKind.NULL:
            clause.kind = SubjectKind.OVERT
