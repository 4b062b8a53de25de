"""Outside systems' translations, as assets beside the trained models'."""

from pathlib import Path

import polars as pl

from nsmt_assets.backends.backend import Backend
from nsmt_assets.backends.device import Device
from nsmt_assets.errors import NsmtError
from nsmt_assets.files import digest
from nsmt_assets.pipeline.assets.corpus import warn_of_drift
from nsmt_assets.pipeline.assets.variants import variants_of
from nsmt_assets.pipeline.assets.writing import fetch_first
from nsmt_assets.pipeline.launch.launcher import launch
from nsmt_assets.pipeline.launch.tasks import Task, perform
from nsmt_assets.pipeline.store.graph import Asset, Recipe, Ref
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.text.cells import tidy

PUBLIC_DATA_WARNING = (
    "An outside system may have seen a public test set in training, which flatters its scores."
)


def _refuse_outdated_file(job: Job, test_set: str, path: Path, sources: str) -> None:
    """A file of outputs does not name its sources, so a changed test set would go unseen."""
    before = job.previous.manifest if job.previous else None
    same_file = (
        before
        and before.fingerprint["files"].get(test_set) == job.manifest.fingerprint["files"][test_set]
    )
    if before and same_file and before.facts["sources"].get(test_set, sources) != sources:
        raise NsmtError(
            f"The sources of {test_set} have changed since {path} was scored, and the file has "
            "not. "
            "Run `nsmt export` again and replace the file with translations of that."
        )


def _warn_of_empty_outputs(job: Job, rows: pl.DataFrame, name: str) -> None:
    empty = rows.filter(pl.col("output") == "", pl.col("foreign").str.strip_chars() != "")
    if empty.height:
        job.warn(
            f"{empty.height:,} lines of {name} are empty, such as line {empty['line'][0]:,}: the "
            "model wrote nothing, or its reasoning did not end."
        )


def _backend(plan: StudyPlan, name: str, language: str) -> Backend:
    return plan.outside_backend(name, language).for_variants(variants_of(plan, language))


def _translated(
    job: Job, plan: StudyPlan, backend: Backend, test_sets: dict[str, pl.DataFrame]
) -> dict[str, list[str]]:
    task = Task("translate_outside", (backend, test_sets))
    if backend.uses_device:
        return launch(job, plan, task)
    return perform(task, Device("cpu", 1), job.report)


def outside_translations(plan: StudyPlan, name: str) -> Asset:
    def build(job: Job) -> None:
        backend, parts = _backend(plan, name, job.language), []
        sources, stored = job.inputs["test_sets"].table("sources"), backend.stored
        test_sets = {
            test_set: rows
            for (test_set,), rows in sources.group_by("test_set", maintain_order=True)
            if stored is None or test_set in stored
        }
        if not test_sets:
            raise NsmtError(f"{name} has no output for any test set that holds sentences.")
        digests = {key: digest(rows["foreign"].to_list()) for key, rows in test_sets.items()}
        if stored:
            for test_set, own in digests.items():
                _refuse_outdated_file(job, test_set, stored[test_set], own)
        fetch_first(job, backend)
        for test_set, lines in _translated(job, plan, backend, test_sets).items():
            outputs = pl.Series(map(tidy, lines), dtype=pl.String)
            parts.append(test_sets[test_set].with_columns(output=outputs))
            if backend.uses_device:
                _warn_of_empty_outputs(job, parts[-1], f"{name}'s output for {test_set}")
            pairs = parts[-1].rename({"output": "english"})
            warn_of_drift(job, pairs, f"{name}'s output for {test_set}")
        job.note(sources=digests, revision=backend.settings.get("commit"))
        if not plan.is_synthetic(job.language):
            job.warn(PUBLIC_DATA_WARNING)
        job.write(
            "translations",
            pl.concat(parts).with_columns(
                she_log_odds=pl.lit(None, pl.Float64), in_training=pl.lit(None, pl.Boolean)
            ),
        )

    def recipe(ref: Ref) -> Recipe:
        backend = _backend(plan, name, str(ref.language))
        inputs = {"test_sets": ref._replace(asset="test_sets")}
        return Recipe(
            build,
            inputs,
            backend.settings,
            backend.files,
            {"test_sets": "sources"},
            kept=backend.unknown,
        )

    languages = plan.languages_of(name)
    description = "One row per test sentence: the outside system's translation."
    return Asset(
        f"{name}/translations",
        description,
        name,
        "python",
        recipe,
        languages,
        experiment=name,
        launches=any(plan.outside_backend(name, code).uses_device for code in languages),
        evaluates=True,
    )
