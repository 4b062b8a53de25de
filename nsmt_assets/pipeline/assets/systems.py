"""Outside systems' translations, as assets beside the trained models'."""

import shlex
from pathlib import Path

import polars as pl

from nsmt_assets.backends.outside import systems
from nsmt_assets.errors import NsmtError
from nsmt_assets.files import digest
from nsmt_assets.pipeline.assets.corpus import warn_of_drift
from nsmt_assets.pipeline.launch.devices import queued_device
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


def _scripts(command: str | None, folder: Path) -> dict[str, Path]:
    """The files beside the study that a command names. Editing one runs the command again."""
    try:
        words = shlex.split(command or "")
    except ValueError:
        return {}
    return {
        word: folder / word
        for word in words
        if len(word) < 200 and not Path(word).is_absolute() and (folder / word).is_file()
    }


def outside_translations(plan: StudyPlan, name: str) -> Asset:
    system, compute = plan.study.systems[name], plan.study.compute

    def translate(job: Job, test_set: str, sources: list[str]) -> list[str]:
        if system.outputs:
            path = system.outputs[job.language][test_set]
            _refuse_outdated_file(job, test_set, path, digest(sources))
            return systems.from_file(path, system.encoding, test_set, sources)
        job.report(f"translating {len(sources):,} sentences of {test_set}")
        if system.command:
            return systems.from_command(system.command, plan.path.parent, job.language, sources)
        with queued_device(compute, 1, job.report, job.watcher.poll) as (device, _):
            model = plan.beside(str(system.huggingface))
            outputs, revision = systems.from_huggingface(
                model, system.prompt, job.language, sources, device, job.report
            )
        job.note(revision=revision)
        return outputs

    def build(job: Job) -> None:
        parts, digests = [], {}
        for (test_set,), rows in (
            job.inputs["test_sets"].table("sources").group_by("test_set", maintain_order=True)
        ):
            if not system.outputs or test_set in system.outputs[job.language]:
                sources = rows["foreign"].to_list()
                digests[test_set] = digest(sources)
                parts.append(
                    rows.with_columns(
                        output=pl.Series(
                            map(tidy, translate(job, str(test_set), sources)), dtype=pl.String
                        )
                    )
                )
                warn_of_drift(
                    job, parts[-1].rename({"output": "english"}), f"{name}'s output for {test_set}"
                )
        if not parts:
            raise NsmtError(f"{name} has no output for any test set that holds sentences.")
        job.note(sources=digests)
        if not plan.is_synthetic(job.language):
            job.warn(PUBLIC_DATA_WARNING)
        job.write(
            "translations",
            pl.concat(parts).with_columns(
                she_log_odds=pl.lit(None, pl.Float64), in_training=pl.lit(None, pl.Boolean)
            ),
        )

    def recipe(ref: Ref) -> Recipe:
        files = (
            system.outputs[str(ref.language)]
            if system.outputs
            else _scripts(system.command, plan.path.parent)
        )
        # A new version of a command's system is a new system; a note on a file is only a note.
        settings = system.model_dump(
            include={"encoding"}
            if system.outputs
            else {"command", "huggingface", "prompt", "version"}
        )
        return Recipe(
            build,
            {"test_sets": ref._replace(asset="test_sets")},
            settings,
            files,
            {"test_sets": "sources"},
        )

    description = "One row per test sentence: the outside system's translation."
    return Asset(
        f"{name}/translations",
        description,
        name,
        "python",
        recipe,
        plan.languages_of(name),
        experiment=name,
        evaluates=True,
    )
