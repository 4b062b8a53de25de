"""Slices: the parts of a test set on which a metric is worked out again.

A slice is stored and published under its name, such as "person=1". A statistic's column for it is
"wrong@person=1". Only this module spells either.
"""

from enum import StrEnum


class Facet(StrEnum):
    """What a test set can be sliced by."""

    PERSON = "person"
    NUMBER = "number"
    AGREEMENT = "agreement"
    CLAUSE = "clause"
    DOMAIN = "domain"
    CUE = "cue"
    REFERENCE = "reference"

    def at(self, value: object) -> str:
        """The name of the slice that has this value, or that has none."""
        return f"{self}={value or 'unknown'}"


def by_cue_and_reference(cue: str, gender: str) -> str:
    """The name of the slice of gender sites that have both."""
    return f"{Facet.CUE.at(cue)},{Facet.REFERENCE.at(gender)}"


def facet_and_value(name: str) -> tuple[Facet, str]:
    facet, _, value = name.partition("=")
    return Facet(facet), value


def column(statistic: str, name: str | None) -> str:
    """The column that holds a statistic for one slice, or for the whole set if there is no name."""
    return f"{statistic}@{name}" if name else statistic


def statistic_and_slice(column: str) -> tuple[str, str | None]:
    statistic, _, name = column.partition("@")
    return statistic, name or None


def is_whole(column: str) -> bool:
    """Whether a column counts the whole test set."""
    return statistic_and_slice(column)[1] is None
