"""A user's review of a test set, and where a study keeps its sheets."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from nsmt_assets.errors import NsmtError, unknown
from nsmt_assets.files import digest
from nsmt_assets.subjects.gold import read_sites
from nsmt_assets.text.sheets import SUFFIXES, is_unedited, read_sheet

REVIEW_COLUMNS = ("id", "decision", "source", "reference", "sites", "marked", "detected")
AUDIT_SHEETS = ("verdicts", "verdicts.2")
"""The names of the first and the second judge's sheets, where a test set has its own name."""

_READ_COLUMNS = tuple(column for column in REVIEW_COLUMNS if column != "marked")
_DECISIONS = ("keep", "drop", "correct")


def row_id(*texts: object) -> str:
    """From the content, so it outlives a rebuild. The letter stops Excel from reading a number."""
    return f"r{digest(texts)[:12]}"


def pair_ids(pairs: Iterable[tuple[str, str]]) -> list[str]:
    """A repeated pair is numbered, since it may have other sites in another context."""
    seen, ids = Counter[str](), []
    for pair in pairs:
        seen[key := row_id(*pair)] += 1
        ids.append(key if seen[key] == 1 else f"{key}-{seen[key]}")
    return ids


def first_id(key: str) -> str:
    """The id of a pair's first occurrence, whose row stands for any that has none of its own."""
    return key.lower().partition("-")[0]


def find_sheet(folder: Path, language: str, name: str) -> Path | None:
    """The one that holds the user's work, since saving in another format leaves the export."""
    paths = [
        path for suffix in SUFFIXES if (path := folder / f"{language}.{name}{suffix}").is_file()
    ]
    if len(paths) < 2:
        return next(iter(paths), None)
    worked = {path: work for path in paths if (work := work_in(path, name in AUDIT_SHEETS))}
    if len(set(worked.values())) > 1:
        raise NsmtError(
            f"{' and '.join(map(str, worked))} hold different decisions on one review. "
            "Merge them into one file, and move the other away."
        )
    return next(iter(worked), paths[0])


def work_in(path: Path, judges: bool) -> frozenset[tuple[str, ...]]:
    """The rows that differ from a new export. Each begins with its id."""
    if judges:
        read = read_sheet(path, ("id", "verdict"), optional=("missed_verb", "missed_verdict"))
        rows = [row for _, row in read if row["verdict"] or row["missed_verdict"]]
    else:
        rows = [
            row
            for _, row in read_sheet(path, _READ_COLUMNS)
            if row["decision"]
            or row["sites"] != row["detected"]
            or first_id(row["id"]) not in ("", row_id(row["source"], row["reference"]))
        ]
    return frozenset(tuple(row.values()) for row in rows)


def _by_id(path: Path) -> dict[str, tuple[int, dict[str, str]]]:
    rows: dict[str, tuple[int, dict[str, str]]] = {}
    for line, row in read_sheet(path, _READ_COLUMNS):
        row["decision"] = decision = row["decision"].lower()
        key = row["id"].lower()
        if decision and decision not in _DECISIONS:
            raise NsmtError(f"{path}, line {line}: {unknown('decision', decision, _DECISIONS)}")
        if key and rows.setdefault(key, (line, row))[1] != row:
            raise NsmtError(
                f"{path}, lines {rows[key][0]} and {line} have the same id but differ. Keep one."
            )
        if not key and decision:
            raise NsmtError(f"{path}, line {line}: the id is gone. Restore it from a new export.")
    return rows


def apply_review(pairs: pl.DataFrame, path: Path, warn: Callable[[str], None]) -> pl.DataFrame:
    """Set `kept`, and replace the texts and `gold_sites` that the reviewer changed or confirmed."""
    reviewed = _by_id(path)
    rows = pairs.to_dicts()
    for pair in rows:
        line, row = reviewed.get(pair["id"]) or reviewed.get(first_id(pair["id"]), (0, {}))
        if row.get("decision") == "drop":
            pair["kept"] = False
        elif row:
            pair |= _corrections(pair, row, f"{path}, line {line}")
    if strangers := reviewed.keys() - set(pairs["id"]):
        warn(
            f"{len(strangers):,} rows of {path.name} are not in the test set as it is now, and "
            "were left aside."
        )
    return pl.DataFrame(rows, schema=pairs.schema)


def _corrections(pair: Mapping[str, Any], row: Mapping[str, str], place: str) -> dict[str, str]:
    if not row["source"] or (pair["english"] and not row["reference"]):
        raise NsmtError(f"{place}: a sentence is empty. Restore it, or decide 'drop'.")
    texts = {
        side: row[column]
        for side, column in (("foreign", "source"), ("english", "reference"))
        if not is_unedited(row[column], pair[side])
    }
    # Where the test set gives the sites itself, the sheet has only repeated them.
    confirms = row["decision"] if pair["gold_sites"] is None else "foreign" in texts
    if not (confirms or row["sites"] != row["detected"]):
        return texts
    cell = checked_sites(row["sites"] or "none", texts.get("foreign", pair["foreign"]), place)
    if not texts or pair["gold_sites"] is not None:
        return texts | {"gold_sites": cell}
    exported = set(map(str.strip, row["detected"].split(";")))
    unedited = [site for site in map(str.strip, cell.split(";")) if site in exported]
    return texts | {"gold_sites": cell, "unedited_sites": "; ".join(unedited)}


def checked_sites(cell: str, source: str, place: str) -> str:
    try:
        read_sites(cell, source)
    except ValueError as error:
        raise NsmtError(f"{place}: {error}") from None
    return cell


def cohens_kappa(first: Sequence[str], second: Sequence[str]) -> float | None:
    """None where chance alone gives full agreement."""
    total, a, b = len(first), Counter(first), Counter(second)
    by_chance = sum(a[label] * b[label] for label in a)
    agreed = sum(x == y for x, y in zip(first, second, strict=True))
    return (agreed * total - by_chance) / (total**2 - by_chance) if by_chance < total**2 else None


def marked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text with each span in brackets."""
    for start, end in sorted(spans, reverse=True):
        text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
    return text


def rows_to_review(sentences: pl.DataFrame) -> list[list[str]]:
    """`detected` repeats `sites`, so that an edit can be told from what was exported."""
    return [
        [
            key,
            "",
            source,
            reference,
            sites,
            marked(source, ((s.start, s.end) for s in read_sites(sites, source))),
            sites,
        ]
        for key, source, reference, sites in sentences.select(
            "id", "source", "reference", "sites"
        ).rows()
    ]
