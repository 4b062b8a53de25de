"""The study's graph as Dagster assets. They hold no logic: each asks the store to build."""

import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path

import dagster as dg

from nsmt_assets.defs.asset_jobs import asset_jobs
from nsmt_assets.defs.checks import MEANING
from nsmt_assets.defs.input_files import file_assets, file_keys
from nsmt_assets.defs.keys import TRAINING_POOL, UP_TO_DATE, asset_key, partitions_of
from nsmt_assets.defs.resources import StudyStore
from nsmt_assets.defs.step import Builder
from nsmt_assets.pipeline.store.graph import Asset, Graph

_FORCE = dg.Field(
    bool, default_value=False, description="Rebuild the partition though it is fresh."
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
    return dg.AssetDep(asset_key(parent.key), partition_mapping=mapping)


def _shown_parents(graph: Graph, asset: Asset) -> list[str]:
    """The database reads every asset, but its edges to the last ones imply the rest."""
    parents = [parent for ref in asset.refs for parent in graph.parents(ref)]
    implied = {step.asset for p in parents for step in graph.parents(p)} if asset.summarises else ()
    return [key for key in dict.fromkeys(parent.asset for parent in parents) if key not in implied]


def _dagster_asset(
    graph: Graph, asset: Asset, files: Mapping[Path, dg.AssetKey], url: str | None
) -> dg.AssetsDefinition:
    key, partitions = asset_key(asset.key), partitions_of(asset)
    parents = [_dependency(asset, graph.assets[parent]) for parent in _shown_parents(graph, asset)]
    read = {files[path] for ref in asset.refs for path in graph.recipes[ref].files.values()}
    with warnings.catch_warnings():
        # Partitioned checks are a preview; Dagster's minor version is pinned, and they are tested.
        warnings.simplefilter("ignore", dg.PreviewWarning)
        checks = [
            dg.AssetCheckSpec(
                name,
                asset=key,
                description=description,
                blocking=name != UP_TO_DATE,
                partitions_def=partitions,
            )
            for name, description in {**asset.checks, UP_TO_DATE: MEANING}.items()
        ]

    @dg.asset(
        key=key,
        description=f"[Open the report]({url}). {asset.description}" if url else asset.description,
        metadata={"report": dg.MetadataValue.url(url)} if url else None,
        group_name=asset.group,
        kinds={asset.kind},
        partitions_def=partitions,
        deps=[*parents, *sorted(read)],
        pool=TRAINING_POOL if asset.trains else None,
        check_specs=checks,
        config_schema={"force": _FORCE},
        code_version=str(asset.version),
    )
    def build(
        context: dg.AssetExecutionContext, store: StudyStore
    ) -> Iterator[dg.MaterializeResult | dg.AssetCheckResult]:
        yield from store.builder().step(context, context.op_execution_context.op_config["force"])

    return build


def asset_definitions(
    study: Builder, store: StudyStore, report_url: str | None = None
) -> dg.Definitions:
    """The study's input files, its assets, and the jobs that build them a stage at a time."""
    graph, files = study.graph, file_keys(study)
    assets = [
        _dagster_asset(graph, asset, files, report_url if asset.key == "report" else None)
        for asset in graph.assets.values()
    ]
    built = dg.Definitions(assets, jobs=asset_jobs(graph), resources={"store": store})
    return dg.Definitions.merge(file_assets(study), built)
