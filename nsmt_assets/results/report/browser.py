"""The data of the page's browser of dropped subjects, packed small."""

import base64
import gzip
import json
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nsmt_assets.metrics.explanations import why
from nsmt_assets.metrics.verdicts import RESTORED
from nsmt_assets.results import wording
from nsmt_assets.results.board import Board, Record
from nsmt_assets.results.report.example import verdicts_by_site

MOST_BYTES = 7_000_000

_SPANS = [f"{mark}_{end}" for mark in ("verb", "cue", "expected") for end in ("start", "end")]


@dataclass(frozen=True)
class Packed:
    text: str
    """JSON, gzipped, in base64."""
    share: float
    """Of the sentences; under 1 where all would make the file too large."""
    marks: set[str]
    """The kinds of word that some sentence has marked."""


def _person(row: Record) -> str:
    number = {"Sing": "sg", "Plur": "pl"}.get(row["number"], "")
    return wording.PERSONS.get(f"{row['person']}{number}", "unknown")


def _test_set(board: Board, share: float, reasons: dict[tuple[str, str | None], int]) -> Any:
    draw = random.Random(1)
    kept = [number for number in sorted(board.lines) if draw.random() < share]
    places = {number: place for place, number in enumerate(kept)}
    sites = [dict(own) for (line, _), own in verdicts_by_site(board).items() if line in places]

    def verdict(row: Record | None) -> list[object] | None:
        if row is None:
            return None
        reason = reasons.setdefault((row["verdict"], row["detail"]), len(reasons))
        antecedent = row.get("antecedent") if row["detail"] == "context" else None
        return [reason, row["subject_start"], row["subject_end"], antecedent]

    name = wording.language_name(board.language)
    return {
        "id": f"{board.language}/{board.test_set or ''}",
        "name": f"{name}, {wording.set_name(board.test_set)}" if board.test_set else name,
        "language": board.language,
        "lines": [[number, *board.lines[number]] for number in kept],
        "sites": [
            [places[row["line"]], _person(row), *map(row.get, _SPANS)]
            for row in (next(iter(own.values())) for own in sites)
        ],
        "systems": [
            {
                "name": system.name,
                "marks": system.marks,
                "verdicts": [verdict(own.get(system)) for own in sites],
            }
            for system in board.ranked
        ],
        # One line's translations stand together, where gzip finds how alike they are.
        "outputs": [[system.outputs.get(number) for system in board.ranked] for number in kept],
    }


def packed(boards: Sequence[Board], share: float = 1) -> Packed | None:
    """Too many sentences are sampled at random, so that the counts stay in proportion."""
    reasons: dict[tuple[str, str | None], int] = {}
    if not (sets := [_test_set(board, share, reasons) for board in boards if board.lines]):
        return None
    data = {
        "sets": sets,
        "persons": list(wording.PERSONS.values()),
        "reasons": [[kind, kind in RESTORED, why(kind, detail)] for kind, detail in reasons],
    }
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    encoded = base64.b64encode(gzip.compress(text.encode(errors="replace"), 6, mtime=0)).decode()
    if len(encoded) > MOST_BYTES:
        return packed(boards, share * 0.9 * MOST_BYTES / len(encoded))
    rows = [row for board in boards for system in board.systems[:1] for row in system.verdicts]
    marks = {m for m in ("cue", "expected") for row in rows if row.get(f"{m}_start") is not None}
    return Packed(encoded, share, marks)
