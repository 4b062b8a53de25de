"""A user's file as text: the one place that decodes and splits lines."""

import codecs
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import webencodings

from nsmt_assets.errors import NsmtError
from nsmt_assets.text import unpacking

MAX_LINE_BYTES = 100_000
_MOST_OF_A_LINE = MAX_LINE_BYTES + len("\ufeff\r\r\n")
_BYTES_OF_A_START = 2**20


def read_bytes(path: Path) -> bytes:
    with unpacking.opened(path) as source:
        return source.stream().read()


def _start(data: BinaryIO, encoding: str | None) -> tuple[str, str]:
    """The text's start and its codec: its byte order mark's, or the named one, or else UTF-8."""
    name = encoding or "utf-8"
    try:
        b"a".decode(name, "ignore")
    except LookupError:
        raise NsmtError(f"Unknown encoding '{name}'. Name one such as cp1252.") from None
    named = webencodings.Encoding(name, codecs.lookup(name))
    text, found = webencodings.decode(data.read(_BYTES_OF_A_START), named)
    data.seek(0)
    return text, found.name


def start_of(source: unpacking.Source, encoding: str | None) -> str:
    """Enough of the text to tell its kind. What cannot be decoded is refused only when read."""
    return _start(source.stream(), encoding)[0]


def pieces(data: BinaryIO, name: object, encoding: str | None) -> Iterator[str]:
    """Yield each line with "\\n" as its end. One that is past the limit comes in several pieces."""
    start, codec = _start(data, encoding)
    # Old Macs end lines with a carriage return. In any other file it is part of a line.
    only_returns = "\r" in start and "\n" not in start.rstrip("\r\n")
    text, number = io.TextIOWrapper(data, codec, newline=None if only_returns else "\n"), 1
    try:
        while piece := text.readline(_MOST_OF_A_LINE):
            if "\0" in piece:
                raise NsmtError(
                    f"{name}, line {number:,}: holds a NUL byte, so it is binary, a tar archive, "
                    "UTF-32, or UTF-16 without a byte order mark. Save it as UTF-8 text."
                )
            if piece[-1] == "\n":
                piece, number = piece.rstrip("\r\n") + "\n", number + 1
            # Files that were joined with `cat` have a byte order mark where each began.
            if piece := piece.removeprefix("\ufeff"):
                yield piece
    except UnicodeError as error:
        number += getattr(error, "object", b"").count(b"\n", 0, getattr(error, "start", 0))
        raise NsmtError(
            f"{name}, line {number:,}: not {codec} text. Save the file as UTF-8, or name its "
            "encoding (`encoding: cp1252` in a study, --encoding on the command line)."
        ) from None


def decode(data: bytes, name: object, encoding: str | None = None) -> str:
    return "".join(pieces(io.BytesIO(data), name, encoding))


def text_of(source: unpacking.Source, encoding: str | None = None) -> str:
    """The whole text, however long its lines are."""
    return "".join(pieces(source.stream(), source.name, encoding))


def lines_of(source: unpacking.Source, encoding: str | None) -> Iterator[str]:
    for number, piece in enumerate(pieces(source.stream(), source.name, encoding), start=1):
        if is_too_long(line := piece.removesuffix("\n")):
            raise line_too_long(source.name, number)
        yield line


def each_line(path: Path, encoding: str | None = None) -> Iterator[str]:
    with unpacking.opened(path) as source:
        yield from lines_of(source, encoding)


def is_too_long(line: str) -> bool:
    return len(line) > MAX_LINE_BYTES // 4 and len(line.encode()) > MAX_LINE_BYTES


def split_lines(text: str, name: object) -> list[str]:
    lines = text.removesuffix("\n").split("\n") if text else []
    for number, line in enumerate(lines, start=1):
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
