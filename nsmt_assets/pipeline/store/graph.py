"""Assets, their partitions, and what each partition is made from. No Dagster here."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from nsmt_assets.hardware import Limits
from nsmt_assets.pipeline.store.job import Built, Job
from nsmt_assets.pipeline.store.ref import Ref


@dataclass(frozen=True)
class Recipe:
    """How one partition is built. All but `build` make up its fingerprint."""

    build: Callable[[Job], None]
    inputs: Mapping[str, Ref] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    files: Mapping[str, Path] = field(default_factory=dict)
    """The user's files. Their content counts, not their place."""
    reads_only: Mapping[str, str] = field(default_factory=dict)
    """For an input of which only a part matters, how the names of that part's files begin."""
    kept: Collection[str] = ()
    """Settings and inputs that a build records, but whose change leaves it fresh until forced."""
    excused: Collection[str] = ()
    """Settings and inputs, or the step's `version`, whose change must retrain nothing."""
    only_affects: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For an input that shapes only a part of the result, how that part's file names begin."""


@dataclass(frozen=True)
class Asset:
    key: str
    description: str
    group: str
    kind: str
    recipe: Callable[[Ref], Recipe]
    languages: tuple[str, ...] = ()
    architectures: tuple[str, ...] = ()
    version: int = 1
    """Raise it when a change of code changes the result."""
    checks: Mapping[str, str] = field(default_factory=dict)
    experiment: str | None = None
    is_outside: bool = False
    """Whether `experiment` names an outside system."""
    trains: bool = False
    prepares: bool = False
    """Whether a training depends on it, so that it must tell excused changes from others."""
    on_demand: bool = False
    """Whether only trainings need it, so that an excused change waits for the next of them."""
    launches: bool = False
    """Whether its work goes to a device or a Slurm job, so that partitions can run side by side."""
    can_wait: bool = False
    """Whether it is slow and no training needs it, so that a run builds it after them."""
    evaluates: bool = False
    """Whether automation builds it for the first time once its inputs are there."""
    sends_requests: bool = False
    """Whether it asks an endpoint, which may cost money, so that automation needs leave."""
    summarises: bool = False
    """Whether it is built from those of its inputs that exist, even after failures."""
    keeps_history: bool = False
    damage: Callable[[Built, Path], str | None] = lambda built, root: None
    """What is wrong with a result in the study's folder that no seal can cover, if anything is."""

    @cached_property
    def refs(self) -> list[Ref]:
        languages: Iterable[str | None] = self.languages or [None]
        architectures: Iterable[str | None] = self.architectures or [None]
        return [Ref(self.key, code, name) for code in languages for name in architectures]


class Graph:
    """Assets in an order in which each follows its inputs."""

    def __init__(self, assets: Iterable[Asset], limits: Limits | None = None) -> None:
        self.limits = limits or Limits()
        self.assets = {asset.key: asset for asset in assets}
        self.recipes = {ref: a.recipe(ref) for a in self.assets.values() for ref in a.refs}

    def asset(self, ref: Ref) -> Asset:
        return self.assets[ref.asset]

    def parents(self, ref: Ref) -> list[Ref]:
        return list(self.recipes[ref].inputs.values())

    def children(self, ref: Ref) -> list[Ref]:
        """All that cannot be built without the partition, and reads it directly."""
        return self._children.get(ref, [])

    @cached_property
    def _children(self) -> dict[Ref, list[Ref]]:
        found: dict[Ref, list[Ref]] = {}
        for ref in self.recipes:
            if not self.asset(ref).summarises:
                for parent in self.parents(ref):
                    found.setdefault(parent, []).append(ref)
        return found

    def needs(self, ref: Ref) -> Iterator[Ref]:
        """All that must exist before a partition can be built."""
        seen = [ref]
        for step in seen:
            if not self.asset(step).summarises:
                seen.extend(parent for parent in self.parents(step) if parent not in seen)
        return iter(seen[1:])
