"""WMT's markup: its XML, used since 2021, and the SGML of the years before."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import unescape

from defusedxml import DefusedXmlException, ElementTree

from nsmt_assets.errors import NsmtError
from nsmt_assets.text import textfile, unpacking
from nsmt_assets.text.languages import language_code

Key = tuple[str, str]
"""A segment's document, and its id there."""

MAX_BYTES = 100 * 2**20
"""A campaign of 25 systems takes about 15 MB."""

_OPENING = re.compile(
    r"\s*(?:<[?!][^<>]*>\s*){0,20}<(dataset|mteval|srcset|refset|tstset|doc|seg)[\s>]", re.I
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


@dataclass(frozen=True)
class Campaign:
    """A test set and its translations. Each list has one entry a segment."""

    language: str | None
    sources: list[str]
    references: dict[str, list[str]]
    """By translator. Empty where that one left the segment out."""
    outputs: dict[str, list[str]]
    documents: list[str]
    domains: list[str | None]
    keys: list[Key]
    all_keys: list[Key]
    """With the segments that WMT does not score: test suites, and those with no reference."""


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


def _check_size(size: int, name: object) -> None:
    if size > MAX_BYTES:
        raise NsmtError(f"{name} has over {MAX_BYTES:,} bytes of markup. Use a part of it.")


def segments(text: str, name: object) -> list[Segment] | None:
    """None for a text that is not in WMT's markup."""
    if not (opening := _OPENING.match(text)):
        return None
    _check_size(len(text), name)
    read = _xml_segments if opening[1] == "dataset" else _sgml_segments
    if not (found := list(read(text, name))):
        raise NsmtError(f"{name} is in WMT's markup, but holds no <seg>.")
    if long := next((segment for segment in found if textfile.is_too_long(segment.text)), None):
        raise NsmtError(
            f"{name}, segment {long.key[1]} of the document '{long.key[0]}': over "
            f"{textfile.MAX_LINE_BYTES:,} bytes. Put one sentence in each segment."
        )
    return found


def by_author(found: Sequence[Segment], name: object) -> dict[str, dict[Key, str]]:
    texts: dict[str, dict[Key, str]] = {}
    for segment in found:
        own = texts.setdefault(segment.author, {})
        if segment.key in own:
            raise NsmtError(
                f"{name} gives segment {segment.key[1]} of the document '{segment.key[0]}' twice. "
                "Give each document an id of its own, and each segment one within it."
            )
        own[segment.key] = segment.text
    return texts


def campaign_of(found: Sequence[Segment], name: object) -> Campaign:
    """As sacreBLEU does, it leaves out test suites, and segments that no reference translates."""
    sources = [segment._replace(author="") for segment in found if segment.role == "src"]
    if not sources:
        raise NsmtError(f"{name} holds no source. Give the file that has the <src> elements.")
    by_author(sources, name)
    codes = {language_code(s.language) or s.language for s in sources if s.language}
    if len(codes) > 1:
        raise NsmtError(
            f"{name} has sources in {', '.join(sorted(codes))}. Give one file for each language."
        )
    targets = {s.language for s in found if s.role in ("ref", "hyp") and s.language}
    if others := sorted(code for code in targets if language_code(code) != "en"):
        raise NsmtError(
            f"{name} holds translations into {', '.join(others)}. Only those into English can be "
            "scored."
        )
    references, outputs = (
        by_author([s for s in found if s.role == role], name) for role in ("ref", "hyp")
    )
    general = [s for s in sources if not s.in_test_suite] or sources
    kept = [
        s for s in general if any(own.get(s.key, "").strip() for own in references.values())
    ] or general

    def lines(texts: dict[str, dict[Key, str]], unnamed: str) -> dict[str, list[str]]:
        return {
            author or unnamed: [own.get(s.key, "") for s in kept]
            for author, own in texts.items()
            if any(s.key in own for s in kept)
        }

    return Campaign(
        language=min(codes, default=None),
        sources=[s.text for s in kept],
        references=dict(sorted(lines(references, "A").items())),
        outputs=lines(outputs, "output"),
        documents=[s.key[0] for s in kept],
        domains=[s.domain for s in kept],
        keys=[s.key for s in kept],
        all_keys=[s.key for s in sources],
    )


def read_wmt(path: Path, encoding: str | None = None) -> Campaign:
    """One of WMT's files, compressed or not."""
    data = bytearray()
    with unpacking.opened(path) as source:
        for chunk in source.chunks():
            data += chunk
            _check_size(len(data), path)
    found = segments(textfile.decode(bytes(data), path, encoding), path)
    if found is None:
        raise NsmtError(
            f"{path} is not WMT's XML, which begins with <dataset>. Give plain text as a source, "
            "a reference and outputs, each in its own file."
        )
    return campaign_of(found, path)
