"""Finding the sheets that hold a reviewer's decisions, but that no run reads."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from nsmt_assets.errors import NsmtError
from nsmt_assets.phrases import counted
from nsmt_assets.review.reviews import first_id, work_in
from nsmt_assets.text.sheets import SUFFIXES, NoHeaderError

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".numbers")
_LOCKS_AND_HIDDEN = (".", "~$")


def decided_ids(path: Path) -> list[str]:
    """Of the rows that somebody worked on, in a sheet of either kind. Any other file has none."""
    for judges in (False, True):
        with suppress(NoHeaderError):
            return [first_id(row[0]) for row in work_in(path, judges)]
    return []


def unused_sheets(folder: Path, read: Collection[str]) -> Iterator[tuple[Path, str]]:
    """Each sheet with decisions whose stem is not in `read`, and what it holds."""
    for path in sorted(folder.glob("*")):
        is_read = path.stem in read and path.suffix in SUFFIXES
        if is_read or path.name.startswith(_LOCKS_AND_HIDDEN) or not path.is_file():
            continue
        try:
            if count := len(decided_ids(path)):
                yield path, f"holds {counted(count, 'decision')}"
        except (NsmtError, OSError):
            if path.suffix.lower() in _WORKBOOKS:
                yield path, "cannot be read, and may hold decisions"
