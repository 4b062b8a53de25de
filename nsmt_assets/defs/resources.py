"""The resource through which assets, ours and the user's, reach a study's folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar, Self

import dagster as dg
import polars as pl
from pydantic import PrivateAttr

from nsmt_assets.defs.liveness import alive
from nsmt_assets.defs.step import Builder, open_builder
from nsmt_assets.errors import NsmtError, unknown
from nsmt_assets.pipeline.assets import queries
from nsmt_assets.pipeline.store import ownership
from nsmt_assets.pipeline.store.job import Built, State
from nsmt_assets.pipeline.store.ref import Ref


class StudyStore(dg.ConfigurableResource):
    """A study's folder, with the manifests that say what is stale."""

    # A field could be set in any run's config, and a study can name commands to run.
    study: ClassVar[str]
    _builder: Builder | None = PrivateAttr(default=None)

    def builder(self) -> Builder:
        if self._builder is None:
            self._builder = open_builder(self.study)
        return self._builder

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        plan = self.builder().plan
        ownership.claim(plan.folder, plan.path)
        with alive(plan, context.run.run_id if context.run else "no-run"):
            yield self

    def folder(
        self, asset: str, language: str | None = None, architecture: str | None = None
    ) -> Path:
        """Where a partition's files lie, such as a checkpoint's weights."""
        return self._built(Ref(asset, language, architecture)).folder

    def table(
        self, asset: str, name: str, language: str | None = None, architecture: str | None = None
    ) -> pl.DataFrame:
        """One of a partition's tables."""
        built = self._built(Ref(asset, language, architecture))
        if name not in built.manifest.tables:
            raise NsmtError(f"{asset}: {unknown('table', name, built.manifest.tables)}")
        return built.table(name)

    def sql(self, query: str) -> pl.DataFrame:
        """The rows of one SELECT on the study's results."""
        root, ref = self.builder().plan.folder, Ref("results_database")
        if not queries.built_database(root):
            self._built(ref)
        elif (status := self.builder().planner().status(ref)).state != State.FRESH:
            dg.get_dagster_logger().warning(f"{ref} is {status.state}: {status.reason}")
        columns, rows = queries.query(root, query)
        return pl.DataFrame(rows, schema=columns, orient="row", infer_schema_length=None)

    def _built(self, ref: Ref) -> Built:
        planner = self.builder().planner()
        assets = planner.graph.assets
        if ref.asset not in assets:
            raise NsmtError(unknown("asset", ref.asset, assets))
        if ref not in assets[ref.asset].refs:
            valid = "; ".join(map(str, assets[ref.asset].refs))
            raise NsmtError(f"The study has no {ref}. It has {valid}.")
        built, status = planner.built(ref), planner.status(ref)
        if not built:
            raise NsmtError(f"{ref} is {status.state} ({status.reason}). Materialise that first.")
        if status.state != State.FRESH:
            dg.get_dagster_logger().warning(f"{ref} is {status.state}: {status.reason}")
        return built


def store_at(path: Path) -> StudyStore:
    """For runs that read this study file anew, and can be pointed at no other."""

    class BoundStudyStore(StudyStore):
        """A study's folder, with the manifests that say what is stale."""

        study = str(path)

    return BoundStudyStore()


def store_of(given: Builder) -> StudyStore:
    """For runs in this process. Dagster copies a resource, and keeps only its settings."""

    class OpenStudyStore(StudyStore):
        study = str(given.plan.path)

        def builder(self) -> Builder:
            return given

    return OpenStudyStore()
