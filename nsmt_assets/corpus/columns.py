"""Which columns of a table hold the two languages."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from nsmt_assets.errors import NsmtError
from nsmt_assets.text.cells import NumberedCells, column_name, tidy
from nsmt_assets.text.directions import Directions
from nsmt_assets.text.headers import Heading, heading, is_language
from nsmt_assets.text.languages import FAMILIAR, distance, language_of

_ROWS_ABOVE_A_HEADER = 10
_LETTER = re.compile(r"[^\W\d]")
_IDENTIFIER = re.compile(r"[!-~]*[\d_/#][!-~]*|[a-z]{2,3}(-[A-Za-z]{2,4})?|")
_FIX = "Or name the two in the study, as `columns: [SOURCE, ENGLISH]`."


class Wanted(NamedTuple):
    language: str
    variant: str | None = None
    """Such as zh-TW, if the study names one."""
    columns: Sequence[str] | None = None
    """The source's and the English column, by header or by number from 1."""
    optional: Sequence[str] = ()


@dataclass
class Layout:
    places: dict[str, list[int]]
    """For each column that is read, its places. A row gives the first of them that is filled."""
    width: int
    start: int
    """The index of the first row below the header."""
    warnings: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    """Empty where none names the two sides."""


def cell_at(cells: list[str], place: int) -> str:
    return cells[place] if place < len(cells) else ""


def by_header(name: object, rows: list[NumberedCells], wanted: Wanted) -> Layout | None:
    """None if no row near the top is a header that names both columns."""
    for index, (_, cells) in enumerate(rows[:_ROWS_ABOVE_A_HEADER]):
        headings = [heading(cell, wanted.optional) for cell in cells]
        layout = Layout({}, len(cells), index + 1, header=cells)
        if wanted.columns:
            sides = [_chosen(cells, headings, column) for column in wanted.columns]
        else:
            sides = [
                _named(headings, wanted.language, "foreign"),
                _named(headings, "en", "english"),
            ]
            sides = _with_the_unnamed(sides, cells)
        if not all(sides) or sides[0] == sides[1]:
            continue
        for side, places in zip(("foreign", "english"), sides, strict=True):
            variant = wanted.variant if side == "foreign" and not wanted.columns else None
            layout.places[side] = _among(name, rows[index:], headings, places, variant, layout)
        for other in ("doc", *wanted.optional):
            if places := [p for p, found in enumerate(headings) if found.side == other]:
                layout.places[other] = places[:1]
        return layout
    return None


def _chosen(cells: list[str], headings: list[Heading], column: str) -> list[int]:
    language = language_of(column)
    exact = [p for p, cell in enumerate(cells) if column_name(cell) == column_name(column)]
    return exact or [p for p, h in enumerate(headings) if language and h.language == language]


def _named(headings: list[Heading], code: str, side: str) -> list[int]:
    """By its language, or else as the source or the target."""
    found = [p for p, h in enumerate(headings) if is_language(h.language, code)]
    return found or [p for p, h in enumerate(headings) if h.side == side and not h.language]


def _with_the_unnamed(sides: list[list[int]], cells: list[str]) -> list[list[int]]:
    """In "text, translation", the column that says no more than "text" is the other side."""
    plain = [p for p, c in enumerate(cells) if column_name(c) in ("text", "sentence", "segment")]
    return [side or plain for side in sides] if len(plain) == 1 and any(sides) else sides


def _among(
    name: object,
    rows: list[NumberedCells],
    headings: list[Heading],
    places: list[int],
    variant: str | None,
    layout: Layout,
) -> list[int]:
    """Of several columns in one language, the study's variant, or else the fullest first."""
    header, languages = rows[0][1], {p: headings[p].language for p in places}
    labels = ", ".join(tidy(header[p]) for p in places)
    if len(set(languages.values())) < len(places):
        raise NsmtError(f"{name} has several columns for one side: {labels}. Keep one. {_FIX}")
    if variant and (own := language_of(variant)):
        # A column that names no variant may hold any.
        far = {
            p: 2 if not (found and (found.script or found.territory)) else distance(own, found)
            for p, found in languages.items()
        }
        near = {p: steps for p, steps in far.items() if steps is not None}
        if not near:
            raise NsmtError(f"{name} has {labels}, but the study asks for {variant}. Name that.")
        best = min(near.values())
        places = [p for p, steps in near.items() if max(steps, 1) == max(best, 1)]
    places = sorted(places, key=lambda p: -sum(bool(cell_at(c, p).strip()) for _, c in rows))
    if len(places) > 1:
        layout.warnings.append(
            f"has {labels}. {tidy(header[places[0]])} was read, and another only where it is "
            "empty. To read one alone, name both sides in the study: `columns: [SOURCE, ENGLISH]`."
        )
    return places


