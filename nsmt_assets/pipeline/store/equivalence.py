"""Which builds of the training data are the same to a checkpoint.

Holding out another test set changes every partition from the training split to the training set,
and yet must retrain nothing. So a recipe names the changes that are `excused`, and a build that
only such changes brought about *stands for* the earlier one: beside its files' own digests, it
keeps those of the earlier files. A step's *basis* is its inputs' versions by those digests, and a
checkpoint is stale only once its basis has changed.

Fingerprints always hold the true versions. So a training that was killed never resumes on other
data than it began with.
"""

from collections.abc import Mapping
from typing import NamedTuple

from nsmt_assets.pipeline.store.graph import Recipe
from nsmt_assets.pipeline.store.manifest import Fingerprint, Manifest, Record


class Difference(NamedTuple):
    """One entry in which a fingerprint differs from that of a build."""

    section: str
    name: str
    is_excused: bool


def differences(
    recipe: Recipe, then: Record, now: Fingerprint, basis: Mapping[str, str | None]
) -> list[Difference]:
    """Compare today's fingerprint and basis with a build's. What the recipe keeps is left out."""
    found = []
    for section, entries in now.items():
        before = then["fingerprint"][section]
        for name in sorted(entries.keys() | before.keys()):
            is_kept = section in ("settings", "inputs") and name in recipe.kept
            if is_kept or entries.get(name) == before.get(name):
                continue
            has_same_basis = section == "inputs" and basis.get(name) == then["basis"].get(name)
            found.append(Difference(section, name, has_same_basis or name in recipe.excused))
    return found


def link(manifest: Manifest, recipe: Recipe, excuses: bool) -> None:
    """Work out what a finished build stands for. Without `excuses`, only equal content counts."""
    now = manifest.record
    compared = [
        (record, differences(recipe, record, now["fingerprint"], now["basis"]))
        for record in manifest.earlier
    ]
    manifest.stands_for = {
        name: found
        for name, digest in now["files"].items()
        if (found := _stands_for(name, digest, recipe, compared, excuses))
    }


def _stands_for(
    name: str,
    digest: str,
    recipe: Recipe,
    compared: list[tuple[Record, list[Difference]]],
    excuses: bool,
) -> str | None:
    """The digest by which a file counts. None for a table that only an excused change added."""
    if excuses:
        for record, found in compared:
            bears_on_it = (d for d in found if name.startswith(recipe.only_affects.get(d.name, "")))
            is_in_a_new_folder = "/" in name and name not in record["files"]
            if is_in_a_new_folder or not all(d.is_excused for d in bears_on_it):
                continue
            if found or record["files"].get(name) == digest:
                return record["stands_for"].get(name)
            # The very same inputs gave other content, as a new draw does. Nothing excuses that.
            break
    for record, _ in compared:
        if record["files"].get(name) == digest:
            return record["stands_for"].get(name)
    return digest
