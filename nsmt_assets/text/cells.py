"""A cell's text and a column's name, however they were typed."""

import re
import unicodedata

NumberedCells = tuple[int, list[str]]
"""A row's line number in the file, and its cells."""


class _Absent(str):
    """Empty, but no other string is this one."""


ABSENT = _Absent()
"""The cell of a field that a record lacks."""


def whole_characters(text: str) -> str:
    """An emoji may be escaped as the two halves that it has in UTF-16, or cut after the first."""
    return (
        text
        if text.isascii()
        else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    )


def tidy(text: str) -> str:
    """Composed accents and single spaces: what two savings of one sentence have in common."""
    text = unicodedata.normalize("NFC", text)
    # Most need no splitting. The plain space is the only one that is printable.
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


def column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().lower())
