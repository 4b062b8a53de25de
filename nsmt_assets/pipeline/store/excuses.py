"""How far an excused change reaches, and when.

It never reaches a checkpoint that exists. It reaches the data that only trainings read once some
model must be trained anyway, since preparing that data can take hours.
"""

from typing import Protocol

from nsmt_assets.pipeline.store.equivalence import Difference, differences
from nsmt_assets.pipeline.store.graph import Graph
from nsmt_assets.pipeline.store.job import Built
from nsmt_assets.pipeline.store.manifest import Fingerprint
from nsmt_assets.pipeline.store.ref import Ref


class Builds(Protocol):
    """What a planner knows of the study's folder."""

    graph: Graph

    def built(self, ref: Ref) -> Built | None: ...

    def fingerprint(self, ref: Ref) -> Fingerprint: ...

    def changes(self, ref: Ref) -> list[str]: ...


class Excuses:
    """The part of a planner's view that tells excused changes from the others."""

    def __init__(self, planner: Builds) -> None:
        self.planner, self.graph = planner, planner.graph
        self._differences: dict[Ref, list[Difference]] = {}
        self._due: dict[Ref, bool] = {}

    def basis(self, ref: Ref) -> dict[str, str | None]:
        """The versions that a partition's inputs stand for, as `equivalence` explains."""
        recipe, found = self.graph.recipes[ref], dict(self.planner.fingerprint(ref)["inputs"])
        if self.graph.asset(ref).prepares or self.graph.asset(ref).trains:
            for name, parent in recipe.inputs.items():
                if built := self.planner.built(parent):
                    found[name] = built.manifest.version_stood_for(recipe.reads_only.get(name, ""))
        return found

    def compared(self, ref: Ref) -> list[Difference]:
        """How today's fingerprint differs from that of the partition's build."""
        if not (built := self.planner.built(ref)):
            return []
        if ref not in self._differences:
            self._differences[ref] = differences(
                self.graph.recipes[ref],
                built.manifest.record,
                self.planner.fingerprint(ref),
                self.basis(ref),
            )
        return self._differences[ref]

    def bearing_on_training(self, ref: Ref) -> list[Ref]:
        """The inputs whose changes are neither kept nor excused."""
        recipe = self.graph.recipes[ref]
        ignored = {*recipe.kept, *recipe.excused}
        return [parent for name, parent in recipe.inputs.items() if name not in ignored]

    def is_due(self, ref: Ref) -> bool:
        """Whether it is missing, or it or something above it has changed with no excuse."""
        if ref not in self._due:
            self._due[ref] = (
                not self.planner.built(ref)
                or not all(found.is_excused for found in self.compared(ref))
                or any(map(self.is_due, self.bearing_on_training(ref)))
            )
        return self._due[ref]

    def is_at_rest(self, ref: Ref) -> bool:
        """Whether it is a checkpoint that needs no training, or data that only such ones need."""
        asset = self.graph.asset(ref)
        if not (asset.trains or asset.on_demand) or self.is_due(ref):
            return False
        if asset.trains:
            return True
        has_its_settings = all(found.section == "inputs" for found in self.compared(ref))
        return has_its_settings and all(map(self.is_at_rest, self.graph.children(ref)))

    def follows(self, ref: Ref, parent: Ref) -> bool:
        """Whether the partition is stale while this input of it is."""
        return self.is_due(parent) if self.graph.asset(ref).trains else not self.is_at_rest(ref)

    def is_behind(self, ref: Ref) -> bool:
        """Whether it is training data that an excused change to some build has yet to reach."""
        return self.graph.asset(ref).prepares and (
            any(found.is_excused for found in self.compared(ref))
            or any(map(self.is_behind, self.graph.parents(ref)))
        )

    def will_be_behind(self, ref: Ref) -> bool:
        """Whether it is behind, or may be once the user's latest edits have been read."""
        recipe = self.graph.recipes[ref]
        return self.is_behind(ref) or (
            self.graph.asset(ref).prepares
            and any(
                self.will_be_behind(parent)
                or (name in recipe.excused and self.planner.changes(parent))
                for name, parent in recipe.inputs.items()
            )
        )
