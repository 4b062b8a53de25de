"""The database of all results that exist, and the report that is drawn from it."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from importlib.metadata import version
from itertools import product
from pathlib import Path

import polars as pl

from nsmt_assets.errors import NsmtError
from nsmt_assets.files import digest
from nsmt_assets.metrics.accuracy import is_validated
from nsmt_assets.pipeline.assets import publishing, queries
from nsmt_assets.pipeline.assets.checkpoints import prefix
from nsmt_assets.pipeline.assets.published_names import published_name
from nsmt_assets.pipeline.assets.summaries import REPORT, named
from nsmt_assets.pipeline.assets.systems import PUBLIC_DATA_WARNING
from nsmt_assets.pipeline.store.graph import Asset, Recipe
from nsmt_assets.pipeline.store.job import Built, Job
from nsmt_assets.pipeline.store.planner import MANIFEST
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.results import database, figures, report, schema, snapshots, working_copy
from nsmt_assets.results.definitions import metric_definitions
from nsmt_assets.results.tables.corpora import Corpus
from nsmt_assets.results.tables.models import Decoding, Experiment
from nsmt_assets.results.tables.scores import MetricDefinition
from nsmt_assets.results.tables.study import About, Partition, System
from nsmt_assets.text.rows import Row, Timestamp, frame_of

FIGURES = "figures"
FIGURE_NAMES = (
    "ranking",
    "ranking_corrected",
    "attention_bleu",
    "verdicts",
    "lstm_verdicts",
    "experiment_verdicts",
    "outside_verdicts",
    "gender_ambiguous",
    "gender_cued",
    "census",
    "learning_curves",
)
"""All that a report may draw. Which of them it does is known only once the results are."""
LATEX_NAMES = ("ranking", "table_8", "table_12", "figure_13")


def figure_files(names: Iterable[str]) -> dict[str, str]:
    """By its path in the study's folder, the figure that each file shows."""
    return {f"{FIGURES}/{name}.{form}": name for name in names for form in ("svg", "pdf")}


def latex_file(name: str) -> str:
    return f"{FIGURES}/{name}.tex"


def check_targets(plan: StudyPlan, wanted: Collection[Ref]) -> None:
    """Refuse, before any work, a run that would end by replacing a file of the user's own."""
    names = [database.FILE] if Ref("results_database") in wanted else []
    if Ref("report") in wanted:
        names += [REPORT, *figure_files(FIGURE_NAMES), *map(latex_file, LATEX_NAMES)]
    publishing.refuse_foreign_files(plan.folder, names)


def _partitions(job: Job, refs: dict[str, Ref]) -> Iterator[Partition]:
    for name, ref in refs.items():
        made = job.inputs[name].manifest if name in job.inputs else None
        yield Partition(
            asset=ref.asset,
            language=ref.language,
            architecture=ref.architecture,
            state=job.statuses[name].state.value,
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
            kind=system.kind,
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


def _history(root: Path, table: str) -> list[Path]:
    """Every evaluation that was ever finished, also of experiments since removed."""
    finished = sorted(root.glob(f"assets/*/metrics/@*/*/{MANIFEST}"))
    return [file for path in finished if (file := path.with_name(f"{table}.parquet")).exists()]


def _publish(built: Path, root: Path) -> None:
    publishing.refuse_foreign_files(root, [database.FILE])
    earlier = queries.built_database(root)
    if not earlier and publishing.is_as_exported(root, database.FILE):
        # An earlier release stored no second copy, but its seal shows that this one is unchanged.
        earlier = root / database.FILE
    publishing.note(root, database.FILE, [])
    working_copy.publish(built, root, earlier)


def _damage(built: Built, root: Path) -> str | None:
    """The file that users open is not sealed, since they may add to it."""
    if database.FILE not in built.manifest.files:
        return None
    return working_copy.alteration(built.folder / database.FILE, root)


def results_database(plan: StudyPlan, assets: list[Asset]) -> Asset:
    refs = named(ref for asset in assets for ref in asset.refs)
    systems, experiments = list(_systems(plan)), list(_experiments(plan))
    definitions = metric_definitions({n: own.command for n, own in plan.study.metrics.items()})
    corpora = [
        Corpus(language=code, synthetic=plan.is_synthetic(code), validated=is_validated(code))
        for code in plan.languages
    ]

    def build(job: Job) -> None:
        files = {
            table: [
                built.path(table) for built in job.inputs.values() if table in built.manifest.tables
            ]
            for table in schema.tables()
        }
        files["evaluations"] = _history(plan.folder, "scores")
        files["line_history"] = _history(plan.folder, "line_history")
        about = About(
            study=plan.study.name,
            format=database.FORMAT,
            built_at=Timestamp(job.manifest.built_at),
            version=version("nsmt-assets"),
        )
        given: dict[type[Row], Iterable[Row]] = {
            About: [about],
            Partition: _partitions(job, refs),
            Decoding: _decodings(plan, job),
            System: systems,
            Experiment: experiments,
            Corpus: corpora,
            MetricDefinition: definitions,
        }
        for kind, rows in given.items():
            table = schema.name_of(kind)
            files[table] = [job.scratch / f"{table}.parquet"]
            frame_of(kind, rows).write_parquet(files[table][0])
        counts = database.build(job.folder / database.FILE, files)
        _publish(job.folder / database.FILE, plan.folder)
        job.note(path=str(plan.folder / database.FILE))
        job.write("tables", pl.DataFrame({"table": list(counts), "rows": list(counts.values())}))

    settings = {
        "format": database.FORMAT,
        "systems": list(map(asdict, systems)),
        "experiments": list(map(asdict, experiments)),
        "metrics": digest(list(map(asdict, definitions))),
        "storage": database.STORAGE_VERSION,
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
        damage=_damage,
    )


def _database_of(job: Job, root: Path) -> AbstractContextManager[Path]:
    """As it was built, so that no edit of a user's can reach the report."""
    given = job.inputs.get("database")
    if given and database.FILE in given.manifest.files:
        return nullcontext(given.folder / database.FILE)
    if given:
        # An earlier release built it, and sealed the only copy. A notebook's log is no part of it.
        return snapshots.snapshot(root / database.FILE, with_logs=False)
    if built := queries.built_database(root):
        return nullcontext(built)
    raise NsmtError("The report needs results_database. Materialise that first.")


def study_report(plan: StudyPlan) -> Asset:
    def build(job: Job) -> None:
        with _database_of(job, plan.folder) as path:
            page, drawn, latex = report.study_report(path)
        files = figure_files(drawn)
        texts = {latex_file(name): text for name, text in latex.items()} | {REPORT: page}
        publishing.refuse_foreign_files(plan.folder, [*files, *texts])
        for name, figure in drawn.items():
            figures.save(figure, job.figure_path(name))
        for file, name in files.items():
            with publishing.publishing(plan.folder, file) as aside:
                figures.save(drawn[name], aside, file[-3:])
        for file, text in texts.items():
            with publishing.publishing(plan.folder, file) as aside:
                aside.write_text(text, encoding="utf-8")
        job.manifest.exports += [*files, *texts]
        publishing.withdraw(plan.folder, keeping=job.manifest.exports)
        job.note(path=str(plan.folder / REPORT))

    description = "One HTML file that works offline, with its figures and LaTeX tables beside it."
    inputs = {"database": Ref("results_database")}
    return Asset(
        "report", description, "results", "html", lambda ref: Recipe(build, inputs), summarises=True
    )
