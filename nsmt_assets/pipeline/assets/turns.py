"""A test set's lines as an outside system is given them: with speakers and earlier lines."""

from collections.abc import Sequence

import polars as pl

from nsmt_assets.backends.backend import Source, Turn

TURNS = "turns"
COLUMNS = ("test_set", "line", "foreign", "doc", "speaker", "context")
"""Of that table. It holds no reference, so correcting one makes no translation stale."""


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
