"""A user's file as text: the one place that decodes and splits lines."""

import codecs
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from nsmt_assets.errors import NsmtError
from nsmt_assets.text import unpacking

MAX_LINE_BYTES = 100_000

_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
]


def read_bytes(path: Path) -> bytes:
    with unpacking.opened(path) as source:
        return b"".join(source.chunks())


def decoded(chunks: Iterator[bytes], name: object, encoding: str | None) -> Iterator[str]:
    """A legacy encoding is named, never guessed."""
    chunk = next(chunks, b"")
    codec = next((c for mark, c in _MARKS if chunk.startswith(mark)), encoding or "utf-8")
    try:
        b"a".decode(codec, "ignore")
    except LookupError:
        raise NsmtError(f"Unknown encoding '{codec}'. Name one such as cp1252.") from None
    decoder, line = codecs.getincrementaldecoder(codec)(), 1
    while chunk:
        following = next(chunks, b"")
        try:
            text = decoder.decode(chunk, final=not following)
        except UnicodeError as error:
            line += getattr(error, "object", b"").count(b"\n", 0, getattr(error, "start", 0))
            raise NsmtError(
                f"{name}, line {line:,}: not {codec} text. Save the file as UTF-8, or name its "
                "encoding (`encoding: cp1252` in a study, --encoding on the command line)."
            ) from None
        if "\0" in text:
            line += text.count("\n", 0, text.index("\0"))
            raise NsmtError(
                f"{name}, line {line:,}: holds a NUL byte, so it is binary, a tar archive, or "
                "UTF-16 without a byte order mark. Save it as UTF-8 text."
            )
        line, chunk = line + text.count("\n"), following
        yield text


def blocks(chunks: Iterator[bytes], name: object, encoding: str | None) -> Iterator[str]:
    """Whole lines, with "\\n" as their only end."""
    pieces, rest, lines = decoded(chunks, name, encoding), "", 0
    piece = next(pieces, None)
    # Old Macs end lines with a carriage return. In any other file it is part of a line.
    only_returns = bool(piece and "\r" in piece and "\n" not in piece.rstrip("\r\n"))
    while piece is not None:
        text, piece = rest + piece, next(pieces, None)
        cut = len(text) if piece is None else text.rfind("\r" if only_returns else "\n") + 1
        block, rest = text[:cut], text[cut:]
        if len(rest) > MAX_LINE_BYTES:
            raise line_too_long(name, lines + block.count("\n") + 1)
        block = block.replace("\r\r\n", "\n").replace("\r\n", "\n")
        block = block.replace("\r", "\n") if only_returns else block
        # Files joined with `cat` keep a byte order mark where each begins.
        block = (block.removeprefix("\ufeff") if lines else block).replace("\n\ufeff", "\n")
        lines += block.count("\n")
        yield block


def decode(data: bytes, name: object, encoding: str | None = None) -> str:
    return "".join(blocks(iter([data]), name, encoding))


def lines_of(source: unpacking.Source, encoding: str | None) -> Iterator[str]:
    first = 1
    for block in blocks(source.chunks(), source.name, encoding):
        yield from (lines := split_lines(block, source.name, first))
        first += len(lines)


def each_line(path: Path, encoding: str | None = None) -> Iterator[str]:
    with unpacking.opened(path) as source:
        yield from lines_of(source, encoding)


def is_too_long(line: str) -> bool:
    return len(line) > MAX_LINE_BYTES // 4 and len(line.encode()) > MAX_LINE_BYTES


def split_lines(text: str, name: object, first: int = 1) -> list[str]:
    lines = text.removesuffix("\n").split("\n") if text else []
    if max(map(len, lines), default=0) > MAX_LINE_BYTES // 4:
        for number, line in enumerate(lines, start=first):
            if is_too_long(line):
                raise line_too_long(name, number)
    return lines


def line_too_long(name: object, number: int) -> NsmtError:
    return NsmtError(
        f"{name}, line {number:,}: over {MAX_LINE_BYTES:,} bytes. Put one sentence on each line."
    )


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    return list(each_line(path, encoding))


def same_length(
    first: tuple[object, Sequence[str]], second: tuple[object, Sequence[str]]
) -> list[str]:
    """The second file's lines, one for each of the first's. Blank lines past its end are cut."""
    (_, a), (_, b) = first, second
    if len(b) >= len(a) and not any(line.strip() for line in b[len(a) :]):
        return list(b[: len(a)])
    raise unequal(first, second)


def unequal(first: tuple[object, Any], second: tuple[object, Any]) -> NsmtError:
    """Each is a file's name and its lines."""
    (first_name, a), (second_name, b) = first, second
    message = f"{first_name} has {len(a):,} lines but {second_name} has {len(b):,}."
    (long_name, longer), (short_name, shorter) = (
        (first, second) if len(a) > len(b) else (second, first)
    )
    for number, (x, y) in enumerate(zip(longer, shorter, strict=False), start=1):
        if y.strip() and not x.strip():
            return NsmtError(
                f"{message} They may drift apart at line {number:,}, where {long_name} has a "
                f"blank line. Remove it, or add one to {short_name}."
            )
    return NsmtError(f"{message} Give them one sentence a line, in the same order.")


def without_blank_end(lines: list[str]) -> list[str]:
    end = len(lines)
    while end and not lines[end - 1].strip():
        end -= 1
    return lines[:end]
