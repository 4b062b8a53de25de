"""Dagster's names for assets, partitions, a check and a pool."""

import dagster as dg

from nsmt_assets.pipeline.store.graph import Asset
from nsmt_assets.pipeline.store.ref import Ref

UP_TO_DATE = "up_to_date"
"""The name of the check that every partition has."""
TRAINING_POOL = "training"


def asset_key(key: str) -> dg.AssetKey:
    return dg.AssetKey.from_user_string(key)


def partitions_of(asset: Asset) -> dg.PartitionsDefinition | None:
    languages = dg.StaticPartitionsDefinition(asset.languages) if asset.languages else None
    if languages is None or not asset.architectures:
        return languages
    return dg.MultiPartitionsDefinition(
        {"language": languages, "architecture": dg.StaticPartitionsDefinition(asset.architectures)}
    )


def partition_key(ref: Ref) -> str | None:
    return (
        dg.MultiPartitionKey(ref.partition) if ref.partition and ref.architecture else ref.language
    )


def ref_of(context: dg.AssetExecutionContext) -> Ref:
    key = context.asset_key.to_user_string()
    if not context.has_partition_key:
        return Ref(key)
    partition = context.partition_key
    return (
        Ref(key, **partition.keys_by_dimension)
        if isinstance(partition, dg.MultiPartitionKey)
        else Ref(key, partition)
    )
