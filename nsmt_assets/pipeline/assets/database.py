"""The database of all results that exist, and the report that is drawn from it."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import product
from pathlib import Path

import polars as pl

from nsmt_assets.errors import NsmtError
from nsmt_assets.files import written_aside
from nsmt_assets.pipeline.assets.checkpoints import prefix
from nsmt_assets.pipeline.assets.published_names import published_name
from nsmt_assets.pipeline.assets.summaries import REPORT, named
from nsmt_assets.pipeline.assets.systems import PUBLIC_DATA_WARNING
from nsmt_assets.pipeline.store.graph import Asset, Recipe, Ref
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.store.planner import MANIFEST
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.results import database, figures, report, schema
from nsmt_assets.results.tables.corpora import Corpus
from nsmt_assets.results.tables.models import Decoding, Experiment
from nsmt_assets.results.tables.study import About, Partition, System
from nsmt_assets.subjects.languages.registry import VALIDATED
from nsmt_assets.text.rows import Row, Timestamp, frame_of

FIGURES = "figures"


def _partitions(job: Job, refs: dict[str, Ref]) -> Iterator[Partition]:
    for name, ref in refs.items():
        made = job.inputs[name].manifest if name in job.inputs else None
        yield Partition(
            asset=ref.asset,
            language=ref.language,
            architecture=ref.architecture,
            state=job.statuses[name].state,
            reason=job.statuses[name].reason,
            version=made.version() if made else None,
            built_at=Timestamp(made.built_at) if made else None,
            run_id=made.run_id if made else None,
            seconds=made.seconds if made else None,
            warnings=" ".join(made.warnings if made else ()) or None,
        )


def _decodings(plan: StudyPlan, job: Job) -> Iterator[Decoding]:
    """From the manifests, since a time in a table would make every rebuild a change."""
    for name in plan.study.experiments:
        for seed, language, architecture in product(
            plan.seeds_of(name), plan.languages_of(name), plan.architectures_of(name)
        ):
            ref = Ref(f"{prefix(name, seed)}/translations", language, architecture)
            facts = job.inputs[str(ref)].manifest.facts if str(ref) in job.inputs else {}
            if "decoding_seconds" in facts:
                yield Decoding(
                    language=language,
                    experiment=name,
                    architecture=architecture,
                    seed=seed,
                    sentences=facts["sentences"],
                    seconds=facts["decoding_seconds"],
                    rerank_weight=facts.get("rerank_weight"),
                )


def _systems(plan: StudyPlan) -> Iterator[System]:
    for name, system in plan.study.systems.items():
        yield System(
            system=name,
            kind="file" if system.outputs else "command" if system.command else "huggingface",
            origin=system.origin,
            version=system.version,
            date=system.date,
            prompt=system.prompt,
            warning=PUBLIC_DATA_WARNING,
        )


def _experiments(plan: StudyPlan) -> Iterator[Experiment]:
    for name, own in plan.study.experiments.items():
        yield Experiment(
            experiment=name,
            remedy=next(iter(own.remedies), None),
            she_share=own.she_share,
            balance_on=own.balance_on if own.she_share else None,
            control_for=own.control_for,
            method=next(iter(own.methods), None),
            labels=" ".join(own.labels) or None,
            oracle=own.oracle,
            trained_by=own.checkpoint_of or name,
            published_as=published_name(own),
        )


def _history(root: Path) -> list[Path]:
    """Every evaluation that was ever finished, also of experiments since removed."""
    return sorted(
        path.with_name("scores.parquet") for path in root.glob(f"assets/*/metrics/@*/*/{MANIFEST}")
    )


def results_database(plan: StudyPlan, assets: list[Asset]) -> Asset:
    refs = named(ref for asset in assets for ref in asset.refs)
    systems, experiments = list(_systems(plan)), list(_experiments(plan))
    corpora = [
        Corpus(language=code, synthetic=plan.is_synthetic(code), validated=code in VALIDATED)
        for code in plan.languages
    ]

    def build(job: Job) -> None:
        files = {
            table: [
                built.path(table) for built in job.inputs.values() if table in built.manifest.tables
            ]
            for table in schema.tables()
        }
        files["evaluations"] = _history(plan.folder)
        now = Timestamp(job.manifest.built_at)
        given: dict[type[Row], Iterable[Row]] = {
            About: [About(study=plan.study.name, format=database.FORMAT, built_at=now)],
            Partition: _partitions(job, refs),
            Decoding: _decodings(plan, job),
            System: systems,
            Experiment: experiments,
            Corpus: corpora,
        }
        for kind, rows in given.items():
            table = schema.name_of(kind)
            files[table] = [job.scratch / f"{table}.parquet"]
            frame_of(kind, rows).write_parquet(files[table][0])
        with written_aside(plan.folder / database.FILE) as aside:
            counts = database.build(aside, files)
        job.manifest.exports.append(database.FILE)
        job.note(path=str(plan.folder / database.FILE))
        job.write("tables", pl.DataFrame({"table": list(counts), "rows": list(counts.values())}))

    settings = {
        "format": database.FORMAT,
        "systems": list(map(asdict, systems)),
        "experiments": list(map(asdict, experiments)),
        "layout": database.layout(),
    }
    description = "One row per table of results.duckdb, which holds every result that exists."
    return Asset(
        "results_database",
        description,
        "results",
        "duckdb",
        lambda ref: Recipe(build, refs, settings),
        summarises=True,
    )


def study_report(plan: StudyPlan) -> Asset:
    def build(job: Job) -> None:
        if "database" not in job.inputs:
            raise NsmtError("The report needs results_database. Materialise that first.")
        page, drawn = report.study_report(plan.folder / database.FILE)
        for name, figure in drawn.items():
            figures.save(figure, job.figure_path(name))
            for path in (f"{FIGURES}/{name}.svg", f"{FIGURES}/{name}.pdf"):
                with written_aside(plan.folder / path) as aside:
                    figures.save(figure, aside, path[-3:])
                job.manifest.exports.append(path)
        for path in set(job.previous.manifest.exports if job.previous else ()) - {
            REPORT,
            *job.manifest.exports,
        }:
            (plan.folder / path).unlink(missing_ok=True)
        with written_aside(plan.folder / REPORT) as aside:
            aside.write_text(page, encoding="utf-8")
        job.manifest.exports.append(REPORT)
        job.note(path=str(plan.folder / REPORT))

    description = "One HTML file that works offline, with its figures beside it as SVG and PDF."
    inputs = {"database": Ref("results_database")}
    return Asset(
        "report", description, "results", "html", lambda ref: Recipe(build, inputs), summarises=True
    )
