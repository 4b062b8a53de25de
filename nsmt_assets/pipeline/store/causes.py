"""Which of the user's files lie behind what is stale."""

from collections.abc import Iterator
from pathlib import Path

from nsmt_assets.pipeline.store.manifest import Fingerprint
from nsmt_assets.pipeline.store.planner import Planner
from nsmt_assets.pipeline.store.ref import Ref


def changed_files(planner: Planner) -> dict[Path, Ref]:
    """Find each file that has changed since a partition was built from it, and the first such one.

    A file stays changed while an old model rests on it, though the steps between were rebuilt.
    """
    found: dict[Path, Ref] = {}
    for ref in planner.graph.recipes:
        built = planner.built(ref)
        if built and planner.changes(ref) and not planner.graph.asset(ref).summarises:
            for path in _changed_since(planner, ref, built.manifest.fingerprint):
                found.setdefault(path, ref)
    return found


def _changed_since(planner: Planner, ref: Ref, then: Fingerprint) -> Iterator[Path]:
    recipe, now = planner.graph.recipes[ref], planner.fingerprint(ref)
    for name, path in recipe.files.items():
        if then["files"].get(name) != now["files"][name]:
            yield path
    for name, parent in recipe.inputs.items():
        built, read = planner.built(parent), then["inputs"].get(name)
        if not built or read == now["inputs"][name] or name in recipe.excused:
            continue
        if earlier := built.manifest.build_with(read, recipe.reads_only.get(name, "")):
            yield from _changed_since(planner, parent, earlier["fingerprint"])
