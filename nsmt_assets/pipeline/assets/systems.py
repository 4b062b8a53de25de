"""Outside systems' translations, as assets beside the trained models'."""

from pathlib import Path

import polars as pl

from nsmt_assets.backends.backend import Backend, Source
from nsmt_assets.backends.device import Device
from nsmt_assets.errors import NsmtError
from nsmt_assets.files import digest, write_json
from nsmt_assets.pipeline.assets.analysers import parsing
from nsmt_assets.pipeline.assets.corpus import warn_of_drift
from nsmt_assets.pipeline.assets.turns import TURNS, running_text, sources_of
from nsmt_assets.pipeline.assets.variants import variants_of
from nsmt_assets.pipeline.assets.writing import fetch_first
from nsmt_assets.pipeline.launch.launcher import launch
from nsmt_assets.pipeline.launch.tasks import Task, perform
from nsmt_assets.pipeline.store.graph import Asset, Recipe
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.pipeline.study.systems import System
from nsmt_assets.recovery import writing_in
from nsmt_assets.text.cells import tidy

PUBLIC_DATA_WARNING = (
    "An outside system may have seen a public test set in training, which flatters its scores."
)
_REPLIES = {
    "refused": "the model refused to translate. Their subjects count as missing.",
    "cut_off": "the answer was cut off, and is scored as far as it goes. Raise options.max_tokens.",
    "empty": "the model wrote nothing. Their subjects count as missing.",
    "reasoned": "the model reasoned first. Only its answer is scored.",
}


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


def _table_for(system: System, backend: Backend) -> str:
    return TURNS if system.annotate or backend.reads_turns else "sources"


def _annotated(job: Job, plan: StudyPlan, rows: pl.DataFrame) -> pl.DataFrame:
    """One test set's rows, with the dropped subjects written into each source."""
    name, parser = rows["test_set"][0], plan.parsers(job.language).source
    job.report(f"writing the dropped subjects into {rows.height:,} sentences of {name}")
    is_scattered = name in plan.scattered_test_sets(job.language)
    text = running_text(rows.with_columns(is_scattered=is_scattered))
    found = text.own(writing_in.dropped_subjects(text.lines, parser, text.documents, text.speakers))
    job.note(**{f"{name} subjects written": sum(map(len, found))})
    lines = (
        writing_in.written_in(line, own, job.language)
        for line, own in zip(rows["foreign"], found, strict=True)
    )
    return rows.with_columns(foreign=pl.Series(lines, dtype=pl.String))


def _translated(
    job: Job, plan: StudyPlan, backend: Backend, test_sets: dict[str, list[Source]]
) -> dict[str, tuple[list[str], list[str | None]]]:
    task = Task("translate_outside", (backend, test_sets))
    if backend.uses_device:
        return launch(job, plan, task)
    return perform(task, Device("cpu", 1), job.report)


def _count_replies(job: Job, rows: pl.DataFrame, test_set: str) -> None:
    for kind, words in _REPLIES.items():
        if lines := rows.filter(reply=kind)["line"].to_list():
            job.note(**{f"{test_set} {kind}": len(lines)})
            tell = job.report if kind == "reasoned" else job.warn
            tell(
                f"In {len(lines):,} of {rows.height:,} lines of {test_set}, such as line "
                f"{lines[0]:,}, {words}"
            )


def _warn_of_gaps(job: Job, system: System, rows: pl.DataFrame, test_set: str) -> None:
    """A prompt's place that stays empty would make two prompts look alike."""
    asked = f"{system.command} {system.prompt}"
    wanted = {
        "doc": (system.lines_before or "{docs}" in asked, "documents, so no earlier lines"),
        "speaker": ("{speaker}" in asked or "{speakers}" in asked, "speakers, so none"),
    }
    for column, (is_wanted, words) in wanted.items():
        if is_wanted and rows[column].is_null().all():
            job.warn(f"{test_set} names no {words} were given to the system.")


def outside_translations(plan: StudyPlan, name: str) -> Asset:
    system = plan.study.systems[name]

    def build(job: Job) -> None:
        backend, parts = _backend(plan, name, job.language), []
        if not job.inputs["test_sets"].path(table := _table_for(system, backend)).exists():
            raise NsmtError("An earlier release built `test_sets`. Materialise that first.")
        sources, stored = job.inputs["test_sets"].table(table), backend.stored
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
        drawn = plan.drawn_test_sets(job.language)
        given = test_sets
        if system.annotate:
            given = {key: _annotated(job, plan, rows) for key, rows in test_sets.items()}
            job.write("annotated", pl.concat(given.values()).select("test_set", "line", "foreign"))
        asked = {
            test_set: sources_of(rows, system.lines_before, test_set in drawn)
            for test_set, rows in given.items()
        }
        for test_set, (lines, kinds) in _translated(job, plan, backend, asked).items():
            rows = test_sets[test_set].select("test_set", "line", "foreign")
            parts.append(rows.with_columns(output=pl.Series(map(tidy, lines), dtype=pl.String)))
            if backend.reads_turns:
                _warn_of_gaps(job, system, test_sets[test_set], test_set)
            if kinds:
                parts[-1] = parts[-1].with_columns(reply=pl.Series(kinds, dtype=pl.String))
                _count_replies(job, parts[-1], test_set)
            if backend.uses_device:
                _warn_of_empty_outputs(job, parts[-1], f"{name}'s output for {test_set}")
            pairs = parts[-1].rename({"output": "english"})
            warn_of_drift(job, pairs, f"{name}'s output for {test_set}")
        write_json(job.folder / "origin.json", {"version": system.version, "prompt": system.prompt})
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
        annotating = (
            {"annotator": writing_in.VERSION, **parsing(plan, ref)} if system.annotate else {}
        )
        return Recipe(
            build,
            inputs,
            backend.settings | annotating,
            backend.files,
            {"test_sets": _table_for(system, backend)},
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
        is_outside=True,
        launches=any(plan.outside_backend(name, code).uses_device for code in languages),
        evaluates=True,
        sends_requests=bool(system.api),
    )
