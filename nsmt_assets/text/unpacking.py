"""A user's file as bytes: unpacked, and refused at once if it is absurdly large."""

import io
import os
import tempfile
import zipfile
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, BinaryIO

from xopen import xopen

from nsmt_assets.errors import NsmtError

MAX_UNPACKED_BYTES = 4 * 2**30
MAX_RATIO, ANY_RATIO_UP_TO = 200, 32 * 2**20
"""Text packs to a third or a tenth of its size, and XML to a fiftieth."""
MAX_LINES = 100_000_000
MAX_BLANK_RUN = 2_000_000
"""A spreadsheet may save all of its 1,048,576 rows, however few are filled."""

_CHUNK = 2**20


def check_size(name: object, size: int, packed: int | None = None) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise NsmtError(f"{name} unpacks to over {MAX_UNPACKED_BYTES:,} bytes. Use a part of it.")
    if packed is not None and size > max(ANY_RATIO_UP_TO, MAX_RATIO * packed):
        raise NsmtError(
            f"{name} unpacks to over {MAX_RATIO} times its size, which ordinary text does not. "
            "If it is the right file, unpack it yourself."
        )


class Source:
    """An open file, whose content can be read from the start again and again."""

    def __init__(self, file: BinaryIO, name: object, stack: ExitStack) -> None:
        self.file, self.name, self._stack = file, name, stack
        self.size = file.seek(0, os.SEEK_END)

    def stream(self) -> BinaryIO:
        """The unpacked bytes. An earlier stream is not to be read further."""
        return _from_the_start(self._content)

    def unpacked_size(self) -> int:
        return os.fstat(self._content.fileno()).st_size

    @cached_property
    def _content(self) -> IO[bytes]:
        """The file itself, or its one unpacked copy. The limits are checked on the way."""
        check_size(self.name, self.size)
        try:
            with ExitStack() as stack:
                file = _from_the_start(self.file)
                if (unpacked := self._unpacking(file, stack)) is file:
                    deque(self._within_limits(file), maxlen=0)
                    return self.file
                copy = self._stack.enter_context(tempfile.TemporaryFile())
                copy.writelines(self._within_limits(unpacked))
                copy.flush()
                return copy
        except (NsmtError, MemoryError):
            raise
        except Exception as error:  # Each decompressor has errors of its own.
            cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
            raise NsmtError(f"{self.name} cannot be read: {cause}.") from None

    def _within_limits(self, unpacked: IO[bytes]) -> Iterator[bytes]:
        size = lines = blank = 0
        while chunk := unpacked.read(_CHUNK):
            check_size(self.name, size := size + len(chunk), self.size)
            if (lines := lines + _line_ends(chunk)) > MAX_LINES:
                raise NsmtError(f"{self.name} has over {MAX_LINES:,} lines. Use a part of it.")
            text = chunk.lstrip()
            blank += _line_ends(chunk[: len(chunk) - len(text)])
            if blank > MAX_BLANK_RUN:
                raise NsmtError(
                    f"{self.name} has over {MAX_BLANK_RUN:,} blank lines in a row. Remove them."
                )
            if text:
                blank = _line_ends(text[len(text.rstrip()) :]) - 1
            yield chunk

    def _unpacking(self, file: io.BufferedReader, stack: ExitStack) -> IO[bytes]:
        if not file.peek(4).startswith(b"PK\x03\x04"):
            # With no name to go by, xopen goes by the first bytes. Browsers unpack a file and leave
            # its name as it was.
            return stack.enter_context(xopen(file, "rb", threads=0))
        archive = stack.enter_context(zipfile.ZipFile(file))
        names = [name for name in archive.namelist() if _is_content(name)]
        if len(names) != 1:
            raise NsmtError(
                f"{self.name} is a workbook, or a zip of {len(names)} files. Give one text "
                "file here."
            )
        return stack.enter_context(archive.open(names[0]))


def _from_the_start(file: IO[bytes]) -> io.BufferedReader:
    """A reader that can be closed without closing the file."""
    reader = open(file.fileno(), "rb", closefd=False)  # noqa: SIM115
    reader.seek(0)
    return reader


def _line_ends(data: bytes) -> int:
    return data.count(b"\n") or data.count(b"\r")


def _is_content(member: str) -> bool:
    return not (member.endswith(("/", ".DS_Store")) or "__MACOSX" in member)


@contextmanager
def from_stream(stream: IO[bytes], name: object) -> Iterator[Source]:
    """A pipe can be read only once, so it is copied to disk."""
    with tempfile.TemporaryFile() as copy, ExitStack() as stack:
        while chunk := stream.read(_CHUNK):
            copy.write(chunk)
            check_size(name, copy.tell())
        copy.flush()
        yield Source(copy, name, stack)


@contextmanager
def opened(path: Path) -> Iterator[Source]:
    try:
        file = path.open("rb", buffering=0)
    except FileNotFoundError:
        raise NsmtError(f"{path} does not exist. Check the path.") from None
    except OSError as error:
        raise NsmtError(f"{path} cannot be read: {error.strerror}.") from None
    with file, ExitStack() as stack:
        if file.seekable():
            yield Source(file, path, stack)
        else:
            with from_stream(file, path) as source:
                yield source
