"""What an asset's step does: ask the store to build one partition, and tell Dagster of it."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field

import dagster as dg

from nsmt_assets.defs import checks, metadata
from nsmt_assets.defs.keys import ref_of
from nsmt_assets.defs.watcher import RunWatcher, stopping_between_updates
from nsmt_assets.errors import Cancelled, NsmtError
from nsmt_assets.pipeline.assets.graph import study_graph
from nsmt_assets.pipeline.store import ownership
from nsmt_assets.pipeline.store.graph import Graph
from nsmt_assets.pipeline.store.job import Built, CheckFailedError
from nsmt_assets.pipeline.store.planner import Planner
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.store.store import explain, materialise
from nsmt_assets.pipeline.study.load import load_study
from nsmt_assets.pipeline.study.plan import StudyPlan


@dataclass
class Builder:
    """A study as it was read once, so that an edit does not change it under a run."""

    plan: StudyPlan
    graph: Graph
    echo: Callable[[str], None] = lambda line: None
    causes: dict[Ref, str] = field(default_factory=dict)
    """Of the steps that failed."""

    def planner(self) -> Planner:
        return Planner(self.graph, self.plan.folder)

    def step(
        self, context: dg.AssetExecutionContext, force: bool
    ) -> Iterator[dg.MaterializeResult | dg.AssetCheckResult]:
        ref = ref_of(context)
        if ref not in self.graph.recipes:
            # A partition's key becomes a folder's name, and whoever launches a run can set any.
            raise dg.Failure(f"The study has no {ref}.", allow_retries=False)
        try:
            built, worked = self._build(context, ref, force)
        except Cancelled as stop:
            context.log.info(str(stop))
            # Any other error would let the run go on to its next step.
            raise dg.DagsterExecutionInterruptedError(str(stop)) from None
        except Exception as error:
            self.causes[ref] = explain(error)
            self.echo(f"{ref} failed: {explain(error)}")
            if isinstance(error, CheckFailedError):
                for name, finding in {**error.passed, **error.failed}.items():
                    yield dg.AssetCheckResult(
                        check_name=name,
                        passed=name in error.passed,
                        description=checks.as_markdown(finding),
                    )
            if isinstance(error, NsmtError):
                raise dg.Failure(str(error), allow_retries=False) from None
            raise
        manifest = built.manifest
        for warning in manifest.warnings:
            context.log.warning(warning)
        if worked:
            self.echo(f"{ref}: built in {manifest.seconds:.1f} s")
            for warning in manifest.warnings:
                self.echo(f"{ref}: warning: {warning}")
        results = checks.results(self.planner(), ref, built)
        yield dg.MaterializeResult(
            data_version=dg.DataVersion(metadata.data_version(built)),
            metadata=metadata.describe(built, worked),
            check_results=[dg.AssetCheckResult(check_name=n, **own) for n, own in results.items()],
        )

    def _build(
        self, context: dg.AssetExecutionContext, ref: Ref, force: bool
    ) -> tuple[Built, bool]:
        watcher = RunWatcher(context)

        def report(message: str) -> None:
            context.log.info(message)
            self.echo(f"{ref}: {message}")
            watcher.poll(now=True)

        watcher.poll()
        with stopping_between_updates() if self.graph.asset(ref).trains else nullcontext():
            return materialise(
                self.graph, self.plan.folder, ref, context.run.run_id, report, watcher, force
            )


def open_builder(study: str) -> Builder:
    plan = load_study(study)
    ownership.check(plan.folder, plan.path)
    return Builder(plan, study_graph(plan))
