"""A table's lines with their speakers and earlier lines, for whatever reads those."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import polars as pl

from nsmt_assets.backends.backend import Source, Turn

TURNS = "turns"
COLUMNS = ("test_set", "line", "foreign", "doc", "speaker", "context")
"""Of that table. It holds no reference, so correcting one makes no translation stale."""

_Result = TypeVar("_Result")


@dataclass
class Text:
    """A table's lines, among any earlier ones that are there only to be read."""

    lines: list[str] = field(default_factory=list)
    documents: list[str | None] = field(default_factory=list)
    speakers: list[str | None] = field(default_factory=list)
    places: list[int] = field(default_factory=list)
    """Where each row of the table stands."""

    def add(self, line: str, document: str | None, speaker: str | None = None) -> None:
        self.lines.append(line)
        self.documents.append(document)
        self.speakers.append(speaker)

    def own(self, results: Sequence[_Result]) -> list[_Result]:
        """Of a result for each line, give those of the table's rows."""
        return [results[at] for at in self.places]


def running_text(rows: pl.DataFrame) -> Text:
    """Read a table as documents. A row with `is_scattered` follows its own `context` instead."""
    text = Text()
    for number, row in enumerate(rows.iter_rows(named=True)):
        document = row.get("doc") and f"{row.get('test_set')} {row['doc']}"
        if row.get("is_scattered"):
            document = str(number)
            for line in (row["context"] or "").splitlines():
                text.add(line, document)
        text.places.append(len(text.lines))
        text.add(row["foreign"], document, row.get("speaker"))
    return text


def standing_alone(rows: pl.DataFrame) -> Text:
    return running_text(rows.select("foreign"))


def sources_of(rows: pl.DataFrame, lines_before: int, is_drawn: bool) -> list[Source]:
    """Of one test set. A drawn set's lines are scattered, and have their `context` beside them."""
    found: list[Source] = []
    document: list[Turn] = []
    for row in rows.to_dicts():
        if not (found and row.get("doc") and row["doc"] == found[-1].doc):
            document = []
        earlier: Sequence[Turn] = document
        if is_drawn:
            earlier = list(map(Turn, (row.get("context") or "").splitlines()))
        found.append(
            Source(
                row["foreign"],
                row.get("doc"),
                test_set=row["test_set"],
                speaker=row.get("speaker"),
                before=tuple(earlier[-lines_before:]) if lines_before else (),
            )
        )
        if row["foreign"].strip():
            document.append(Turn(row["foreign"], row.get("speaker")))
    return found
