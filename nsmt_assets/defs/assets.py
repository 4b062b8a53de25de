"""The study's graph as Dagster assets. They hold no logic: each asks the store to build."""

import warnings
from collections.abc import Iterator

import dagster as dg

from nsmt_assets.defs.resources import Store
from nsmt_assets.pipeline.store.graph import Asset, Graph
from nsmt_assets.pipeline.study.plan import StudyPlan


def _partitions(asset: Asset) -> dg.PartitionsDefinition | None:
    languages = dg.StaticPartitionsDefinition(asset.languages) if asset.languages else None
    if languages is None or not asset.architectures:
        return languages
    return dg.MultiPartitionsDefinition(
        {"language": languages, "architecture": dg.StaticPartitionsDefinition(asset.architectures)}
    )


def _dependency(child: Asset, parent: Asset) -> dg.AssetDep:
    mapping: dg.PartitionMapping | None = None
    if (
        child.languages
        and parent.languages
        and child.languages != parent.languages
        and not child.architectures
    ):
        if parent.architectures:
            mapping = dg.AllPartitionMapping()
        else:
            mapping = dg.StaticPartitionMapping(
                {code: code for code in parent.languages if code in child.languages}
            )
    grids = [(asset.languages, asset.architectures) for asset in (child, parent)]
    if child.architectures and parent.architectures and grids[0] != grids[1]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", dg.BetaWarning)
            mapping = dg.MultiPartitionMapping(
                {
                    name: dg.DimensionPartitionMapping(
                        name, dg.StaticPartitionMapping({key: key for key in keys})
                    )
                    for name, keys in zip(("language", "architecture"), grids[0], strict=True)
                }
            )
    return dg.AssetDep(dg.AssetKey.from_user_string(parent.key), partition_mapping=mapping)


def _shown_parents(graph: Graph, asset: Asset) -> list[str]:
    """The database reads every asset, but its edges to the last ones imply the rest."""
    parents = [parent for ref in asset.refs for parent in graph.parents(ref)]
    implied = {step.asset for p in parents for step in graph.parents(p)} if asset.summarises else ()
    return [key for key in dict.fromkeys(parent.asset for parent in parents) if key not in implied]


def dagster_asset(graph: Graph, asset: Asset) -> dg.AssetsDefinition:
    key, partitions = dg.AssetKey.from_user_string(asset.key), _partitions(asset)
    with warnings.catch_warnings():
        # Partitioned checks are a preview; Dagster's minor version is pinned, and they are tested.
        warnings.simplefilter("ignore", dg.PreviewWarning)
        checks = [
            dg.AssetCheckSpec(
                name,
                asset=key,
                description=description,
                blocking=not asset.trains,
                partitions_def=partitions,
            )
            for name, description in asset.checks.items()
        ]

    @dg.asset(
        key=key,
        description=asset.description,
        group_name=asset.group,
        kinds={asset.kind},
        partitions_def=partitions,
        deps=[_dependency(asset, graph.assets[parent]) for parent in _shown_parents(graph, asset)],
        check_specs=checks,
        code_version=str(asset.version),
        required_resource_keys={"store"},
    )
    def build(
        context: dg.AssetExecutionContext,
    ) -> Iterator[dg.MaterializeResult | dg.AssetCheckResult]:
        yield from context.resources.store.build(context)

    return build


def study_definitions(plan: StudyPlan) -> dg.Definitions:
    store = Store(plan)
    return dg.Definitions(
        assets=[dagster_asset(store.graph, asset) for asset in store.graph.assets.values()],
        resources={"store": store.as_resource()},
        # A step costs seconds in a process of its own, and devices are guarded by locks anyway.
        executor=dg.in_process_executor,
    )
