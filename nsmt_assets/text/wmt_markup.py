"""WMT's markup: its XML, used since 2021, and the SGML of the years before."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.sax.saxutils import unescape

from defusedxml import DefusedXmlException, ElementTree

from nsmt_assets.errors import NsmtError
from nsmt_assets.text import textfile

Key = tuple[str, str]
"""A segment's document, and its id there."""

MAX_BYTES = 100 * 2**20
MAX_TAGS = 2_000_000
"""A campaign of 14 systems takes 4 MB, and 85,000 tags."""

_OPENING = re.compile(
    r"\s*(?:<[?!][^<>]*>\s*){0,20}"
    r"<(?:!DOCTYPE )?(dataset|mteval|srcset|refset|tstset|doc|seg)[\s>]",
    re.I,
)
_SGML_TAG = re.compile(r"<(/?)(srcset|refset|tstset|doc|seg)(\s[^<>]*)?>", re.I)
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_ROLES = {"srcset": "src", "refset": "ref", "tstset": "hyp"}
_LINE_BREAK = re.compile(r"[\r\n]+[ \t]*")


class Segment(NamedTuple):
    role: str
    """src, ref or hyp."""
    author: str
    """The translator or the system; empty if the file does not say."""
    language: str | None
    key: Key
    domain: str | None
    in_test_suite: bool
    text: str


def is_markup(text: str) -> bool:
    return bool(_OPENING.match(text))


def _xml_segments(text: str, name: object) -> Iterator[Segment]:
    try:
        root = ElementTree.fromstring(text.lstrip())
    except (ElementTree.ParseError, DefusedXmlException) as error:
        raise NsmtError(f"{name} is not well-formed XML: {error}. Download it again.") from None
    for number, doc in enumerate([*root.iterfind("doc"), *root.iterfind("*/doc")], start=1):
        for part in doc:
            for place, seg in enumerate(part.iter("seg"), start=1):
                yield Segment(
                    part.tag,
                    part.get("system") or part.get("translator") or "",
                    part.get("lang") or part.get("language"),
                    (doc.get("id") or str(number), seg.get("id") or str(place)),
                    doc.get("domain") or None,
                    "testsuite" in doc.attrib,
                    _LINE_BREAK.sub(" ", "".join(seg.itertext())),
                )


def _sgml_segments(text: str, name: object) -> Iterator[Segment]:
    """No XML parser reads these files: they have a bare & or < in their text."""
    role, place, start = "", 0, None
    of: dict[str, dict[str, str]] = {"set": {}, "doc": {}, "seg": {}}
    for tag in _SGML_TAG.finditer(text):
        closes, kind = tag[1], tag[2].lower()
        if start is not None and (closes, kind) != ("/", "seg"):
            break
        if not closes:
            found = _ATTRIBUTE.findall(tag[3] or "")
            of[kind[-3:]] = {key.lower(): "".join(value) for key, *value in found}
            role, place = _ROLES.get(kind, role), place + 1 if kind == "seg" else 0
        if kind != "seg":
            continue
        if not closes:
            start = tag.end()
            if not tag[0].endswith("/>"):
                continue
        elif start is None:
            continue
        given = of["set"] | of["doc"]
        yield Segment(
            role,
            given.get("refid") or given.get("sysid", ""),
            given.get("srclang" if role == "src" else "trglang"),
            (given.get("docid", ""), of["seg"].get("id") or str(place)),
            given.get("genre") or None,
            False,
            unescape(
                _LINE_BREAK.sub(" ", text[start : tag.start()]).strip(),
                {"&quot;": '"', "&apos;": "'"},
            ),
        )
        start = None
    if start is not None:
        line = text.count("\n", 0, start) + 1
        raise NsmtError(f"{name}, line {line:,}: this <seg> is never closed. Add its </seg>.")


def check_size(size: int, name: object) -> None:
    if size > MAX_BYTES:
        raise NsmtError(f"{name} has over {MAX_BYTES:,} bytes of markup. Use a part of it.")


def segments(text: str, name: object) -> list[Segment] | None:
    """None for a text that is not in WMT's markup."""
    if not (opening := _OPENING.match(text)):
        return None
    check_size(len(text), name)
    if text.count("<") > MAX_TAGS:
        raise NsmtError(f"{name} has over {MAX_TAGS:,} tags. Use a part of it.")
    read = _xml_segments if opening[1] == "dataset" else _sgml_segments
    if not (found := list(read(text, name))):
        raise NsmtError(f"{name} is in WMT's markup, but holds no <seg>.")
    if long := next((segment for segment in found if textfile.is_too_long(segment.text)), None):
        raise NsmtError(
            f"{name}, segment {long.key[1]} of the document '{long.key[0]}': over "
            f"{textfile.MAX_LINE_BYTES:,} bytes. Put one sentence in each segment."
        )
    return found
