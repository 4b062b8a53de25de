"""Sorting a table's rows by the direction that each says it was translated in."""

from collections import Counter

from nsmt_assets.corpus.columns import Layout
from nsmt_assets.text.cells import NumberedCells
from nsmt_assets.text.directions import Directions
from nsmt_assets.text.headers import heading


class DirectionSorter:
    """Keeps the rows that go from the language into English, and counts the others."""

    def __init__(self, layout: Layout, language: str, turns_round: bool) -> None:
        self._language, self._turns_round = language, turns_round
        self._source, self._target = (layout.places[side][0] for side in ("foreign", "english"))
        # A column that is named for a language holds that language in every row.
        sides = [layout.header[at] for at in (self._source, self._target) if layout.header]
        is_fixed = any(heading(cell).language and cell.lower() != "mt" for cell in sides)
        self._directions = Directions([] if is_fixed else layout.header)
        self._counts = Counter[str]()

    def forward(self, rows: list[NumberedCells]) -> list[NumberedCells]:
        if not self._directions:
            return rows
        kept = []
        for line, cells in rows:
            found = self._directions.of(cells)
            if found.fits(self._language, "en"):
                kept.append((line, cells))
            elif not found.fits("en", self._language):
                self._counts["in other languages, which were left out"] += 1
            elif self._turns_round:
                self._counts["translated from English, whose two sides were swapped"] += 1
                kept.append((line, self._swapped(cells)))
            else:
                self._counts["translated from English, which were left out"] += 1
        return kept

    def _swapped(self, cells: list[str]) -> list[str]:
        swapped = list(cells)
        if len(cells) > max(self._source, self._target):
            swapped[self._source], swapped[self._target] = cells[self._target], cells[self._source]
        return swapped

    def warnings(self) -> list[str]:
        return [f"has rows {what}: {count:,}." for what, count in self._counts.items()]
