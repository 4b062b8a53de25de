"""Comparing a detector's clauses with each kind of gold, on the parts that are held out."""

import gzip
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.languages.registry import rules_for
from training.detector.examples import is_held_out, is_unread, is_unread_tree
from training.detector.sources.treebanks import read_trees

_SUBJECTLESS = ("null", "impersonal", "imperative")

Detect = Callable[[list[str], list[str | None] | None], list[list[Clause]]]


class Outcome(NamedTuple):
    unit: str
    """What is resampled: a document, or a sentence where there are few or none."""
    gold: bool
    found: bool


def _rows(path: Path, keep: Callable[[str], bool] = is_held_out) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [row for row in map(json.loads, file) if keep(row["doc"])]


def _take(clauses: list[Clause], start: int, end: int) -> bool:
    """Remove the clause whose verb overlaps the span, and say whether there was one."""
    match = next((c for c in clauses if c.verb.start < end and start < c.verb.end), None)
    if match:
        clauses.remove(match)
    return match is not None


def spanish_zeros(path: Path, detect: Detect) -> Iterator[Outcome]:
    """The kind `null`. Clauses that AnCora marks as shared, or leaves unmarked, are not scored."""
    rows = _rows(path, is_unread)
    found = detect([row["text"] for row in rows], [row["doc"] for row in rows])
    for row, clauses in zip(rows, found, strict=True):
        nulls = [clause for clause in clauses if clause.kind == "null"]
        for gold in row["clauses"]:
            is_found = _take(nulls, gold["start"], gold["end"])
            if gold["subject"] not in ("shared", "unmarked"):
                yield Outcome(row["doc"], gold["subject"] == "null", is_found)
        yield from (Outcome(row["doc"], False, True) for _ in nulls)


def japanese_zeros(path: Path, detect: Detect) -> Iterator[Outcome]:
    """The kind `null`, on the last clause of sentences that have one main clause."""
    rows = _rows(path)
    for row, clauses in zip(rows, detect([row["text"] for row in rows], None), strict=True):
        is_null = bool(clauses) and clauses[-1].kind == "null"
        yield Outcome(row["doc"], row["main"] == "null", is_null)


def chinese_rows(path: Path) -> list[dict[str, Any]]:
    """A quarter: both the detector and the scorer were developed on this set."""
    return [row for row in _rows(path) if is_unread(row["doc"])]


def gaps_found(row: dict[str, Any], verbs: list[int]) -> Iterator[Outcome]:
    """A verb, given by its offset, matches a marked gap before it, with no punctuation between."""
    left = sorted(verbs)
    for gap in (gap["at"] for gap in row["gaps"] if gap["role"] == "S"):
        length = len(re.split("[，。；？！,?!]", row["text"][gap:])[0])
        match = next((start for start in left if gap <= start <= gap + length), None)
        left = [start for start in left if start != match]
        yield Outcome(row["doc"], True, match is not None)
    yield from (Outcome(row["doc"], False, True) for _ in left)


def chinese_zeros(path: Path, detect: Detect) -> Iterator[Outcome]:
    rows = chinese_rows(path)
    found = detect([row["text"] for row in rows], [row["doc"] for row in rows])
    for row, clauses in zip(rows, found, strict=True):
        yield from gaps_found(row, [c.verb.start for c in clauses if c.kind == "null"])


def subjectless_in_trees(path: Path, detect: Detect) -> Iterator[Outcome]:
    """Null, impersonal and imperative together, since trees do not tell them apart.

    Greek να clauses that may be controlled are not scored.
    """
    language = path.name[:2]
    trees = [tree for at, tree in enumerate(read_trees(path)) if is_unread_tree(language, at)]
    for tree, clauses in zip(trees, detect([tree.text for tree in trees], None), strict=True):
        bare = [clause for clause in clauses if clause.kind in _SUBJECTLESS]
        for gold in rules_for(language).clauses(tree):
            is_found = _take(bare, gold.verb.start, gold.verb.end)
            if not (gold.helper and gold.kind == "shared"):
                yield Outcome(tree.text, gold.kind in _SUBJECTLESS, is_found)
        yield from (Outcome(tree.text, False, True) for _ in bare)
