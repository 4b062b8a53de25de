"""What is fresh, stale, missing or failed, and why. It serves run, status and the sensor."""

import json
from collections.abc import Collection, Iterable
from pathlib import Path

from nsmt_assets.files import digest, read_stamped
from nsmt_assets.pipeline.store.excuses import Excuses
from nsmt_assets.pipeline.store.graph import Graph
from nsmt_assets.pipeline.store.job import Built, State, Status
from nsmt_assets.pipeline.store.manifest import FORMAT, MANIFEST, Fingerprint, Manifest
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.store.seal import damage, file_digest
from nsmt_assets.pipeline.store.sweeping import SCRATCH
from nsmt_assets.pipeline.store.wording import change

FAILURE = "failure.json"
TERMINATED = ".terminated"
"""A file in a scratch folder: the user ended that build, so automation does not begin it again."""

_TRAINED_BEFORE = "up to date; trained before the held-out sets last changed"
_WAITING = "up to date; follows today's held-out sets before the next training"


class Planner:
    """A view of the study's folder at one moment. Make a new one after building."""

    def __init__(self, graph: Graph, root: Path) -> None:
        self.graph, self.root = graph, root
        self._built: dict[Ref, Built | None] = {}
        self._damage: dict[Ref, str] = {}
        self._fingerprints: dict[Ref, Fingerprint] = {}
        self._statuses: dict[Ref, Status] = {}
        self.excuses = Excuses(self)

    def place(self, ref: Ref) -> Path:
        partition = ".".join((ref.partition or {"": "all"}).values())
        # The "@" keeps a partition's folder apart from an asset under an experiment's prefix.
        return self.root / "assets" / ref.asset / f"@{partition}"

    def built(self, ref: Ref) -> Built | None:
        if ref not in self._built:
            self._built[ref] = None
            if manifest := Manifest.load(self.place(ref) / MANIFEST):
                folder = self.place(ref) / manifest.generation
                built, unsealed = Built(manifest, folder), self.graph.asset(ref).damage
                if fault := damage(manifest, folder, self.root) or unsealed(built, self.root):
                    self._damage[ref] = fault
                else:
                    self._built[ref] = built
        return self._built[ref]

    def damage(self, ref: Ref) -> str | None:
        """Why a partition that was built no longer counts."""
        return None if self.built(ref) else self._damage.get(ref)

    def scratch(self, ref: Ref) -> Path:
        return self.place(ref) / f"{SCRATCH}{digest(self.fingerprint(ref))}"

    def was_tried(self, ref: Ref) -> bool:
        return any((self.place(ref) / name).exists() for name in (MANIFEST, FAILURE))

    def was_terminated(self, ref: Ref) -> bool:
        is_due = not self.built(ref) or self.changes(ref)
        return bool(is_due) and (self.scratch(ref) / TERMINATED).exists()

    def fingerprint(self, ref: Ref) -> Fingerprint:
        if ref not in self._fingerprints:
            recipe = self.graph.recipes[ref]
            self._fingerprints[ref] = {
                "step": {"version": self.graph.asset(ref).version},
                "settings": json.loads(json.dumps(recipe.settings)),
                "files": {name: file_digest(path) for name, path in recipe.files.items()},
                "inputs": {name: self._input_version(ref, name) for name in recipe.inputs},
            }
        return self._fingerprints[ref]

    def _input_version(self, ref: Ref, name: str) -> str | None:
        recipe = self.graph.recipes[ref]
        built = self.built(recipe.inputs[name])
        if self.graph.asset(ref).summarises:
            # A summary shows when and by which run each input was built, and whether it is stale.
            status = self.status(recipe.inputs[name])
            return digest([built and built.manifest.generation, status.state, status.reason])
        return built.manifest.version(recipe.reads_only.get(name, "")) if built else None

    def changes(self, ref: Ref) -> list[str]:
        """The ways in which a built partition's own fingerprint calls for another build."""
        built, recipe = self.built(ref), self.graph.recipes[ref]
        if not built or self.excuses.is_at_rest(ref):
            return []
        found = []
        for section, name, is_excused in self.excuses.compared(ref):
            if is_excused and self.graph.asset(ref).trains:
                continue
            now, then = self.fingerprint(ref)[section], built.manifest.fingerprint[section]
            if section == "files":
                gone = name in now and now[name] is None
                found.append(f"{recipe.files.get(name, name)} {'is gone' if gone else 'changed'}")
            elif section == "inputs":
                found.append(self._change_of_input(ref, name))
            else:
                label = name if section == "settings" else "the step's version"
                found.append(change(label, then.get(name), now.get(name)))
        return found

    def _change_of_input(self, ref: Ref, name: str) -> str:
        if not (parent := self.graph.recipes[ref].inputs.get(name)):
            return f"{name} is no longer read"
        if self.graph.asset(ref).summarises and self.status(parent).state != State.FRESH:
            return self._in_words(parent)
        if (built := self.built(ref)) and name not in built.manifest.fingerprint["inputs"]:
            return f"{parent} is now read too"
        return f"{parent} changed"

    def _in_words(self, ref: Ref) -> str:
        state = self.status(ref).state
        return f"{ref} failed" if state == State.FAILED else f"{ref} is {state}"

    def outdated(self, ref: Ref) -> list[str]:
        """The kept settings that have changed since the partition was built."""
        if not (built := self.built(ref)):
            return []
        now, then = self.fingerprint(ref)["settings"], built.manifest.fingerprint["settings"]
        return [name for name in self.graph.recipes[ref].kept if now.get(name) != then.get(name)]

    def status(self, ref: Ref) -> Status:
        if ref not in self._statuses:
            self._statuses[ref] = self._work_out_status(ref)
        return self._statuses[ref]

    def _work_out_status(self, ref: Ref) -> Status:
        built, changes = self.built(ref), self.changes(ref)
        if (changes or not built) and (failure := self._failure(ref)):
            return Status(State.FAILED, failure)
        if not built:
            return Status(
                State.MISSING, self.damage(ref) or self._failure_above(ref) or "not built yet"
            )
        if changes:
            more = f"; and {len(changes) - 3} more" if len(changes) > 3 else ""
            return Status(State.STALE, "; ".join(changes[:3]) + more)
        for parent in self._required(ref):
            if self.status(parent).state != State.FRESH and self.excuses.follows(ref, parent):
                return Status(State.STALE, self._in_words(parent))
        if outdated := self.outdated(ref):
            return Status(
                State.FRESH, f"up to date; keeps its earlier {', '.join(outdated)} until forced"
            )
        if self.excuses.compared(ref):
            return Status(
                State.FRESH, _TRAINED_BEFORE if self.graph.asset(ref).trains else _WAITING
            )
        return Status(State.FRESH, "up to date")

    def _failure(self, ref: Ref) -> str | None:
        """Why the last build failed, if it had today's inputs."""
        try:
            failure = read_stamped(self.place(ref) / FAILURE, FORMAT)
            return failure["reason"] if failure["fingerprint"] == self.fingerprint(ref) else None
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def _required(self, ref: Ref) -> list[Ref]:
        return [] if self.graph.asset(ref).summarises else self.graph.parents(ref)

    def _failure_above(self, ref: Ref) -> str | None:
        failed = (step for step in self.graph.needs(ref) if self.status(step).state == State.FAILED)
        return next((f"{step} failed" for step in failed), None)

    def obstacle(self, ref: Ref) -> str | None:
        """Why the partition cannot be built now, if it cannot."""
        if failure := self._failure_above(ref):
            return f"{failure}. Fix and materialise that first."
        for parent in self._required(ref):
            if not self.built(parent):
                fault = (
                    f"is missing: {self.damage(parent)}"
                    if self.damage(parent)
                    else "has not been built"
                )
                return f"{parent} {fault}. Materialise that first, or launch the job build_study."
        return None

    def obstacle_to_training(self, ref: Ref) -> str | None:
        """Why a model must not be trained now, though its inputs exist.

        An edit that no step has read is no reason, or reviewing a test set during a long run
        would fail the trainings that the run has yet to begin.
        """
        if not self.graph.asset(ref).trains:
            return None
        for parent in filter(self.excuses.is_behind, self.graph.parents(ref)):
            return (
                f"{parent} was built before the held-out sets last changed, and may hold their "
                "sentences. Use `nsmt run` or the job build_study, which build it again first."
            )
        return None

    def pending(self, wanted: Iterable[Ref], forced: Collection[Ref] = ()) -> list[Ref]:
        """What of `wanted` may need building, in order. A summary follows anything it reads."""
        chosen, found, below_forced = set(wanted), dict[Ref, None](), set[Ref]()
        for ref in filter(chosen.__contains__, self.graph.recipes):
            if ref in forced or below_forced.intersection(self.excuses.bearing_on_training(ref)):
                below_forced.add(ref)
            follows = any(
                p in found and self.excuses.follows(ref, p) for p in self.graph.parents(ref)
            )
            if follows or ref in below_forced or not self.built(ref) or self.changes(ref):
                found[ref] = None
        return list(found)
