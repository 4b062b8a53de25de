"""What a page is made of. The template has a macro for each; a plain string is a paragraph."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

FEWEST = 20
"""A share of fewer cases than this says too little to be shown."""


@dataclass
class Heading:
    text: str


@dataclass
class Finding:
    lead: str
    text: str = ""
    details: Sequence[str] = ()


@dataclass
class Trial:
    where: str
    marks: Sequence[str]
    gains: Sequence[str]
    costs: Sequence[str]


@dataclass
class Remedy:
    """Its costs stand beside its gains."""

    name: str
    description: str
    trials: Sequence[Trial]


@dataclass
class Note:
    """Small print beside a figure."""

    lead: str
    lines: Sequence[str]


@dataclass
class Terms:
    meanings: dict[str, str]
    are_verdicts: bool = False


@dataclass
class Cell:
    text: str
    below: Sequence[str] = ()
    order: float | None = None
    """What it sorts by, if not by its text."""
    marks: Sequence[str] = ()
    look: str = ""
    link: str | None = None
    hint: str | None = None
    numbers: dict[str, str] = field(default_factory=dict)
    """What `below` or `hint` says, for a copy of the table: low, high, n and p."""


@dataclass
class Table:
    caption: str
    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    labels: int = 1
    """How many columns at the left hold words."""
    look: str = ""


@dataclass
class PlotRow:
    name: str
    marks: Sequence[str]
    data: Any
    rank: str = ""
    figures: Sequence[str] = ()


@dataclass
class RowPlot:
    """Names are text beside the drawing, so that they wrap, and any script can be read."""

    title: str
    caption: str
    scale: dict[str, Any]
    rows: list[PlotRow]
    header: Sequence[str] = ()
    legend: dict[str, str] = field(default_factory=dict)
    """By colour, its label."""


@dataclass
class Curves:
    title: str
    series: list[dict[str, Any]]


@dataclass
class HeatMap:
    """Drawn as a table, so that the reader's fonts serve any script."""

    caption: str
    source: list[str]
    output: list[str]
    weights: list[list[float]]


@dataclass
class HeatMaps:
    maps: list[HeatMap]


@dataclass
class Example:
    language: str
    language_name: str
    before: Sequence[str]
    source: list[tuple[str, str]]
    """Pieces of text, each with its kind of mark, or none."""
    reference: list[tuple[str, str]]
    outputs: list[dict[str, Any]]


@dataclass
class Fold:
    summary: str
    blocks: Sequence[object]


@dataclass
class Columns:
    """Side by side where there is room."""

    left: Sequence[object]
    right: Sequence[object]


@dataclass
class Section:
    id: str
    title: str
    blocks: Sequence[object]
    short: str
    """Its name in the list of contents."""
