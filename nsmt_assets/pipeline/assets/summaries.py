"""Assets over all systems. Each uses the inputs that exist, so one failure does not stop it."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import combinations, product
from pathlib import Path

import polars as pl

from nsmt_assets.errors import NsmtError
from nsmt_assets.files import written_aside
from nsmt_assets.metrics import aggregate, resampling
from nsmt_assets.pipeline.assets.checkpoints import prefix
from nsmt_assets.pipeline.assets.published_names import published_name
from nsmt_assets.pipeline.assets.scores import sites_version, statistics_by_test_set
from nsmt_assets.pipeline.assets.systems import PUBLIC_DATA_WARNING
from nsmt_assets.pipeline.store.graph import Asset, Recipe, Ref
from nsmt_assets.pipeline.store.job import Built, Job
from nsmt_assets.pipeline.store.planner import MANIFEST
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.results import database, figures, report, schema
from nsmt_assets.review import reviews
from nsmt_assets.subjects.languages.registry import VALIDATED

REPORT, FIGURES = "report.html", "figures"

_System = tuple[str, str | None]


def _named(refs: Iterable[Ref]) -> dict[str, Ref]:
    return {str(ref): ref for ref in refs}


def _sentence_scores(assets: list[Asset], language: str | None) -> dict[_System, list[Ref]]:
    systems: dict[_System, list[Ref]] = {}
    for asset in assets:
        for ref in asset.refs if asset.key.endswith("/sentence_scores") else ():
            if ref.language == language:
                systems.setdefault((str(asset.experiment), ref.architecture), []).append(ref)
    return systems


def _are_compared(a: _System, b: _System) -> bool:
    """Models that differ in one thing only, and an outside system against all."""
    return a[0] == b[0] or a[1] == b[1] or None in (a[1], b[1])


def _compared(
    runs: dict[_System, list[Built]], language: str, direction: str
) -> list[dict[str, object]]:
    newest = max(
        (run for own in runs.values() for run in own),
        key=lambda run: run.manifest.built_at,
        default=None,
    )
    # A system that was scored on an earlier test set has nothing to be paired with.
    statistics = {
        system: [statistics_by_test_set(run) for run in own]
        for system, own in runs.items()
        if newest and all(sites_version(run) == sites_version(newest) for run in own)
    }
    rows = []
    for test_set in dict.fromkeys(name for own in statistics.values() for name in own[0]):
        present = {system: own for system, own in statistics.items() if test_set in own[0]}
        pairs = [(b, a) for a, b in combinations(present, 2) if _are_compared(a, b)]
        units = next(iter(present.values()))[0][test_set][1]
        for found in aggregate.compare(
            {s: [run[test_set][0] for run in own] for s, own in present.items()}, pairs, units
        ):
            names = dict(
                zip(
                    ("experiment", "architecture", "other_experiment", "other_architecture"),
                    (*found.first, *found.second),
                    strict=True,
                )
            )
            rows.append(
                {
                    "language": language,
                    "direction": direction,
                    "test_set": test_set,
                    **names,
                    **asdict(found),
                }
            )
    return rows


def comparisons(plan: StudyPlan, assets: list[Asset]) -> Asset:
    def build(job: Job) -> None:
        runs: dict[str, dict[_System, list[Built]]] = {}
        for system, refs in _sentence_scores(assets, job.language).items():
            if all(str(ref) in job.inputs for ref in refs):
                own = runs.setdefault(plan.direction(system[0], job.language), {})
                own[system] = [job.inputs[str(ref)] for ref in refs]
        rows = [
            row
            for direction, own in runs.items()
            for row in _compared(own, job.language, direction)
        ]
        job.write("comparisons", schema.frame("comparisons", rows))

    def recipe(ref: Ref) -> Recipe:
        refs = (r for own in _sentence_scores(assets, ref.language).values() for r in own)
        return Recipe(build, _named(refs), {"trials": resampling.TRIALS})

    description = "One row per test set, metric and pair of systems: a paired test, Holm-corrected."
    return Asset(
        "comparisons", description, "results", "polars", recipe, plan.languages, summarises=True
    )


def scorer_agreement(plan: StudyPlan, assets: list[Asset]) -> Asset:
    def build(job: Job) -> None:
        sheet = reviews.find_sheet(plan.reviews, job.language, "verdicts")
        judged = reviews.read_judgements(sheet) if sheet else {}
        scorer: dict[str, str] = {}
        for built in job.inputs.values() if judged else ():
            verdicts = built.table("verdicts")
            scorer.update(zip(reviews.site_ids(verdicts), verdicts["verdict"], strict=True))
        pairs = [(scorer[key], verdict) for key, verdict in judged.items() if key in scorer]
        if lost := len(judged) - len(pairs):
            job.warn(f"{lost:,} judged sites are no longer among the outputs, and were left aside.")
        rows = []
        if pairs:
            ours, theirs = zip(*pairs, strict=True)
            agreed = sum(a == b for a, b in pairs) / len(pairs)
            rows.append(
                {
                    "language": job.language,
                    "sites": len(pairs),
                    "agreement": agreed,
                    "kappa": reviews.cohens_kappa(ours, theirs),
                }
            )
        job.write("scorer_agreement", schema.frame("scorer_agreement", rows))

    def recipe(ref: Ref) -> Recipe:
        sheet = reviews.find_sheet(plan.reviews, str(ref.language), "verdicts")
        refs = (r for own in _sentence_scores(assets, ref.language).values() for r in own if sheet)
        return Recipe(build, _named(refs), files={"judgements": sheet} if sheet else {})

    description = "One row once verdicts are judged blind: the scorer's agreement with the user."
    return Asset(
        "scorer_agreement",
        description,
        "results",
        "polars",
        recipe,
        plan.languages,
        summarises=True,
    )


def _partition_rows(job: Job, refs: dict[str, Ref]) -> Iterator[dict[str, object]]:
    for name, ref in refs.items():
        manifest = job.inputs[name].manifest if name in job.inputs else None
        built = manifest and {
            "version": manifest.version(),
            "built_at": manifest.built_at,
            "run_id": manifest.run_id,
            "seconds": manifest.seconds,
            "warnings": " ".join(manifest.warnings) or None,
        }
        yield ref._asdict() | asdict(job.statuses[name]) | (built or {})


def _decodings(plan: StudyPlan, job: Job) -> Iterator[dict[str, object]]:
    """From the manifests, since a time in a table would make every rebuild a change."""
    for name in plan.study.experiments:
        for seed, language, architecture in product(
            plan.seeds_of(name), plan.languages_of(name), plan.architectures_of(name)
        ):
            ref = Ref(f"{prefix(name, seed)}/translations", language, architecture)
            if str(ref) in job.inputs and "decoding_seconds" in (
                facts := job.inputs[str(ref)].manifest.facts
            ):
                yield (
                    ref._asdict()
                    | facts
                    | {"experiment": name, "seed": seed, "seconds": facts["decoding_seconds"]}
                )


def _history(root: Path) -> list[Path]:
    """Every evaluation that was ever finished, also of experiments since removed."""
    return sorted(
        path.with_name("scores.parquet") for path in root.glob(f"assets/*/metrics/@*/*/{MANIFEST}")
    )


def results_database(plan: StudyPlan, assets: list[Asset]) -> Asset:
    refs = _named(ref for asset in assets for ref in asset.refs)
    systems = [
        {
            "system": name,
            "kind": "file" if system.outputs else "command" if system.command else "huggingface",
            "origin": system.command or system.huggingface,
            **system.model_dump(include={"version", "date", "prompt"}),
            "warning": PUBLIC_DATA_WARNING,
        }
        for name, system in plan.study.systems.items()
    ]
    experiments = [
        {
            "experiment": name,
            "remedy": next(iter(e.remedies), None),
            "she_share": e.she_share,
            "balance_on": e.she_share and e.balance_on,
            "control_for": e.control_for,
            "method": next(iter(e.methods), None),
            "labels": " ".join(e.labels) or None,
            "oracle": e.oracle,
            "trained_by": e.checkpoint_of or name,
            "published_as": published_name(e),
        }
        for name, e in plan.study.experiments.items()
    ]
    corpora = [
        {"language": code, "synthetic": plan.is_synthetic(code), "validated": code in VALIDATED}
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
        given = {
            "about": [
                {
                    "study": plan.study.name,
                    "format": database.FORMAT,
                    "built_at": job.manifest.built_at,
                }
            ],
            "partitions": list(_partition_rows(job, refs)),
            "decodings": list(_decodings(plan, job)),
            "systems": systems,
            "experiments": experiments,
            "corpora": corpora,
        }
        for table, rows in given.items():
            files[table] = [job.scratch / f"{table}.parquet"]
            schema.frame(table, rows).write_parquet(files[table][0])
        with written_aside(plan.folder / database.FILE) as aside:
            counts = database.build(aside, files)
        job.manifest.exports.append(database.FILE)
        job.note(path=str(plan.folder / database.FILE))
        job.write("tables", pl.DataFrame({"table": list(counts), "rows": list(counts.values())}))

    settings = {"format": database.FORMAT, "systems": systems, "experiments": experiments}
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
