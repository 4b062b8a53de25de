"""A cell's text and a column's name, however they were typed."""

import re
import unicodedata

Row = tuple[int, list[str]]
"""A row's line number in the file, and its cells."""


def tidy(text: str) -> str:
    """Composed accents and single spaces: what two savings of one sentence have in common."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().lower())
