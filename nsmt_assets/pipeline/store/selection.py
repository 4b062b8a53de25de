"""Which partitions a run or the sensor builds, and in which groups."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from nsmt_assets.errors import NsmtError, unknown
from nsmt_assets.pipeline.store.graph import Asset, Graph
from nsmt_assets.pipeline.store.job import State
from nsmt_assets.pipeline.store.locks import is_held
from nsmt_assets.pipeline.store.planner import Planner
from nsmt_assets.pipeline.store.ref import Ref


@dataclass(frozen=True)
class Filters:
    languages: Collection[str] = ()
    architectures: Collection[str] = ()
    experiments: Collection[str] = ()
    assets: Collection[str] = ()


def _names(key: str) -> set[str]:
    """An asset answers to its key and to the key's last part."""
    return {key, key.rpartition("/")[2]}


def matching(graph: Graph, filters: Filters) -> list[Ref]:
    assets = graph.assets.values()
    for what, given, valid in [
        ("language", filters.languages, [code for a in assets for code in a.languages]),
        ("architecture", filters.architectures, [name for a in assets for name in a.architectures]),
        ("experiment", filters.experiments, [a.experiment for a in assets if a.experiment]),
        ("asset", filters.assets, sorted(name for a in assets for name in _names(a.key))),
    ]:
        for name in set(given) - set(valid):
            raise NsmtError(f"--{what}: {unknown(what, name, dict.fromkeys(valid))}")

    def passes(ref: Ref) -> bool:
        asset = graph.asset(ref)
        if filters.assets and not _names(asset.key) & set(filters.assets):
            return False
        if filters.languages and ref.language and ref.language not in filters.languages:
            return False
        return asset.summarises or all(
            not given or value in given
            for given, value in [
                (filters.architectures, ref.architecture),
                (filters.experiments, asset.experiment),
            ]
        )

    found = [ref for ref in graph.recipes if passes(ref)]
    if (not filters.assets and all(graph.asset(ref).summarises for ref in found)) or not found:
        raise NsmtError("No partition passes all these filters. `nsmt status` lists them all.")
    return found


def with_needs(graph: Graph, refs: Iterable[Ref]) -> set[Ref]:
    return {step for ref in refs for step in (ref, *graph.needs(ref))}


def requested(planner: Planner, filters: Filters, force: bool) -> tuple[set[Ref], set[Ref]]:
    """All that a run is to bring up to date, and what of that it rebuilds though it is fresh.

    Forcing a partition also forces whatever it needs that keeps an earlier setting. Forcing a
    training, or its data, also brings that data up to today's held-out sets.
    """
    if force and not filters.assets:
        raise NsmtError("--force needs --asset, to say what to rebuild.")
    chosen = matching(planner.graph, filters)
    wanted = with_needs(planner.graph, chosen)
    if not force:
        return wanted, set()
    graph = planner.graph
    of_training = (ref for ref in chosen if graph.asset(ref).trains or graph.asset(ref).prepares)
    behind = filter(planner.excuses.will_be_behind, with_needs(graph, of_training))
    return wanted, {*chosen, *filter(planner.outdated, wanted), *behind}


def automatic(
    planner: Planner,
    retrain: bool,
    busy: Collection[Ref] = (),
    asked: Collection[Ref] = (),
    send_requests: bool = False,
    retry: bool = False,
) -> list[Ref]:
    """What automation may build: all that was tried or `asked` for, and evaluations that can be.

    It leaves alone what another run is building or is `busy` with, and both training and requests
    to endpoints unless the study opts in. Without `retry`, it also leaves alone what failed or was
    terminated on the same inputs.
    """
    graph, allowed = planner.graph, set[Ref]()
    blocked: set[Ref] = set()
    for ref in graph.recipes:
        asset, parents = graph.asset(ref), graph.parents(ref)
        has_ended = planner.status(ref).state == State.FAILED or planner.was_terminated(ref)
        retried = has_ended and (
            retry or any(planner.changes(step) for step in graph.needs(ref) if step in allowed)
        )
        is_wanted = planner.was_tried(ref) or ref in asked
        if (has_ended and not retried) or ref in busy or is_held(planner.place(ref) / "lock"):
            blocked.add(ref)
        elif asset.sends_requests and not send_requests:
            if planner.status(ref).state != State.FRESH:
                blocked.add(ref)
        elif asset.summarises:
            results = (parent for parent in parents if graph.asset(parent).evaluates)
            if is_wanted or any(p in allowed or planner.built(p) for p in results):
                allowed.add(ref)
        elif blocked.intersection(parents):
            blocked.add(ref)
        elif ((retrain or not asset.trains) and (is_wanted or asset.evaluates)) and (
            all(parent in allowed or planner.built(parent) for parent in parents)
        ):
            allowed.add(ref)
    return planner.pending(allowed)


class Stage(NamedTuple):
    """Assets that one run can build together. They have the same partitions."""

    work: Literal["data", "census", "outside systems", "models", "gate", "summaries"]
    experiment: str | None
    languages: tuple[str, ...]
    architectures: tuple[str, ...]


def stage_of(asset: Asset) -> Stage:
    partitions = asset.languages, asset.architectures
    if asset.architectures:
        return Stage("models", asset.experiment, *partitions)
    if asset.summarises:
        return Stage("summaries", None, *partitions)
    if asset.is_outside:
        return Stage("outside systems", None, *partitions)
    if asset.group == "results" and not asset.experiment:
        return Stage("gate", None, *partitions)
    return Stage("census" if asset.can_wait else "data", None, *partitions)


def next_group(
    graph: Graph, pending: list[Ref], running: Collection[Ref] = (), free: int | None = None
) -> list[Ref]:
    """The first partition that can start, with all that one Dagster run can build along with it.

    A run has one partition of one stage. With `free`, the number of devices or
    jobs left, what launches goes first and in a group of its own.
    """

    def launches(ref: Ref) -> bool:
        return free is not None and graph.asset(ref).launches

    def slot(ref: Ref) -> tuple[object, ...]:
        model = launches(ref) and ref.asset.rpartition("/")[0]
        return ref.language, ref.architecture, stage_of(graph.asset(ref)), model

    waiting, group = {*pending, *running}, list[Ref]()
    for ref in sorted(pending, key=lambda ref: (not launches(ref), graph.asset(ref).can_wait)):
        if (
            ref in running
            or waiting.intersection(graph.parents(ref))
            or (launches(ref) and not free)
        ):
            continue
        if not group or slot(ref) == slot(group[0]):
            group.append(ref)
            waiting.remove(ref)
    return group


def unsettled(planner: Planner, pending: Iterable[Ref], since: float) -> Path | None:
    """A file that a pending partition reads, and that was written to after `since`."""
    for ref in pending:
        for path in planner.graph.recipes[ref].files.values():
            # The status change time, since a copy can carry over an old modification time.
            if path.exists() and path.stat().st_ctime > since:
                return path
    return None
