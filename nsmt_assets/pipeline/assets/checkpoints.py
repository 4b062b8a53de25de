"""Training a checkpoint, and translating the test sets with it."""

import shutil
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from nsmt_assets.backends.native.codec import Codec
from nsmt_assets.backends.native.config import ModelConfig, TrainConfig
from nsmt_assets.backends.native.engine import TrainingJob
from nsmt_assets.backends.native.translator import CHECKPOINT_FORMAT
from nsmt_assets.backends.native.vocabulary import Vocabulary
from nsmt_assets.errors import NsmtError
from nsmt_assets.files import write_json
from nsmt_assets.pipeline.assets.corpus import labelled
from nsmt_assets.pipeline.launch.launcher import launch
from nsmt_assets.pipeline.launch.tasks import Task
from nsmt_assets.pipeline.store.graph import Asset, Recipe, Ref
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.results import figures
from nsmt_assets.subjects import pronouns

UP_TO_DATE = {"up_to_date": "The checkpoint was trained on today's training data and settings."}


def prefix(experiment: str, seed: int | None) -> str:
    """Seed 1 has no part of its own in a key, so adding seeds retrains nothing."""
    return experiment if seed in (1, None) else f"{experiment}/seed_{seed}"


def checkpoint_key(plan: StudyPlan, experiment: str, seed: int) -> str:
    trained_by = plan.study.experiments[experiment].checkpoint_of or experiment
    return f"{prefix(trained_by, seed)}/checkpoint"


def _start(job: Job, vocabulary: Vocabulary) -> Path | None:
    start = job.inputs.get("start")
    if start and Vocabulary.load(start.folder / "codec").symbols != vocabulary.symbols:
        raise NsmtError(
            "The model named by start_from has another vocabulary. Give both experiments the same "
            "training pairs and segmentation, and label with `pronouns`, which adds no symbol."
        )
    return start.folder if start else None


def checkpoint(plan: StudyPlan, name: str, seed: int) -> Asset:
    engine = plan.engine_of(name)

    def build(job: Job) -> None:
        architecture, data = str(job.ref.architecture), job.inputs["training_set"].folder / "input"
        model, training = plan.recipe(name, job.language, architecture)
        shutil.copytree(data / "codec", job.folder / "codec")
        vocabulary = Vocabulary.load(data / "codec")
        task = TrainingJob(
            ModelConfig(architecture, len(vocabulary.symbols), vocabulary.target_size, **model),
            TrainConfig(seed, **training),
            data,
            job.scratch,
            job.scratch / "output",
            _start(job, vocabulary),
        )
        task.output.mkdir(exist_ok=True)
        with ExitStack() as stack:
            # A Slurm job may outlive this run, and so cannot speak to it.
            if engine == "fairseq" and not plan.study.slurm:
                task = replace(task, environment=stack.enter_context(job.watcher.pipes()))
            trained, device = launch(job, plan, Task("train", (engine, task)))
        shutil.copytree(task.output, job.folder, dirs_exist_ok=True)
        write_json(job.folder / "checkpoint.json", {"format": CHECKPOINT_FORMAT, "engine": engine})
        curve = pl.DataFrame(trained.curve)
        summary = {
            "engine": engine,
            "parameters": trained.parameters,
            **{key: trained.curve[-1][key] for key in ("epoch", "updates", "seconds")},
            "best_valid_loss": curve["valid_loss"].min(),
            "stopped_by": trained.stopped_by,
            "device": device.name,
            "threads": device.threads,
            "training_data": job.manifest.fingerprint["inputs"]["training_set"],
        }
        labels = {"experiment": name, "architecture": architecture, "seed": seed}
        job.note(**summary)
        job.write("learning_curves", labelled(job, curve, **labels))
        job.write("checkpoints", labelled(job, pl.DataFrame([summary]), **labels))
        figures.save(
            figures.learning_curve(curve, plan.is_synthetic(job.language)),
            job.figure_path("learning_curve"),
        )

    def recipe(ref: Ref) -> Recipe:
        model, training = plan.recipe(name, str(ref.language), str(ref.architecture))
        inputs = {"training_set": Ref(f"{name}/training_set", ref.language)}
        if start := plan.study.experiments[name].start_from:
            inputs["start"] = ref._replace(asset=checkpoint_key(plan, start, seed))
        return Recipe(
            build,
            inputs,
            {"engine": engine, "seed": seed, **model, **training},
            reads_only={"training_set": "input/", "start": "model.safetensors"},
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

    def build(job: Job) -> None:
        model, sources = job.inputs["checkpoint"], job.inputs["sources"].table("sources")
        reranks = plan.study.experiments[name].tunes_reranking
        tuning = job.inputs["sources"].table("sources_for_tuning") if reranks else None
        task = Task("translate", (model.folder, sources, tuning, decoding))
        outputs, preferences, seconds, weight = launch(job, plan, task)
        job.note(sentences=sources.height, decoding_seconds=seconds, rerank_weight=weight)
        if Codec(model.folder / "codec").whole_words:
            outputs = [
                pronouns.fill(output, "he/she", plan.parsers(job.language).english)
                for output in outputs
            ]
        seen = np.load(model.folder / "codec" / "seen.npy")
        in_training = np.isin(
            [sources["foreign_key"].to_numpy(), sources["english_key"].to_numpy()], seen
        ).any(axis=0)
        table = sources.select(
            "test_set",
            "line",
            "foreign",
            output=pl.Series(outputs, dtype=pl.String),
            she_log_odds=pl.Series(preferences, dtype=pl.Float64),
            in_training=pl.Series(np.asarray(in_training)),
        )
        for test_set, count in (
            table.filter("in_training")["test_set"].value_counts(sort=True).rows()
        ):
            job.warn(
                f"{count:,} sentences of {test_set} are in this checkpoint's training data, "
                "which flatters its scores."
            )
        job.write("translations", table)
        origin = {
            "checkpoint": model.manifest.files["model.safetensors"],
            "training_data": model.manifest.facts["training_data"],
        }
        write_json(job.folder / "origin.json", origin)

    def recipe(ref: Ref) -> Recipe:
        inputs = {
            "checkpoint": ref._replace(asset=checkpoint_key(plan, name, seed)),
            "sources": Ref(f"{name}/test_inputs", ref.language),
        }
        return Recipe(build, inputs, decoding, reads_only={"sources": "sources"})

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
