"""A user's file as text: the one place that unpacks, decodes and splits lines."""

import bz2
import codecs
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from nsmt_assets.errors import NsmtError

MAX_UNPACKED_BYTES = 4 * 2**30
MAX_LINE_BYTES = 100_000

_CHUNK = 2**22
_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
]


def _open(path: Path, file: io.BufferedReader) -> io.BufferedIOBase:
    """Go by the first bytes, since browsers unpack files and leave the name as it was."""
    start = file.peek(10)
    if start.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=file)
    if start.startswith(b"BZh") and start[4:10] == b"1AY&SY":
        return bz2.BZ2File(file)
    if start.startswith(b"\xfd7zXZ"):
        return lzma.LZMAFile(file)
    return _only_member(path) if start.startswith(b"PK\x03\x04") else file


def _only_member(path: Path) -> io.BufferedIOBase:
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        if len(names) != 1:
            raise NsmtError(
                f"{path} is a workbook, or a zip of {len(names)} files. Give one text file here."
            )
        member = archive.open(names[0])
        assert isinstance(member, io.BufferedIOBase)
        return member


def too_large(name: object) -> NsmtError:
    return NsmtError(f"{name} unpacks to over {MAX_UNPACKED_BYTES:,} bytes. Use a part of it.")


def _chunks(path: Path) -> Iterator[bytes]:
    size = lines = 0
    try:
        with path.open("rb") as packed, _open(path, packed) as file:
            while chunk := file.read(_CHUNK):
                if (size := size + len(chunk)) > MAX_UNPACKED_BYTES:
                    raise too_large(path)
                if len(chunk) == _CHUNK and b"\n" not in chunk and b"\r" not in chunk:
                    raise _line_too_long(path, lines + 1)
                lines += chunk.count(b"\n")
                yield chunk
    except FileNotFoundError:
        raise NsmtError(f"{path} does not exist. Check the path.") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise NsmtError(f"{path} cannot be read: {cause}.") from None


def read_bytes(path: Path) -> bytes:
    return b"".join(_chunks(path))


def first_bytes(path: Path) -> bytes:
    return next(_chunks(path), b"")


def _blocks(chunks: Iterator[bytes], name: object, encoding: str | None) -> Iterator[str]:
    """Whole lines, with "\\n" as their only end. A legacy encoding is named, never guessed."""
    chunk = next(chunks, b"")
    codec = next((c for mark, c in _MARKS if chunk.startswith(mark)), encoding or "utf-8")
    decoder, text, lines = codecs.getincrementaldecoder(codec)(), "", 0
    while chunk:
        following = next(chunks, b"")
        try:
            text += decoder.decode(chunk, final=not following)
        except UnicodeError as error:
            line = (
                lines
                + 1
                + getattr(error, "object", b"").count(b"\n", 0, getattr(error, "start", 0))
            )
            raise NsmtError(
                f"{name}, line {line:,}: not {codec} text. Save the file as UTF-8, or name its "
                "encoding (`encoding: cp1252` in a study, --encoding on the command line)."
            ) from None
        if "\0" in text:
            line = lines + text.count("\n", 0, text.index("\0")) + 1
            raise NsmtError(
                f"{name}, line {line:,}: holds a NUL byte, so it is binary or UTF-16 without a "
                "byte order mark. Save it as UTF-8 text."
            )
        cut = text.rfind("\n") + 1 if following else len(text)
        block, text, chunk = text[:cut], text[cut:], following
        # Files joined with `cat` keep a byte order mark at each seam.
        block = (block.removeprefix("\ufeff") if lines else block).replace("\n\ufeff", "\n")
        block = block.replace("\r\r\n", "\n").replace("\r\n", "\n")
        if not (lines or following or "\n" in block.rstrip("\n")):
            block = block.replace("\r", "\n")
        lines += block.count("\n")
        yield block


def decode(data: bytes, name: object, encoding: str | None = None) -> str:
    return "".join(_blocks(iter([data]), name, encoding))


def read_blocks(path: Path, encoding: str | None = None) -> Iterator[str]:
    """The file's text, some megabytes of whole lines at a time."""
    return _blocks(_chunks(path), path, encoding)


def each_line(path: Path, encoding: str | None = None) -> Iterator[str]:
    first = 1
    for block in read_blocks(path, encoding):
        yield from (lines := split_lines(block, path, first))
        first += len(lines)


def split_lines(text: str, name: object, first: int = 1) -> list[str]:
    lines = text.removesuffix("\n").split("\n") if text else []
    for number, line in enumerate(lines, start=first):
        if len(line) > MAX_LINE_BYTES // 4 and len(line.encode()) > MAX_LINE_BYTES:
            raise _line_too_long(name, number)
    return lines


def _line_too_long(name: object, number: int) -> NsmtError:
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
