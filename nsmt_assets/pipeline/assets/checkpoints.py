"""Training a checkpoint, and translating the test sets with it."""

import shutil
import time
from contextlib import ExitStack
from dataclasses import asdict, replace

import numpy as np
import polars as pl

from nsmt_assets.backends.trainable import CHECKPOINT_FORMAT, Trainable, Training
from nsmt_assets.corpus import detokeniser
from nsmt_assets.files import write_json
from nsmt_assets.metrics.sentences import SCORER_VERSION
from nsmt_assets.pipeline.assets.analysers import parsing
from nsmt_assets.pipeline.assets.variants import variants_of
from nsmt_assets.pipeline.assets.writing import fetch_first, run_of, write_rows
from nsmt_assets.pipeline.launch.launcher import launch
from nsmt_assets.pipeline.launch.tasks import Task, sources_in
from nsmt_assets.pipeline.store.graph import Asset, Recipe
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.recovery import choosing
from nsmt_assets.results import figures
from nsmt_assets.results.tables.models import Checkpoint, LearningCurve
from nsmt_assets.subjects import pronouns
from nsmt_assets.text.rows import frame_of

UP_TO_DATE = {"up_to_date": "The checkpoint was trained on today's training data and settings."}


def prefix(experiment: str, seed: int | None) -> str:
    """Seed 1 has no part of its own in a key, so adding seeds retrains nothing."""
    return experiment if seed in (1, None) else f"{experiment}/seed_{seed}"


def checkpoint_key(plan: StudyPlan, experiment: str, seed: int) -> str:
    trained_by = plan.study.experiments[experiment].checkpoint_of or experiment
    return f"{prefix(trained_by, seed)}/checkpoint"


def backend_of(plan: StudyPlan, name: str, ref: Ref) -> Trainable:
    language = str(ref.language)
    backend = plan.backend(name, language, str(ref.architecture))
    return backend.for_variants(variants_of(plan, language))


def checkpoint(plan: StudyPlan, name: str, seed: int) -> Asset:
    def build(job: Job) -> None:
        backend, start = backend_of(plan, name, job.ref), job.inputs.get("start")
        fetch_first(job, backend)
        task = Training(
            job.inputs["training_set"].folder / backend.data_folder,
            job.scratch,
            job.scratch / "output",
            seed,
            start.folder if start else None,
        )
        task.output.mkdir(exist_ok=True)
        with ExitStack() as stack:
            # A Slurm job may outlive this run, and so cannot speak to it.
            if backend.logs_through_pipes and not plan.study.slurm:
                task = replace(task, environment=stack.enter_context(job.watcher.pipes()))
            trained, device = launch(job, plan, Task("train", (backend, task)), backend.uses_device)
        shutil.copytree(task.output, job.folder, dirs_exist_ok=True)
        if start:
            # It has also seen whatever the model that it started from was trained on.
            seen = (np.load(folder / backend.seen_file) for folder in (job.folder, start.folder))
            np.save(job.folder / backend.seen_file, np.union1d(*seen))
        reverse = plan.study.experiments[name].from_english
        side, language = ("foreign", job.language) if reverse else ("english", "en")
        targets = pl.read_parquet(
            job.inputs["training_set"].path("pairs"), columns=[side], glob=False
        )
        detokeniser.learn(targets[side], language, job.folder)
        stamp = {"format": CHECKPOINT_FORMAT, "engine": backend.engine, "decoder": backend.decoder}
        write_json(job.folder / "checkpoint.json", stamp)
        run = run_of(job, name, seed)
        curve = frame_of(LearningCurve, (LearningCurve(**run, **point) for point in trained.curve))
        last, losses = trained.curve[-1], curve["valid_loss"].drop_nulls().to_list()
        row = Checkpoint(
            **run,
            engine=backend.engine,
            parameters=trained.parameters,
            epoch=last["epoch"],
            updates=last["updates"],
            seconds=last["seconds"],
            best_valid_loss=min(losses, default=None),
            stopped_by=trained.stopped_by,
            device=device.name,
            threads=device.threads,
            training_data=job.manifest.fingerprint["inputs"]["training_set"],
        )
        job.note(**{key: value for key, value in asdict(row).items() if key not in run})
        job.write("learning_curves", curve)
        write_rows(job, Checkpoint, [row])
        if losses:
            drawn = figures.learning_curve(curve, plan.is_synthetic(job.language))
            figures.save(drawn, job.figure_path("learning_curve"))

    def recipe(ref: Ref) -> Recipe:
        backend = backend_of(plan, name, ref)
        inputs = {"training_set": Ref(f"{name}/training_set", ref.language)}
        if start := plan.study.experiments[name].start_from:
            inputs["start"] = ref._replace(asset=checkpoint_key(plan, start, seed))
        return Recipe(
            build,
            inputs,
            {"seed": seed, **backend.settings},
            backend.files,
            {"training_set": f"{backend.data_folder}/", "start": backend.weights_file},
            kept=backend.unknown,
        )

    return Asset(
        f"{prefix(name, seed)}/checkpoint",
        "The weights with the best validation loss, and all that translating raw text needs.",
        name,
        "pytorch",
        recipe,
        plan.languages_of(name),
        plan.architectures_of(name),
        checks=UP_TO_DATE,
        experiment=name,
        trains=True,
        launches=True,
    )


