"""A study's folder: where each partition lies, and how one is built and published.

A build writes a new generation folder, then points the manifest at it in one rename. Whenever it
is killed, the old manifest and the old files stand.
"""

import shutil
import time
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from nsmt_assets.errors import DISK_IS_FULL, NsmtError, is_a_full_disk, is_a_stop
from nsmt_assets.files import flush_to_disk, write_json
from nsmt_assets.hardware import limited_to
from nsmt_assets.pipeline.store import equivalence, sweeping
from nsmt_assets.pipeline.store.graph import Graph
from nsmt_assets.pipeline.store.job import Built, Job, Watcher
from nsmt_assets.pipeline.store.locks import periodic_report, waiting_for
from nsmt_assets.pipeline.store.manifest import FORMAT, MANIFEST, Manifest
from nsmt_assets.pipeline.store.planner import FAILURE, TERMINATED, Planner
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.store.seal import file_digest, is_intact, seal
from nsmt_assets.pipeline.store.sweeping import SCRATCH
from nsmt_assets.progress import Report

_LIBRARIES = (
    "nsmt-assets torch onnxruntime spacy simplemma sacrebleu sacremoses subword-nmt morfessor "
    "polars"
)


@cache
def _library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES.split()}


def materialise(
    graph: Graph,
    root: Path,
    ref: Ref,
    run_id: str,
    report: Report,
    watcher: Watcher | None = None,
    force: bool = False,
) -> tuple[Built, bool]:
    """Bring one partition up to date with its inputs. Also says whether that took any work."""
    place, watcher = Planner(graph, root).place(ref), watcher or Watcher()
    place.mkdir(parents=True, exist_ok=True)
    waiting = periodic_report("waiting for another run that builds it", report, watcher.poll)
    with waiting_for(FileLock(place / "lock"), waiting):
        while True:
            planner = Planner(graph, root)
            if obstacle := planner.obstacle(ref):
                raise NsmtError(f"{ref} cannot be built yet: {obstacle}")
            if (previous := planner.built(ref)) and not (force or planner.changes(ref)):
                return previous, False
            if obstacle := planner.obstacle_to_training(ref):
                raise NsmtError(f"{ref} cannot be trained yet: {obstacle}")
            job = _job(planner, ref, run_id, report, watcher)
            if _holds_inputs(job):
                break
        if fault := planner.damage(ref):
            report(f"building it again, since {fault}")
        sweeping.remove(f for f in sweeping.unfinished(place) if not f.name.startswith(SCRATCH))
        try:
            (place / FAILURE).unlink(missing_ok=True)
            (job.scratch / TERMINATED).unlink(missing_ok=True)
            _build(job, planner, force)
            job.manifest.save(place / MANIFEST)
        except BaseException as error:
            shutil.rmtree(job.folder, ignore_errors=True)
            _record(error, job)
            raise
        sweeping.remove(sweeping.unfinished(place))
        tidied = [
            step for step in (ref, *graph.parents(ref)) if not graph.asset(step).keeps_history
        ]
        sweeping.sweep_superseded(root, map(planner.place, tidied))
        if fault:
            sweeping.remove(f for f in sweeping.superseded(place) if not is_intact(f, root))
        return Built(job.manifest, job.folder), True


def _job(planner: Planner, ref: Ref, run_id: str, report: Report, watcher: Watcher) -> Job:
    now, inputs = datetime.now(UTC), planner.graph.recipes[ref].inputs
    generation = f"{now:%Y%m%dT%H%M%S}-{uuid.uuid4().hex[:6]}"
    fingerprint = planner.fingerprint(ref)
    basis = {n: v for n, v in planner.excuses.basis(ref).items() if v != fingerprint["inputs"][n]}
    return Job(
        ref=ref,
        inputs={name: built for name, parent in inputs.items() if (built := planner.built(parent))},
        statuses={name: planner.status(parent) for name, parent in inputs.items()},
        previous=planner.built(ref),
        manifest=Manifest(generation, fingerprint, now.isoformat(), run_id, basis=basis),
        folder=planner.place(ref) / generation,
        scratch=planner.scratch(ref),
        report=report,
        watcher=watcher,
    )


def _holds_inputs(job: Job) -> bool:
    """False if another run replaced an input before it could know of this reader."""
    folders = [built.folder for built in job.inputs.values()]
    sweeping.note_reading(job.scratch, (folder.name for folder in folders))
    standing = (Manifest.load(folder.parent / MANIFEST) for folder in folders)
    return [found and found.generation for found in standing] == [f.name for f in folders]


def _build(job: Job, planner: Planner, force: bool) -> None:
    started, manifest, recipe = time.monotonic(), job.manifest, planner.graph.recipes[job.ref]
    job.folder.mkdir()
    with limited_to(planner.graph.limits):
        recipe.build(job)
    for path in sorted(path for path in job.folder.rglob("*") if path.is_file()):
        flush_to_disk(path)
        name = path.relative_to(job.folder).as_posix()
        if name not in manifest.files and path.suffix not in (".png", ".log"):
            manifest.files[name] = str(file_digest(path))
    # The step may have read either text, so an undo must not make its result look fresh.
    digests = manifest.fingerprint["files"]
    for name, path in recipe.files.items():
        if file_digest(path) != digests[name]:
            digests[name] = "changed while it was read"
    # Read anew, since a build whose files are damaged still says what it stood for.
    previous = Manifest.load(planner.place(job.ref) / MANIFEST)
    asset = planner.graph.asset(job.ref)
    if previous and not asset.summarises:
        manifest.remember(previous)
    if previous and asset.prepares:
        # Whoever forces a kept setting to be renewed wants the models to follow it.
        renews = force and bool(planner.outdated(job.ref))
        equivalence.link(manifest, recipe, excuses=not renews)
    manifest.seconds, manifest.libraries = time.monotonic() - started, _library_versions()
    seal(manifest, job.folder, planner.root)
    manifest.save(job.folder / MANIFEST)


def explain(error: BaseException) -> str:
    """One short message, whatever was raised."""
    if isinstance(error, NsmtError):
        return str(error)
    if is_a_full_disk(error):
        return DISK_IS_FULL
    return f"{type(error).__name__}: {error}"


def _record(error: BaseException, job: Job) -> None:
    # A full disk takes no note either. The partition then shows as stale or missing.
    with suppress(OSError):
        if not is_a_stop(error):
            failure = {"fingerprint": job.manifest.fingerprint, "reason": explain(error)}
            write_json(job.scratch.parent / FAILURE, {"format": FORMAT, **failure})
        elif job.watcher.was_terminated():
            (job.scratch / TERMINATED).touch()
