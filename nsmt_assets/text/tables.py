"""A user's table as rows of cells, from TSV, CSV, xlsx or TMX."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from nsmt_assets.errors import NsmtError
from nsmt_assets.text import textfile

Row = tuple[int, list[str]]
"""A row's line number in the file, and its cells."""

_QUOTED_CELL = re.compile(r'(?<![^\t\n])"((?:[^"\t]|"")*+)"(?![^\t\n])')
_SAMPLE = 200_000
_MOST_RUN_ON = 2**26


def each_row(path: Path, encoding: str | None = None) -> Iterator[Row]:
    """The rows that hold anything. Text is read as it is needed; xlsx and TMX are read whole."""
    rows: Iterable[Row]
    if _is_workbook(path):
        rows = _workbook_rows(path)
    elif b"<tmx" in textfile.first_bytes(path)[:2000].replace(b"\0", b""):
        rows = _tmx_rows(path, textfile.read_bytes(path))
    else:
        rows = _text_rows(path, encoding)
    return ((line, cells) for line, cells in rows if any(map(str.strip, cells)))


def _text_rows(path: Path, encoding: str | None) -> Iterator[Row]:
    lines = textfile.each_line(path, encoding)
    first = list(islice(lines, 1000))
    filled, lines = [line for line in first if line.strip()], chain(first, lines)
    if 2 * sum("\t" in line for line in filled) >= len(filled):
        if _is_spreadsheet_quoted(textfile.read_blocks(path, encoding)):
            return _csv_rows(path, lines, "\t")
        return ((number, line.split("\t")) for number, line in enumerate(lines, start=1))
    return _csv_rows(path, lines, _delimiter(path, "\n".join(first)))


def _is_spreadsheet_quoted(blocks: Iterable[str]) -> bool:
    """Whether every quote mark belongs to a quoted cell, and the quoting had a reason."""
    open_cell, has_cells, doubles, quotes_all, quotes_commas = "", False, False, True, True
    for block in blocks:
        text = open_cell + block
        rest = _QUOTED_CELL.sub("", text) if '"' in text else text
        if '"' in rest:
            # A cell of several lines may run on into the next block, but not far.
            if open_cell and len(text) > _MOST_RUN_ON:
                return False
            open_cell = text
            continue
        open_cell, cells = "", _QUOTED_CELL.findall(text) if '"' in text else []
        has_cells |= bool(cells)
        doubles |= any('""' in cell for cell in cells)
        quotes_all &= not re.search(r"[^\W\d]", rest)
        quotes_commas &= "," not in rest and all("," in cell or "\n" in cell for cell in cells)
    return has_cells and not open_cell and (quotes_all or quotes_commas or doubles)


def _delimiter(path: Path, text: str) -> str:
    """The one that gives most rows the same number of cells."""
    sample = text[:_SAMPLE].replace("\r", " ")
    regular = {}
    for delimiter in ";,|":
        widths = Counter(
            map(len, filter(None, csv.reader(io.StringIO(sample), delimiter=delimiter)))
        )
        most = max((count for width, count in widths.items() if width > 1), default=0)
        regular[delimiter] = most / widths.total()
    best = max(regular, key=regular.__getitem__)
    if regular[best] <= 0.5:
        raise NsmtError(
            f"{path} has no columns parted by tabs, commas or semicolons. If it holds one "
            "language, give it and its translation as `source` and `target`."
        )
    return best


def _csv_rows(path: Path, lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    ended = (line.replace("\r", " ") + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, strict=True, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise NsmtError(
            f"{path}, line {line:,}: a quoted cell does not close properly. Double each quote "
            "mark inside a cell, or save the table with tabs and no quoting."
        ) from None


def _is_workbook(path: Path) -> bool:
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return False
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > textfile.MAX_UNPACKED_BYTES:
            raise textfile.too_large(path)
        return "xl/workbook.xml" in archive.namelist()


def _workbook_rows(path: Path) -> list[Row]:
    from openpyxl import load_workbook

    try:
        with path.open("rb") as file:
            sheets = {
                sheet.title: [
                    (number, ["" if cell is None else str(cell) for cell in cells])
                    for number, cells in enumerate(sheet.iter_rows(values_only=True), start=1)
                ]
                for sheet in load_workbook(file, data_only=True).worksheets
            }
    except (KeyError, ValueError, OSError, SyntaxError, zipfile.BadZipFile) as error:
        raise NsmtError(f"{path} is a damaged workbook ({error}). Save it again.") from None
    tables = {
        title: rows
        for title, rows in sheets.items()
        if any(sum(map(bool, cells)) > 1 for _, cells in rows)
    }
    if len(tables) > 1:
        raise NsmtError(f"{path} has a table on each of the sheets {list(tables)}. Keep one.")
    return next(iter(tables.values()), [])


def _segment_text(element: Element) -> str:
    """A segment's words, without the formatting codes that its inline elements carry."""
    inner = ((_segment_text(c) if c.tag == "hi" else "") + (c.tail or "") for c in element)
    return (element.text or "") + "".join(inner)


def _tmx_rows(path: Path, data: bytes) -> list[Row]:
    """A header of language codes, then one row for each translation unit."""
    try:
        root = ElementTree.fromstring(data.lstrip())
    except (ParseError, DefusedXmlException, ValueError, LookupError) as error:
        raise NsmtError(f"{path} is not well-formed TMX: {error}. Export it again.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    units = []
    for unit in root.iter("tu"):
        texts = {}
        for variant in unit.iter("tuv"):
            code = variant.get("{http://www.w3.org/XML/1998/namespace}lang") or variant.get("lang")
            language = re.split("[-_]", (code or "").lower())[0]
            texts[language] = "".join(map(_segment_text, variant.iter("seg")))
        units.append(texts)
    header = list(dict.fromkeys(language for unit in units for language in unit))
    rows = [[unit.get(language, "") for language in header] for unit in units]
    return list(enumerate([header, *rows]))
