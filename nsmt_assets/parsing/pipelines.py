"""Finding a spaCy pipeline: a configured one, an installed one, or one fetched once."""

import asyncio
import importlib.metadata
import json
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from nsmt_assets import locations
from nsmt_assets.errors import NsmtError

_VERSION = "3.8.0"


def default_pipeline(language: str) -> str:
    return f"{language}_core_{'web' if language in ('en', 'zh') else 'news'}_md"


def is_default(name: str) -> bool:
    return name == default_pipeline(name[:2]) and not own_files(name)


def _installed_version(name: str) -> str | None:
    try:
        return importlib.metadata.version(name)
    except (importlib.metadata.PackageNotFoundError, ValueError):
        return None


def identity(name: str) -> str:
    """The pipeline's name and version, found without loading or fetching it."""
    meta = Path(name, "meta.json")
    if meta.is_file():
        described = json.loads(meta.read_text(encoding="utf-8"))
        return "{lang}_{name}-{version}".format_map(described)
    return f"{name}-{_installed_version(name) or _VERSION}"


def own_files(name: str) -> dict[str, Path]:
    """The files of a pipeline that is given as a folder, which may be retrained in place."""
    found = Path(name).rglob("*") if Path(name, "meta.json").is_file() else ()
    return {path.relative_to(name).as_posix(): path for path in found if path.is_file()}


def locate(name: str) -> str | Path:
    """What to hand to `spacy.load`."""
    if Path(name, "meta.json").is_file() or _installed_version(name):
        return name
    if not name.isidentifier():
        raise NsmtError(f"{name} is neither a spaCy pipeline's folder nor a pipeline's name.")
    folder = locations.cache() / "parsers" / f"{name}-{_VERSION}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / f"{name}.lock"):
            if not folder.exists():
                _fetch(name, folder)
    return folder


def _fetch(name: str, folder: Path) -> None:
    print(f"Fetching the spaCy pipeline {name} into {folder.parent} (once).", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=folder.parent) as aside:
        try:
            # In a thread of its own, because a notebook's thread is already running a loop.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, _download(name, Path(aside, "package"))).result()
        except Exception as error:  # rattler's errors share no base class
            raise NsmtError(
                f"The spaCy pipeline {name} could not be fetched from conda-forge ({error}). "
                f"Install it with `python -m spacy download {name}`, or name another parser."
            ) from None
        next(Path(aside).rglob(f"{name}-{_VERSION}/config.cfg")).parent.rename(folder)


async def _download(name: str, into: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    gateway = Gateway(cache_dir=locations.cache() / "conda-index")
    spec = f"spacy-model-{name} =={_VERSION}"
    found = await gateway.query(["conda-forge"], ["noarch"], [spec], recursive=False)
    records = [record for channel in found for record in channel]
    if not records:
        raise LookupError("it has no such package")
    record = max(records, key=lambda record: record.build_number)
    await download_and_extract(Client(), record.url, into, record.sha256)
