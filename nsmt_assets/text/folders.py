"""A data set that comes as many files: in a folder, in tar archives, or in a folder of those."""

import lzma
import re
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from nsmt_assets.errors import NsmtError
from nsmt_assets.text import textfile, unpacking

_ARCHIVE = re.compile(r"\.(tar(\.(gz|bz2|xz))?|tgz)$")


def holds_many(path: Path) -> bool:
    return path.is_dir() or bool(_ARCHIVE.search(path.name))


def _is_content(name: str) -> bool:
    """Git and macOS leave files of their own, whose names begin with a dot."""
    return not any(part.startswith(".") for part in Path(name).parts)


def files_in(path: Path, wanted: str) -> dict[str, Path]:
    """By name: the files whose names the pattern finds, and the archives that may hold more."""
    if not path.is_dir():
        return {path.name: path}
    found = {file.relative_to(path).as_posix(): file for file in sorted(path.rglob("*"))}
    return {
        name: file
        for name, file in found.items()
        if (re.search(wanted, name) or _ARCHIVE.search(name))
        and _is_content(name)
        and not file.is_dir()
    }


def texts_in(path: Path, wanted: str, encoding: str | None = None) -> Iterator[tuple[str, str]]:
    """The name and the text of each such file, packed or not."""
    for name, file in files_in(path, wanted).items():
        is_archive = _ARCHIVE.search(name)
        found = _members(file, wanted) if is_archive else [(name, textfile.read_bytes(file))]
        for member, data in found:
            yield member, textfile.decode(data, file / member if is_archive else file, encoding)


def _members(path: Path, wanted: str) -> Iterator[tuple[str, bytes]]:
    size = 0
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                unpacking.check_size(path, size := size + member.size, path.stat().st_size)
                is_wanted = re.search(wanted, member.name) and _is_content(member.name)
                if is_wanted and member.isfile() and (file := archive.extractfile(member)):
                    yield member.name, file.read()
    except (tarfile.TarError, OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or "it is damaged or cut short"
        raise NsmtError(f"{path} cannot be read: {cause}.") from None