def translations(plan: StudyPlan, name: str, seed: int) -> Asset:
    decoding = plan.decoding_of(name).model_dump(exclude_none=True)
    experiment = plan.study.experiments[name]

    def build(job: Job) -> None:
        model, sources = job.inputs["checkpoint"], job.inputs["sources"].table("sources")
        reranks = experiment.tunes_reranking
        tuning = job.inputs["sources"].table("sources_for_tuning") if reranks else None
        backend, search = backend_of(plan, name, job.ref), plan.search_of(name)
        given = (backend, model.folder, sources, tuning, search, bool(experiment.reread))
        options, preferences, seconds, weight, form = launch(
            job, plan, Task("translate", given), backend.uses_device
        )
        outputs = [next(iter(own)) for own in options]
        if experiment.reread:
            started, read = time.monotonic(), sources_in(sources)
            texts, documents = [s.text for s in read], [s.doc for s in read]
            parsers = plan.parsers(job.language)
            outputs = choosing.reread(texts, documents, options, parsers, job.report)
            seconds += time.monotonic() - started
        job.note(sentences=sources.height, decoding_seconds=seconds, rerank_weight=weight)
        if form.placeholders:
            outputs = [
                pronouns.fill(output, "he/she", plan.parsers(job.language).english)
                for output in outputs
            ]
        table = sources.select(
            "test_set",
            "line",
            "foreign",
            output=pl.Series(outputs, dtype=pl.String),
            she_log_odds=pl.Series(preferences, dtype=pl.Float64),
        )
        job.write("translations", table)
        origin = {
            "checkpoint": model.manifest.files[backend.weights_file],
            "training_data": model.manifest.facts["training_data"],
        }
        write_json(job.folder / "origin.json", origin)

    def recipe(ref: Ref) -> Recipe:
        inputs = {
            "checkpoint": ref._replace(asset=checkpoint_key(plan, name, seed)),
            "sources": Ref(f"{name}/test_inputs", ref.language),
        }
        settings = decoding | backend_of(plan, name, ref).decoding_settings
        if experiment.reread:
            settings |= {"beam": plan.search_of(name).beam, "reread": choosing.VERSION}
            settings |= {"scorer": SCORER_VERSION, **parsing(plan, ref)}
        return Recipe(build, inputs, settings, reads_only={"sources": "sources"})

    return Asset(
        f"{prefix(name, seed)}/translations",
        "One row per test sentence: the checkpoint's translation.",
        name,
        "pytorch",
        recipe,
        plan.languages_of(name),
        plan.architectures_of(name),
        experiment=name,
        launches=True,
        evaluates=True,
    )
