"""Writing a step's share of a result table, checked against the table's declaration."""

from collections.abc import Iterable
from typing import TypedDict, TypeVar

import polars as pl

from nsmt_assets.backends.backend import Backend
from nsmt_assets.files import digest
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.results.schema import name_of
from nsmt_assets.text.rows import Row, checked, frame_of, schema_of

_Row = TypeVar("_Row", bound=Row)


class Run(TypedDict):
    """The columns that say whose result a row is."""

    language: str
    experiment: str
    architecture: str | None
    seed: int | None


def run_of(job: Job, experiment: str, seed: int | None) -> Run:
    return Run(
        language=job.language, experiment=experiment, architecture=job.ref.architecture, seed=seed
    )


def write_rows(job: Job, kind: type[_Row], rows: Iterable[_Row]) -> pl.DataFrame:
    table = frame_of(kind, rows)
    job.write(name_of(kind), table)
    return table


def write_frame(job: Job, kind: type[Row], table: pl.DataFrame, **labels: object) -> pl.DataFrame:
    """With the language, and any other labels, as its first columns."""
    columns, types = {"language": job.language, **labels}, schema_of(kind)
    first = (pl.lit(value, types[name]).alias(name) for name, value in columns.items())
    table = checked(kind, table.with_columns(first).select(*columns, *table.columns))
    job.write(name_of(kind), table)
    return table


def fetch_first(job: Job, backend: Backend) -> None:
    """A model's revision is known only once it is downloaded, and so joins the fingerprint.

    An earlier step of this run may have downloaded it, after the fingerprint was made.
    """
    if backend.unknown:
        job.report(f"fetched {backend.fetch(job.report)}")
    recorded = job.manifest.fingerprint["settings"]
    learnt = {
        key: value
        for key, value in backend.settings.items()
        if value is not None and recorded.get(key) is None
    }
    if learnt:
        recorded |= learnt
        job.scratch = job.scratch.with_name(f"scratch-{digest(job.manifest.fingerprint)}")
        job.scratch.mkdir(exist_ok=True)
