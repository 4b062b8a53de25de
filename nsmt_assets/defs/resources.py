"""The resource through which assets reach the study's folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import dagster as dg
from filelock import FileLock

from nsmt_assets.defs import metadata
from nsmt_assets.defs.instance import run_lock
from nsmt_assets.defs.watcher import RunWatcher
from nsmt_assets.errors import NsmtError
from nsmt_assets.pipeline.assets.graph import study_graph
from nsmt_assets.pipeline.store.graph import Ref
from nsmt_assets.pipeline.store.job import CheckFailedError
from nsmt_assets.pipeline.store.planner import Planner
from nsmt_assets.pipeline.store.store import explain, materialise
from nsmt_assets.pipeline.study.plan import StudyPlan


class Store:
    def __init__(self, plan: StudyPlan, echo: Callable[[str], None] = lambda line: None) -> None:
        self.plan, self.graph, self.echo = plan, study_graph(plan), echo
        self.forced: set[Ref] = set()

    def as_resource(self) -> dg.ResourceDefinition:
        @dg.resource(description="The study's folder, with the manifests that say what is stale.")
        @contextmanager
        def store(context: dg.InitResourceContext) -> Iterator[Store]:
            lock = run_lock(self.plan, str(context.run.run_id if context.run else None))
            with FileLock(lock):
                yield self
            lock.unlink(missing_ok=True)

        return store

    def build(
        self, context: dg.AssetExecutionContext
    ) -> Iterator[dg.MaterializeResult | dg.AssetCheckResult]:
        """Build the context's partition if it is stale. If not, emit what is stored again."""
        ref, run_id = _ref_of(context), context.run.run_id

        watcher = RunWatcher(context)

        def report(message: str) -> None:
            context.log.info(message)
            self.echo(f"{ref}: {message}")
            watcher.poll(now=True)

        try:
            built, worked = materialise(
                self.graph, self.plan.folder, ref, run_id, report, watcher, ref in self.forced
            )
        except Exception as error:
            self.echo(f"{ref} failed: {explain(error)}")
            if isinstance(error, CheckFailedError):
                yield dg.AssetCheckResult(
                    check_name=error.check, passed=False, description=str(error)
                )
            if isinstance(error, NsmtError):
                raise dg.Failure(str(error), allow_retries=False) from None
            raise
        for warning in built.manifest.warnings:
            context.log.warning(warning)
        if worked:
            self.echo(f"{ref}: built in {built.manifest.seconds:.1f} s")
            for warning in built.manifest.warnings:
                self.echo(f"{ref}: warning: {warning}")
        asset = self.graph.asset(ref)
        checks = {name: (True, finding) for name, finding in built.manifest.checks.items()}
        severity = dg.AssetCheckSeverity.WARN if asset.trains else dg.AssetCheckSeverity.ERROR
        if asset.trains:
            status = Planner(self.graph, self.plan.folder).status(ref)
            checks["up_to_date"] = status.state == "fresh", status.reason
        yield dg.MaterializeResult(
            data_version=dg.DataVersion(built.manifest.version()),
            metadata=metadata.describe(built, worked),
            check_results=[
                dg.AssetCheckResult(
                    check_name=name, passed=passed, description=finding, severity=severity
                )
                for name, (passed, finding) in checks.items()
            ],
        )


def _ref_of(context: dg.AssetExecutionContext) -> Ref:
    key = context.asset_key.to_user_string()
    if not context.has_partition_key:
        return Ref(key)
    partition = context.partition_key
    return (
        Ref(key, **partition.keys_by_dimension)
        if isinstance(partition, dg.MultiPartitionKey)
        else Ref(key, partition)
    )


def partition_key(ref: Ref) -> str | None:
    return (
        dg.MultiPartitionKey(ref.partition) if ref.partition and ref.architecture else ref.language
    )
