"""Fetching Europarl and OPUS corpora into the user's cache."""

import hashlib
import shutil
import tarfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

import requests
from filelock import FileLock

from nsmt_assets import locations
from nsmt_assets.corpus.archives import Archive, candidates
from nsmt_assets.errors import NsmtError
from nsmt_assets.files import sha256_of, written_aside
from nsmt_assets.progress import Report
from nsmt_assets.text.unpacking import check_size

_ATTEMPTS = 4
_SECONDS_BETWEEN_REPORTS = 5


class _NotThereError(NsmtError):
    """The server answers that it has no such file."""


def find(
    name: str, language: str, variant: str | None, mirror: str | None, report: Report
) -> Archive:
    """The first of the corpus's possible archives that exists. It is then in the cache."""
    possible = candidates(name, language, variant, mirror)
    for index, archive in enumerate(possible):
        path = _place(archive)
        # What the server has once denied is not asked again, so that a run needs no network.
        denied = path.with_name("absent")
        if (
            not path.exists()
            and denied.exists()
            and any(_place(a).exists() for a in possible[index:])
        ):
            continue
        try:
            _download_once(archive.url, path, report)
            return archive
        except _NotThereError:
            denied.touch()
    raise NsmtError(
        f"{possible[0].url} answered 404. Check the corpus's name and version, and that it has "
        f"this language (tried: {', '.join(archive.language for archive in possible)})."
    )


def _place(archive: Archive) -> Path:
    folder = locations.cache() / "downloads" / hashlib.sha256(archive.url.encode()).hexdigest()[:16]
    return folder / archive.url.rpartition("/")[2]


def _download_once(url: str, path: Path, report: Report) -> None:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name("lock")):
            if not path.exists():
                _download(url, path, report)


def cached(archive: Archive, sha256: str | None, report: Report) -> tuple[Path, str]:
    """The archive's file, downloaded once, and its checksum."""
    _download_once(archive.url, path := _place(archive), report)
    seen = sha256_of(path)
    if sha256 and seen != sha256.lower():
        raise NsmtError(
            f"{archive.url} has the checksum {seen}, but the study asks for {sha256}. "
            f"Correct `sha256`, or delete {path} to download it again."
        )
    return path, seen


def fetch(
    archive: Archive, sha256: str | None, into: Path, report: Report
) -> tuple[Path, Path, str]:
    """Unpack the two sides into a folder. Also gives the archive's checksum."""
    path, seen = cached(archive, sha256, report)
    return (*_unpack(path, archive, into), seen)


def _download(url: str, path: Path, report: Report) -> None:
    partial = path.with_name(f"{path.name}.part")
    for attempt in range(1, _ATTEMPTS + 1):
        try:
            _continue_download(url, partial, report)
            partial.replace(path)
            return
        except requests.HTTPError as error:
            is_absent = error.response.status_code == requests.codes.not_found
            raise (_NotThereError if is_absent else NsmtError)(
                f"{url} answered {error.response.status_code}. Check the corpus's name and "
                "version, and that it has this language."
            ) from None
        except requests.RequestException as error:
            if attempt == _ATTEMPTS or not partial.exists():
                raise NsmtError(
                    f"{url} could not be downloaded ({type(error).__name__}). Run again to resume, "
                    "set `mirror`, or download it elsewhere and give `source` and `target`."
                ) from None
            report("the connection broke; resuming")


def _continue_download(url: str, partial: Path, report: Report) -> None:
    version_file = partial.with_name("version")
    have = partial.stat().st_size if partial.exists() else 0
    headers = {"Accept-Encoding": "identity"}
    if have:
        headers["Range"] = f"bytes={have}-"
        # If the file has changed on the server, If-Range makes it send the whole new one.
        if version_file.exists() and (version := version_file.read_text()):
            headers["If-Range"] = version
    with requests.get(url, headers=headers, stream=True, timeout=60) as response:
        if have and response.status_code == requests.codes.range_not_satisfiable:
            partial.unlink()
            return _continue_download(url, partial, report)
        response.raise_for_status()
        if response.status_code != requests.codes.partial_content:
            have = 0
        answer = response.headers
        version_file.write_text(answer.get("ETag") or answer.get("Last-Modified", ""))
        length = answer.get("Content-Length")
        total = f" of {(have + int(length)) / 1e6:,.1f}" if length else ""
        reported = -float("inf")
        with partial.open("ab" if have else "wb") as file:
            for chunk in response.iter_content(2**16):
                have += file.write(chunk)
                check_size(url, have)
                if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                    reported = time.monotonic()
                    report(f"downloading {url}: {have / 1e6:,.1f}{total} MB")
    return None


def _members(path: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as zipped:
            for info in zipped.infolist():
                with zipped.open(info) as opened:
                    yield info.filename, info.file_size, opened
    else:
        with tarfile.open(path) as tarred:
            for member in tarred:
                if member.isfile() and (file := tarred.extractfile(member)):
                    yield member.name, member.size, file


def _unpack(path: Path, archive: Archive, into: Path) -> tuple[Path, Path]:
    """Copy two regular files out under our own names, so no name in the archive is a path."""
    wanted = {name: into / name for name in (archive.foreign_member, archive.english_member)}
    left = set(wanted)
    try:
        for name, size, content in _members(path):
            check_size(f"{name} in {archive.url}", size, path.stat().st_size)
            if (base := PurePosixPath(name).name) in left:
                with written_aside(wanted[base]) as aside, aside.open("wb") as file:
                    shutil.copyfileobj(content, file)
                left.remove(base)
    except (tarfile.TarError, zipfile.BadZipFile, EOFError, zlib.error):
        path.unlink()
        raise NsmtError(f"{archive.url} gave a damaged archive. Run again to retry.") from None
    if left:
        raise NsmtError(f"{archive.url} does not hold {' or '.join(sorted(left))}.")
    return wanted[archive.foreign_member], wanted[archive.english_member]
