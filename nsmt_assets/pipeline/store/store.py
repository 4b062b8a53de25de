"""A study's folder: where each partition lies, and how one is built and published.

A build writes a new generation folder, then points the manifest at it in one rename. Whenever it
is killed, the old manifest and the old files stand.
"""

import shutil
import time
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from nsmt_assets.errors import NsmtError, is_a_stop
from nsmt_assets.files import digest, flush_to_disk, sha256_of, write_json
from nsmt_assets.pipeline.store.graph import Graph, Ref
from nsmt_assets.pipeline.store.job import Built, Job, Watcher
from nsmt_assets.pipeline.store.locks import waiting_for
from nsmt_assets.pipeline.store.manifest import FORMAT, Manifest
from nsmt_assets.pipeline.store.planner import FAILURE, MANIFEST, Planner

_LIBRARIES = "nsmt-assets torch spacy simplemma sacrebleu sacremoses subword-nmt morfessor polars"


@cache
def _library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES.split()}


def materialise(
    graph: Graph,
    root: Path,
    ref: Ref,
    run_id: str,
    report: Callable[[str], None],
    watcher: Watcher | None = None,
    force: bool = False,
) -> tuple[Built, bool]:
    """Bring one partition up to date with its inputs. Also says whether that took any work."""
    place = Planner(graph, root).place(ref)
    place.mkdir(parents=True, exist_ok=True)
    with waiting_for(
        FileLock(place / "lock"), lambda: report("waiting for another run that builds it")
    ):
        planner = Planner(graph, root)
        if obstacle := planner.obstacle(ref):
            raise NsmtError(f"{ref} cannot be built yet: {obstacle}")
        previous = planner.built(ref)
        if previous and not (force or planner.changes(ref)):
            return previous, False
        fingerprint = planner.fingerprint(ref)
        now = datetime.now(UTC)
        manifest = Manifest(
            f"{now:%Y%m%dT%H%M%S}-{uuid.uuid4().hex[:6]}", fingerprint, now.isoformat(), run_id
        )
        inputs = graph.recipes[ref].inputs
        job = Job(
            ref=ref,
            inputs={
                name: built for name, parent in inputs.items() if (built := planner.built(parent))
            },
            statuses={name: planner.status(parent) for name, parent in inputs.items()},
            previous=previous,
            manifest=manifest,
            folder=place / manifest.generation,
            scratch=place / f"scratch-{digest(fingerprint)}",
            report=report,
            watcher=watcher or Watcher(),
        )
        _sweep(
            place,
            keep=lambda folder: folder.name.startswith("scratch-") or (folder / MANIFEST).exists(),
        )
        try:
            (place / FAILURE).unlink(missing_ok=True)
            _build(job, graph.recipes[ref].build)
            manifest.save(place / MANIFEST)
        except BaseException as error:
            shutil.rmtree(job.folder, ignore_errors=True)
            if not is_a_stop(error):
                _record_failure(place, fingerprint, error)
            raise
        history = graph.asset(ref).keeps_history
        _sweep(
            place,
            keep=lambda folder: folder == job.folder or (history and (folder / MANIFEST).exists()),
        )
        return Built(manifest, job.folder), True


def _build(job: Job, build: Callable[[Job], None]) -> None:
    started, manifest = time.monotonic(), job.manifest
    job.folder.mkdir()
    job.scratch.mkdir(exist_ok=True)
    build(job)
    for path in sorted(path for path in job.folder.rglob("*") if path.is_file()):
        flush_to_disk(path)
        name = path.relative_to(job.folder).as_posix()
        if name not in manifest.files and path.suffix not in (".png", ".log"):
            manifest.files[name] = sha256_of(path)[:16]
    manifest.seconds, manifest.libraries = time.monotonic() - started, _library_versions()
    manifest.save(job.folder / MANIFEST)


def explain(error: BaseException) -> str:
    """One short message, whatever was raised."""
    if isinstance(error, NsmtError):
        return str(error)
    if "No space left on device" in str(error):
        return "The disk is full. Free some space and run again; earlier results are intact."
    return f"{type(error).__name__}: {error}"


def _record_failure(place: Path, fingerprint: dict[str, object], error: BaseException) -> None:
    try:
        write_json(
            place / FAILURE,
            {"format": FORMAT, "fingerprint": fingerprint, "reason": explain(error)},
        )
    except OSError:
        # A full disk takes no note either. The partition then shows as stale or missing.
        return


def _sweep(place: Path, keep: Callable[[Path], bool]) -> None:
    for folder in place.iterdir():
        if folder.is_dir() and not keep(folder):
            shutil.rmtree(folder, ignore_errors=True)
