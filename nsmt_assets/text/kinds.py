"""What kind of file a user gave, by its content."""

import json
import re
import zipfile
from enum import StrEnum
from pathlib import PurePath

from nsmt_assets.errors import NsmtError
from nsmt_assets.text import textfile, wmt_markup, workbooks
from nsmt_assets.text.unpacking import Source


class Kind(StrEnum):
    TEXT = "text"
    WORKBOOK = "a workbook"
    TMX = "TMX"
    WMT = "WMT's markup"
    JSON_LINES = "JSON lines"
    JSON = "JSON"
    PARQUET = "Parquet"
    SRT = "SRT"
    WEBVTT = "WebVTT"
    SUBSTATION = "SubStation Alpha"


SUBTITLES = (Kind.SRT, Kind.WEBVTT, Kind.SUBSTATION)
RECORDS = (Kind.JSON_LINES, Kind.JSON, Kind.PARQUET)
"""They have named fields."""

FENCE = re.compile(r"^```\w* *$", re.MULTILINE)
"""What a language model wrote, or a user copied from a chat, may stand between Markdown's."""
COMMENT = re.compile(r"^(?://|#).*$", re.MULTILINE)

_UNREAD_BINARIES = {
    b"%PDF-": "PDF",
    b"{\\rtf": "RTF",
    b"ARROW1": "Arrow",
    b"\xff\xff\xff\xff": "Arrow",
    b"Obj\x01": "Avro",
    b"SQLite format 3": "an SQLite database",
}
_UNREAD_ARCHIVES = {"word/document.xml": "a Word document", "ppt/presentation.xml": "PowerPoint"}
_PROLOGUE = r"(?:<[?!][^<>]*>\s*){0,20}"
_UNREAD_TEXTS = {
    rf"{_PROLOGUE}<(?:\w+:)?xliff[\s>]": "XLIFF",
    rf"{_PROLOGUE}<(?:tt:)?tt\s[^<>]*xmlns": "TTML",
    rf"<!doctype html|{_PROLOGUE}<html[\s>]": "HTML",
    r"<sami>": "SAMI",
    r"<\?xml": "XML of an unknown kind",
    r'(?:(?:#[ .:,|~].*|#)?\n){0,200}msg(?:id|ctxt) "': "gettext PO",
    r"\d:\d\d:\d\d\.\d{3},\d:\d\d:\d\d\.\d{3}\n": "SubViewer (SBV)",
    r"\{\d+\}\{\d+\}.*\n\{\d+\}\{\d+\}": "MicroDVD",
}
_BY_OPENING = {
    r"WEBVTT(?:\s|$)": Kind.WEBVTT,
    r"(?:\d+[ \t]*\n\s*)?\d+:\d\d:\d\d[,.]\d+ *--> *\d+:\d\d:\d\d": Kind.SRT,
    r"\[Script Info\]": Kind.SUBSTATION,
}
_OPENS_JSON = re.compile(r'\[\s*\{\s*"|[\[{] *\n\s*"|\[ *"[^\n]*" *\]\s*\Z')
_OPENS_A_RECORD = re.compile(r"""\{\s*(?:"[^"\n]*"|'[^'\n]*')\s*:""")


def _not_read(source: Source, what: str) -> NsmtError:
    return NsmtError(
        f"{source.name} is {what}, which is not read. Save it as plain text, TSV, CSV, xlsx, TMX, "
        "JSON lines, Parquet, SRT or WebVTT."
    )


def suffixes_of(source: Source) -> set[str]:
    """Those of its name, in small letters."""
    return {suffix.lower() for suffix in PurePath(str(source.name)).suffixes}


def _binary_kind(source: Source) -> Kind | None:
    if workbooks.is_workbook(source):
        return Kind.WORKBOOK
    source.file.seek(0)
    start = source.file.read(16)
    if start.startswith(b"PK\x03\x04") and zipfile.is_zipfile(source.file):
        with zipfile.ZipFile(source.file) as archive:
            for member in _UNREAD_ARCHIVES.keys() & set(archive.namelist()):
                raise _not_read(source, _UNREAD_ARCHIVES[member])
    for mark in filter(start.startswith, _UNREAD_BINARIES):
        raise _not_read(source, _UNREAD_BINARIES[mark])
    is_parquet = start.startswith(b"PAR1") and b"\0" in start + source.file.read(2**20)
    return Kind.PARQUET if is_parquet else None


def _is_json(line: str) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True


def _json_kind(opening: str, suffixes: set[str]) -> Kind | None:
    """A sentence in quotes is valid JSON too, so it counts as that only under JSON's name."""
    opening = COMMENT.sub("", opening).lstrip()
    first, _, rest = opening.partition("\n")
    if _OPENS_JSON.match(opening):
        return Kind.JSON_LINES if rest.strip() and _is_json(first) else Kind.JSON
    is_named = suffixes & {".jsonl", ".ndjson", ".json"} and first.startswith(("{", "[", '"'))
    return Kind.JSON_LINES if _OPENS_A_RECORD.match(first) or is_named else None


def kind_of(source: Source, encoding: str | None) -> Kind:
    """A format that is known but not read, such as XLIFF, is refused by its name."""
    if kind := _binary_kind(source):
        return kind
    opening = re.sub(r"\r+\n?", "\n", textfile.start_of(source, encoding)).lstrip("\ufeff").lstrip()
    if opening.startswith("<") and "<tmx" in opening[:100_000]:
        return Kind.TMX
    if wmt_markup.is_markup(opening):
        return Kind.WMT
    opening = FENCE.sub("", opening).lstrip()
    for pattern, kind in _BY_OPENING.items():
        if re.match(pattern, opening, re.IGNORECASE):
            return kind
    for pattern, what in _UNREAD_TEXTS.items():
        if re.match(pattern, opening, re.IGNORECASE):
            raise _not_read(source, what)
    return _json_kind(opening, suffixes_of(source)) or Kind.TEXT
