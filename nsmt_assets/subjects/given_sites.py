"""Analysing sentences whose sites a user has given or confirmed.

A cell names only a site's verb, person and gender. An analysis knows more, such as the clause of
the reference that translates it, and keeps all that wherever the user agrees with the detector.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from nsmt_assets.subjects.analysis import Gold, Parsers
from nsmt_assets.subjects.detection.detector import Documents
from nsmt_assets.subjects.findings import Analysis
from nsmt_assets.subjects.gold import GoldSite


def sites_of(analysis: Analysis) -> list[GoldSite]:
    """Its sites, as far as a cell can tell of them."""
    return [
        GoldSite(site.start, site.end, frozenset(site.readings), site.gender, as_detected=True)
        for site in analysis.sites
    ]


def analyse_with_sites(
    parsers: Parsers,
    sources: Sequence[str],
    references: Sequence[Sequence[str]],
    gold: Gold,
    documents: Documents,
    speakers: Sequence[str | None] = (),
) -> list[Analysis]:
    """The detector's analyses, corrected only where `gold` says otherwise."""
    analyses = parsers.analyse(sources, *references, documents=documents, speakers=speakers)
    corrected = list(map(_corrected, gold, analyses))
    # A site may tell who is meant in the sentences after it, so its whole document is read again.
    rows, labels = list[int](), list[str | None]()
    for document, group in groupby(range(len(sources)), documents.__getitem__):
        own = list(group)
        changed = [row for row in own if corrected[row] is not None]
        again = own if changed and document is not None else changed
        rows += again
        labels += [None if document is None else str(own[0])] * len(again)
    if rows:
        found = parsers.analyse(
            [sources[row] for row in rows],
            *([lines[row] for row in rows] for lines in references),
            gold=[corrected[row] for row in rows],
            documents=labels,
            speakers=[speakers[row] for row in rows if speakers],
        )
        for row, analysis in zip(rows, found, strict=True):
            _keep_beliefs(analyses[row], analysis, corrected[row] or [])
            analyses[row] = analysis
    return analyses


def _keep_beliefs(before: Analysis, after: Analysis, given: Sequence[GoldSite]) -> None:
    """The judge reads a site beside the others, but an edit of those must not move it."""
    left_alone = {site.start for site in given if site.as_detected}
    detected = {site.start: site for site in before.sites if site.start in left_alone}
    for site in after.sites:
        if own := detected.get(site.start):
            site.probability, site.who = own.probability, own.who


def _corrected(given: list[GoldSite] | None, analysis: Analysis) -> list[GoldSite] | None:
    """None where the given sites are the detector's."""
    if given is None:
        return None
    unclaimed, sites = sites_of(analysis), []
    for site in given:
        # A cell names a whole word, in which a parser may have found several.
        near = [found for found in unclaimed if site.overlaps(found.start, found.end)]
        if not near:
            sites.append(site)
            continue
        found = max(near, key=lambda own: _agree(site, own))
        unclaimed.remove(found)
        sites.append(
            found if _agree(site, found) else replace(site, start=found.start, end=found.end)
        )
    return sites if unclaimed or not all(site.as_detected for site in sites) else None


def _agree(given: GoldSite, found: GoldSite) -> bool:
    same_gender = given.gender_is_open or given.gender == found.gender
    return given.agreements == found.agreements and same_gender
