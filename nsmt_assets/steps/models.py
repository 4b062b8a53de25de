"""Training a checkpoint, and translating the test sets with it."""

import shutil

import numpy as np
import polars as pl

from nsmt_assets.files import write_json
from nsmt_assets.nmt.config import ModelConfig, TrainConfig
from nsmt_assets.nmt.engine import TrainingJob, load_engine
from nsmt_assets.nmt.vocabulary import Vocabulary
from nsmt_assets.results import figures
from nsmt_assets.steps.corpus import labelled
from nsmt_assets.store.graph import Asset, Recipe, Ref
from nsmt_assets.store.job import Job
from nsmt_assets.store.locks import queued_device
from nsmt_assets.study.plan import StudyPlan
from nsmt_assets.subjects import pronouns
from nsmt_assets.translator import CHECKPOINT_FORMAT, Translator

UP_TO_DATE = {"up_to_date": "The checkpoint was trained on today's training data and settings."}


def prefix(experiment: str, seed: int | None) -> str:
    """Seed 1 has no part of its own in a key, so adding seeds retrains nothing."""
    return experiment if seed in (1, None) else f"{experiment}/seed_{seed}"


def checkpoint(plan: StudyPlan, name: str, seed: int) -> Asset:
    engine, compute = plan.engine_of(name), plan.study.compute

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
            job.folder,
        )
        with queued_device(compute.device, compute.threads, job.report) as device:
            job.report(f"training on {device.name} with {device.threads} thread(s)")
            trained = load_engine(engine).train(task, device, job.report)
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
        return Recipe(
            build,
            inputs,
            {"engine": engine, "seed": seed, **model, **training},
            reads_only={"training_set": "input/"},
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
    )


def _preferences(translator: Translator, sources: pl.DataFrame) -> pl.Series:
    """Where a sentence has both variants: the log-odds that the model gives she against he."""
    paired = sources.with_row_index().drop_nulls("with_she")
    she, he = (
        np.array(
            translator.log_probabilities(paired["foreign"].to_list(), paired[column].to_list())
        )
        for column in ("with_she", "with_he")
    )
    empty = pl.Series("she_log_odds", [None] * sources.height, pl.Float64)
    return empty.scatter(paired["index"], (she - he).round(4)) if paired.height else empty


def translations(plan: StudyPlan, name: str, seed: int) -> Asset:
    decoding, compute = plan.decoding_of(name).model_dump(), plan.study.compute

    def build(job: Job) -> None:
        model, sources = job.inputs["checkpoint"], job.inputs["sources"].table("sources")
        outputs = []
        with queued_device(compute.device, compute.threads, job.report) as device:
            translator = Translator(model.folder, device)
            for (test_set,), rows in sources.group_by("test_set", maintain_order=True):
                job.report(f"translating {rows.height:,} sentences of {test_set}")
                outputs += translator.translate(rows["foreign"].to_list(), **decoding)
            preferences = _preferences(translator, sources)
        if translator.codec.whole_words:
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
            she_log_odds=preferences,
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
            "checkpoint": ref._replace(asset=f"{prefix(name, seed)}/checkpoint"),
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
        evaluates=True,
    )