def by_position(name: object, rows: list[NumberedCells], wanted: Wanted) -> Layout:
    """The first two columns of text, for a table with no header that names them."""
    _refuse_other_languages(name, rows, wanted)
    widths = Counter(len(cells) for _, cells in rows)
    layout = Layout({}, max(widths, key=widths.__getitem__, default=2), 0)
    below_titles = (at for at, (_, cells) in enumerate(rows) if any(map(str.strip, cells[1:])))
    layout.start = min(next(below_titles, 0), _ROWS_ABOVE_A_HEADER)
    if len(rows) > layout.start + 1 and _is_a_header(rows[layout.start :]):
        line, cells = rows[layout.start]
        names_a_language = any(h.language and h.is_label for h in map(heading, cells))
        if not wanted.columns and (names_a_language or Directions(cells)):
            raise wrong_header(name, line, cells, wanted.language)
        layout.start += 1
    if layout.start:
        layout.warnings.append(
            f"has a title or a header that does not name the languages, so its pairs were read "
            f"from line {rows[layout.start][0]}."
        )
    columns = [
        [cell_at(cells, place).strip() for _, cells in rows[layout.start :]]
        for place in range(layout.width)
    ]
    texts = [p for p, cells in enumerate(columns) if any(map(_LETTER.search, cells))]
    sentences = [p for p in texts if not all(map(_IDENTIFIER.fullmatch, columns[p]))]
    chosen = (sentences if len(sentences) > 1 else texts)[:2]
    if wanted.columns:
        chosen = [int(column) - 1 for column in wanted.columns]
    if len(chosen) < 2 or not set(chosen) <= set(texts):
        raise NsmtError(f"{name} needs two columns of text: '{wanted.language}' and 'en'.")
    if len(texts) > 2 and not wanted.columns:
        layout.warnings.append(
            f"has no header that names its columns, so numbers {chosen[0] + 1} and {chosen[1] + 1} "
            f"were read. To choose others, or a `doc` column, add a header that names "
            f"'{wanted.language}' and 'en'."
        )
    layout.places = {"foreign": chosen[:1], "english": chosen[1:]}
    return layout


def _is_a_header(rows: list[NumberedCells]) -> bool:
    """Whether the first row is all labels, or has a word where every other row has a number."""
    first, others = [cell.strip() for cell in rows[0][1]], [cells for _, cells in rows[1:100]]
    if any(len(cell.split()) > 3 or re.search(r"[.!?…。！？]$", cell) for cell in first):
        return False
    return all(heading(cell).is_label for cell in first if cell) or any(
        _LETTER.search(cell) and all(re.fullmatch(r"[\d.]+", cell_at(c, p).strip()) for c in others)
        for p, cell in enumerate(first)
    )


def _refuse_other_languages(name: object, rows: list[NumberedCells], wanted: Wanted) -> None:
    if wanted.columns and not all(map(str.isdecimal, wanted.columns)):
        raise NsmtError(
            f"{name} has no header with the columns {' and '.join(wanted.columns)}. It begins "
            f"with {_shown(rows[0][1])}."
        )
    for index, (line, cells) in enumerate([] if wanted.columns else rows[:_ROWS_ABOVE_A_HEADER]):
        headings = [heading(cell) for cell in cells if len(cell.split()) < 3]
        # Below the first row, "en" beside "in" is more likely a pair of words than of codes.
        named = {
            h.language.language if h.language else h.side
            for h in headings
            if (h.language or h.side in ("foreign", "english")) and (h.is_label or not index)
        }
        if len(named) > 1 and named & {*FAMILIAR, "foreign", "english"}:
            raise wrong_header(name, line, cells, wanted.language)


def wrong_header(name: object, line: int, cells: list[str], language: str) -> NsmtError:
    place = f"{name}, line {line}" if line else name
    return NsmtError(
        f"{place}: the header is {_shown(cells)}, but it needs one "
        f"column named '{language}' and one named 'en'. {_FIX}"
    )


def _shown(cells: list[str]) -> str:
    return str([tidy(cell)[:40] for cell in cells[:50]])
