"""Asking a language model for each line's sites. It sees no output."""

import hashlib
import json
from collections.abc import Sequence
from functools import cache, partial
from typing import Literal

from nsmt_assets.locations import BUNDLED
from nsmt_assets.subjects.clause import SubjectKind
from nsmt_assets.subjects.detection.detector import Documents
from nsmt_assets.subjects.findings import Prompted
from nsmt_assets.subjects.gold import GoldSite
from nsmt_assets.subjects.prompted.quotes import Answer, Quote, located, quoted_subject
from nsmt_assets.subjects.sites import ADMITS, AGREEMENT_OF, SourceClause
from nsmt_assets.text.endpoint import Endpoint
from nsmt_assets.text.structured import StructuredRequest, results_of

_LINES_BACK = 3


class Site(Answer):
    predicate: str
    occurrence: int
    who: list[Literal["I", "we", "you", "he", "she", "it", "they"]]
    reference_subjects: list[Quote | None]


class Sites(Answer):
    sites: list[Site]


@cache
def instructions(name: str) -> str:
    return (BUNDLED / "judge" / f"{name}.txt").read_text(encoding="utf-8")


def identity(model: str) -> str:
    """For signatures and fingerprints: the model, and a digest of the prompts."""
    prompts = instructions("sites") + instructions("verdicts")
    return f"{model}+prompt-{hashlib.sha256(prompts.encode()).hexdigest()[:8]}"


def _site(start: int, end: int, source: str, who: Sequence[str]) -> SourceClause:
    readings = [found for found, labels in ADMITS.items() if labels.intersection(who)]
    persons, numbers = ({AGREEMENT_OF[own][at] for own in who} for at in (0, 1))
    return SourceClause(
        start=start,
        end=end,
        verb=source[start:end],
        kind=SubjectKind.NULL,
        person=AGREEMENT_OF[who[0]][0] if len(persons) == 1 else None,
        number=AGREEMENT_OF[who[0]][1] if len(numbers) == 1 else None,
        type=None,
        admits=sorted(who),
        readings=[] if list(who) == ["you"] else readings,
        who=list(who),
    )


def _read(source: str, references: Sequence[str], answer: Sites) -> list[SourceClause]:
    found: dict[int, SourceClause] = {}
    for own in answer.sites:
        start, end = located(own.predicate, own.occurrence, source, "source").span()
        if not own.who or len(own.reference_subjects) != len(references):
            raise ValueError(f"Each site needs a `who`, and {len(references)} reference_subjects.")
        if any(start < other.end and other.start < end for other in found.values()):
            raise ValueError(f"{own.predicate!r} overlaps another site.")
        found[start] = _site(start, end, source, list(dict.fromkeys(own.who)))
        found[start].expected = [
            quoted_subject(quote, text, "references")
            for quote, text in zip(own.reference_subjects, references, strict=True)
            if quote
        ]
    return [found[start] for start in sorted(found)]


def _as_given(given: GoldSite, found: Sequence[SourceClause], source: str) -> SourceClause:
    """The model's own site, where the user left it as it was."""
    own = next((site for site in found if given.overlaps(site.start, site.end)), None)
    if own and given.agreements == frozenset(own.readings) and not given.gender:
        return own
    labels = frozenset[str]().union(*(ADMITS[one] for one in given.agreements or ADMITS))
    labels -= {"he", "she"} - {given.gender} if given.gender else set()
    site = _site(
        given.start,
        given.end,
        source,
        [one for one in AGREEMENT_OF if one in labels and "noun" not in one],
    )
    site.expected = own.expected if own else []
    return site


def prompted_sites(
    endpoint: Endpoint,
    language: str,
    sources: Sequence[str],
    references: Sequence[Sequence[str]],
    documents: Documents,
    speakers: Sequence[str | None],
    gold: Sequence[list[GoldSite] | None] = (),
) -> list[Prompted]:
    """One request for each line that has a letter. `gold` are the sites that a user gave."""
    lines, requests = [], {}
    for row, source in enumerate(sources):
        first = row
        while (
            first > max(row - _LINES_BACK, 0) and documents[row] == documents[first - 1] is not None
        ):
            first -= 1
        own = [side[row] for side in references if side[row].strip()]
        scene: dict[str, object] = {
            "language": language,
            "earlier": [{"speaker": speakers[at], "text": sources[at]} for at in range(first, row)],
            "speaker": speakers[row],
            "source": source,
            "references": own,
        }
        lines.append(Prompted(scene=json.dumps(scene, ensure_ascii=False), sites=[]))
        if any(map(str.isalpha, source)):
            requests[row] = StructuredRequest(
                about=f"the sites of line {row + 1:,}",
                instructions=instructions("sites"),
                data=lines[row].scene,
                schema=Sites,
                read=partial(_read, source, own),
            )
    for row, sites in results_of(requests, endpoint, "for sites").items():
        lines[row].sites = sites
    for line, source, given in zip(lines, sources, gold, strict=False):
        if given is not None:
            line.sites = [_as_given(site, line.sites, source) for site in given]
    return lines
