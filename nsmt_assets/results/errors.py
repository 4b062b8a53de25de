"""A system's errors, as a sheet to hand on and as lines to print."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from pathlib import Path
from typing import Any

from nsmt_assets.errors import NsmtError
from nsmt_assets.metrics.explanations import why
from nsmt_assets.metrics.verdicts import RESTORED
from nsmt_assets.results.formats import printable
from nsmt_assets.text.sheets import SUFFIXES, has_only, write_sheet

_MOST_PRINTED, _LINES_OF_CONTEXT = 20, 3
_LONGEST_PRINTED = 200


@dataclass(frozen=True, kw_only=True)
class Error:
    """One row of the sheet."""

    id: str
    """The user's own name for the line, or else its number."""
    system: str
    earlier_lines: str
    speaker: str
    source: str
    output: str
    reference: str
    verb: str
    meant: str
    written: str
    verdict: str
    reason: str
    probability: float | None
    line: int
    test_set: str


COLUMNS = [column.name for column in fields(Error)]


def earlier_lines(
    sources: Sequence[str], documents: Sequence[str | None], speakers: Sequence[str | None], at: int
) -> str:
    """The last few before it in its document, each after its speaker."""
    first = at
    while first > max(at - _LINES_OF_CONTEXT, 0) and documents[first - 1] == documents[at]:
        first -= 1
    rows = range(first, at) if documents[at] is not None else ()
    return "\n".join(": ".join(filter(None, [speakers[row], sources[row]])) for row in rows)


def errors_in(verdicts: Iterable[Mapping[str, Any]]) -> list[Error]:
    """The surest first. A verdict has its texts, `system`, `id`, `speaker` and `earlier_lines`."""
    found = [
        Error(
            id=row["id"] or str(row["line"]),
            system=row["system"],
            earlier_lines=row["earlier_lines"] or "",
            speaker=row["speaker"] or "",
            source=row["source"],
            output=row["output"],
            reference=row["reference"] or "",
            verb=row["verb"],
            meant=" or ".join((row["who"] or "").split()) or row["expected"] or "",
            written=_as_written(row),
            verdict=row["verdict"],
            reason=why(row["verdict"], row["detail"]),
            probability=row["error_probability"],
            line=row["line"],
            test_set=row.get("test_set") or "",
        )
        for row in verdicts
        if row["verdict"] not in RESTORED
    ]
    return sorted(found, key=lambda own: (-(own.probability or 1), own.test_set, own.line))


def _as_written(row: Mapping[str, Any]) -> str:
    if row["subject_start"] is None:
        return row["subject"] or ""
    return str(row["output"][row["subject_start"] : row["subject_end"]])


def check_sheet_path(path: Path) -> None:
    """Refuse a name that is no sheet's, and a file that holds anything of the user's."""
    if path.suffix.lower() not in SUFFIXES:
        raise NsmtError(f"--errors {path}: end the name in .xlsx, .csv or .tsv.")
    if path.is_file() and path.stat().st_size and not has_only(path, [COLUMNS, COLUMNS[:-1]]):
        raise NsmtError(
            f"--errors would overwrite {path}, which is no earlier result of --errors, or has "
            "columns that you added. Put the name of a new file after --errors."
        )


def write_errors(path: Path, errors: Sequence[Error]) -> None:
    """The test set has a column only in a study's sheet."""
    width = len(COLUMNS) - (not any(error.test_set for error in errors))
    write_sheet(path, COLUMNS[:width], (astuple(error)[:width] for error in errors))


def _short(text: str) -> str:
    return printable(text if len(text) <= _LONGEST_PRINTED else f"{text[:_LONGEST_PRINTED]}…")


def as_lines(errors: Sequence[Error], before: Mapping[int, str] | None = None) -> list[str]:
    """The first few, to print. `before` has, by line, what a baseline wrote."""
    lines = []
    for error in errors[:_MOST_PRINTED]:
        name = f"line {error.line:,}" + (f" ({error.id})" if error.id != str(error.line) else "")
        lines.append(f"  {_short(name)}: {_short(error.source)}")
        lines += [f"    baseline: {_short(before[error.line])}"] if before else []
        lines.append(f"    output:   {_short(error.output)}")
        lines.append(f"    {_short(error.verb)} means {error.meant or 'someone'}. {error.reason}")
    if (more := len(errors) - _MOST_PRINTED) > 0:
        lines.append(f"  And {more:,} more. --errors FILE writes them all.")
    return lines
