"""Labels on disk: a JSON object a line, with offsets into text that is kept elsewhere."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from training.labels.lines import LabelledSite, Labels, Letter, Rendering, Span

STORED = Path(__file__).with_name("stored")


def write_labels(path: Path, labelled: Iterable[Labels]) -> None:
    rows = [
        {
            "line": labels.number,
            "systems": labels.systems,
            "sites": [
                {
                    "span": site.span,
                    "who": "/".join(site.who),
                    "renderings": [(r.letter, r.subject, r.predicate) for r in site.renderings],
                }
                for site in labels.sites
            ],
        }
        for labels in labelled
    ]
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))


def read_labels(path: Path) -> list[Labels]:
    return [
        Labels(
            number=row["line"], systems=tuple(row["systems"]), sites=tuple(map(_site, row["sites"]))
        )
        for row in map(json.loads, path.read_text().splitlines())
    ]


def _span(ends: list[int] | None) -> Span | None:
    return (ends[0], ends[1]) if ends else None


def _site(site: dict[str, Any]) -> LabelledSite:
    renderings = tuple(
        Rendering(letter=Letter(letter), subject=_span(subject), predicate=_span(predicate))
        for letter, subject, predicate in site["renderings"]
    )
    start, end = site["span"]
    return LabelledSite(span=(start, end), who=tuple(site["who"].split("/")), renderings=renderings)
