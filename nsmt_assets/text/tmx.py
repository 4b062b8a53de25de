"""Rows of cells from a translation memory."""

import re
from collections.abc import Iterator
from itertools import chain, dropwhile
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from nsmt_assets.errors import NsmtError
from nsmt_assets.text import scripts, textfile
from nsmt_assets.text.cells import NumberedCells
from nsmt_assets.text.unpacking import Source

MAX_DEPTH = 100
MAX_LANGUAGES = 1000

_CODES = {"bpt", "ept", "it", "ph", "ut", "x"}
"""Their content is the document's formatting, not words. That of any other element is words."""
_STAND_ALONE = {"ph", "ut", "x"}
"""They stand for a line break, a picture or a field, and so part the words on either side."""
_OLDER_ENCODING = re.compile(r"""\s*<\?xml[^>]*encoding=["'](?!(?i:utf))([\w-]+)""")
_GAP = "\0"
_GAP_BETWEEN_WORDS = re.compile(
    rf"(?<=[\w.,;:!?…)\]”»])(?<!{scripts.LETTER}){_GAP}+(?!{scripts.LETTER})(?=[\w(\[“«¿¡])"
)


class _Units:
    """Takes the parser's events, and keeps each unit's text by the column of its language."""

    def __init__(self, name: object) -> None:
        self.name = name
        self.columns: dict[str, int] = {}
        self.units: list[dict[int, str]] = []
        self._open: list[str] = []
        self._language, self._codes_open = "", 0
        self._pieces: list[str] | None = None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._open.append(tag := tag.rpartition("}")[2])
        if len(self._open) > MAX_DEPTH:
            raise NsmtError(
                f"{self.name} nests its elements over {MAX_DEPTH} deep. Export it again."
            )
        if self._pieces is not None:
            self.data(_GAP if tag in _STAND_ALONE else "")
            self._codes_open += tag in _CODES
        elif tag == "tu":
            self.units.append({})
        elif tag == "tuv":
            code = attributes.get("{http://www.w3.org/XML/1998/namespace}lang")
            self._language = (code or attributes.get("lang", "")).lower().replace("_", "-")
        elif tag == "seg" and self.units:
            self._pieces = []

    def data(self, text: str) -> None:
        if self._pieces is not None and not self._codes_open:
            self._pieces.append(text)

    def end(self, _: str) -> None:
        tag = self._open.pop()
        if self._pieces is None:
            return
        self._codes_open -= tag in _CODES
        if tag != "seg":
            return
        text, self._pieces = "".join(self._pieces), None
        if _GAP in text:
            text = _GAP_BETWEEN_WORDS.sub(" ", text).replace(_GAP, "")
        if textfile.is_too_long(text):
            raise textfile.line_too_long(self.name, len(self.units))
        column = self.columns.setdefault(self._language, len(self.columns))
        if column == MAX_LANGUAGES:
            raise NsmtError(
                f"{self.name} has over {MAX_LANGUAGES:,} languages. Export two of them."
            )
        if text.strip():
            self.units[-1].setdefault(column, text)


def rows(source: Source, encoding: str | None) -> Iterator[NumberedCells]:
    """A header of language tags, then one row for each translation unit, numbered from 1."""
    parser = DefusedXMLParser(target=(found := _Units(source.name)))
    if declared := _OLDER_ENCODING.match(textfile.start_of(source, None)):
        encoding = declared[1]
    try:
        # XML's declaration must come first, but editors leave blank lines above it.
        pieces = dropwhile(str.isspace, textfile.pieces(source.stream(), source.name, encoding))
        for piece in chain([next(pieces).lstrip()], pieces):
            parser.feed(piece)
        parser.close()
    except (ParseError, DefusedXmlException) as error:
        raise NsmtError(
            f"{source.name} is not well-formed TMX: {error}. Export it again."
        ) from None
    yield 0, list(found.columns)
    for number, unit in enumerate(found.units, start=1):
        yield number, [unit.get(column, "") for column in range(max(unit, default=-1) + 1)]
