"""What an experiment trains on: the segmentation model, and the pairs after any remedy."""

import polars as pl

from nsmt_assets.backends.registry import DEFAULT_ARCHITECTURES
from nsmt_assets.corpus import balance, clean, split, surveys
from nsmt_assets.corpus.segmentation.base import SegmentationTask, learn_segmenter
from nsmt_assets.pipeline.assets import annotation
from nsmt_assets.pipeline.assets.analysers import KEPT, detector_of, labelling
from nsmt_assets.pipeline.assets.model_input import preparers, write_input
from nsmt_assets.pipeline.assets.train_split import (
    NO_LEAK,
    check_no_leak,
    kept_out,
    kept_out_inputs,
    training_pairs,
)
from nsmt_assets.pipeline.assets.writing import write_frame, write_rows
from nsmt_assets.pipeline.store.graph import Asset, Recipe
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.results.tables.corpora import GenderBalance
from nsmt_assets.results.tables.models import TrainingSet

_SHARE_REACHED = {
    "she_share_reached": "The training set has the share of 'she' that was asked for."
}
_SHARE_TOLERANCE = 0.01


def segmentation_key(plan: StudyPlan, experiment: str) -> str:
    """Experiments share the segmentation model unless they set their own."""
    shares = all(
        plan.segmentation(experiment, code) in (None, plan.segmentation(None, code))
        for code in plan.languages_of(experiment)
    )
    return "segmentation_model" if shares else f"{experiment}/segmentation_model"


def segmentation_model(plan: StudyPlan, experiment: str | None = None) -> Asset:
    def wanted(ref: Ref) -> tuple[str, int]:
        found = plan.segmentation(experiment, str(ref.language))
        assert found
        return found

    def build(job: Job) -> None:
        method, size = wanted(job.ref)
        task = SegmentationTask(clean.word_counts(training_pairs(job)), size, 1, job.report)
        folder = job.folder / "model"
        folder.mkdir()
        facts = learn_segmenter(method, task, folder)
        if "morphs" in facts and abs(facts["morphs"] / size - 1) > 0.1:
            job.warn(f"Morfessor reached {facts['morphs']:,} morphs, not the {size:,} wanted.")
        job.note(method=method, **facts)
        job.write("segmentation", pl.DataFrame([{"method": method, **facts}]))

    def recipe(ref: Ref) -> Recipe:
        method, size = wanted(ref)
        settings = {
            "segmentation": method,
            "vocabulary_size": None if method == "characters" else size,
        }
        return Recipe(
            build,
            {"train": Ref("train_split", ref.language)},
            settings,
            reads_only={"train": "pairs"},
        )

    return Asset(
        f"{experiment}/segmentation_model" if experiment else "segmentation_model",
        "The BPE merges, Morfessor lexicon or characters, learned on the training split only.",
        experiment or "splits",
        "python",
        recipe,
        plan.languages_of(experiment) if experiment else plan.corpus_languages,
        experiment=experiment,
        prepares=True,
        on_demand=True,
    )


def gendered_pairs(plan: StudyPlan) -> Asset:
    def build(job: Job) -> None:
        labels = surveys.gender_labels(training_pairs(job), plan.parsers(job.language), job.report)
        job.write("labels", labels)
        write_frame(job, GenderBalance, balance.shares(labels), experiment=None)

    wanted = {
        code
        for name, e in plan.study.experiments.items()
        if e.remedies
        for code in plan.languages_of(name)
    }
    return Asset(
        "gendered_pairs",
        "One row per training pair with he or she: whether its source is overt, cued or ambiguous.",
        "splits",
        "spacy",
        lambda ref: Recipe(
            build,
            {"train": Ref("train_split", ref.language)},
            labelling(plan, ref),
            reads_only={"train": "pairs"},
            kept=KEPT,
        ),
        tuple(code for code in plan.corpus_languages if code in wanted),
        prepares=True,
        on_demand=True,
    )


def _rewritten(job: Job, pairs: pl.DataFrame, labels: pl.DataFrame, column: str) -> pl.DataFrame:
    """The ambiguous pairs, with their English replaced by one of its rewritings."""
    changed = pairs.drop("english").join(
        labels.select("line", english=column).drop_nulls(), on="line", maintain_order="left"
    )
    return clean.with_tokens(changed, job.language).select(pairs.columns)


def _with_placeholders(job: Job, pairs: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    blanked = _rewritten(job, pairs, labels, "blanked")
    return pl.concat([pairs.join(blanked, on="line", how="anti"), blanked]).sort("line")


def _apply_remedy(
    plan: StudyPlan, name: str, job: Job, pairs: pl.DataFrame, held: list[pl.DataFrame]
) -> pl.DataFrame:
    experiment, seed = plan.study.experiments[name], plan.study.splits.seed
    labels = job.inputs["labels"].table("labels")
    if experiment.she_share:
        pairs = balance.under_sample(
            pairs, labels, experiment.she_share, experiment.balance_on, seed
        )
    elif experiment.control_for:
        balanced = plan.study.experiments[experiment.control_for]
        _, count = balance.surplus(labels, balanced.she_share or 0, balanced.balance_on)
        pairs = balance.remove_at_random(pairs, pairs["line"], count, seed)
    elif experiment.counterfactual:
        # A swap can produce the English of a held-out pair.
        pairs = pl.concat([pairs, split.without(_rewritten(job, pairs, labels, "swapped"), held)])
    else:
        pairs = _with_placeholders(job, pairs, labels)
    # Counted in the final text, not worked out from the plan, so that the check can fail.
    found = surveys.with_genders(pairs).select("line", found="genders")
    final = found.filter(pl.col("found").list.len() == 1).join(
        labels.select("line", "context"), on="line"
    )
    table = balance.shares(final.with_columns(gender=pl.col("found").list.first()))
    write_frame(job, GenderBalance, table, experiment=name)
    if experiment.she_share:
        reached = table.filter(context=experiment.balance_on)["she_share"].item()
        finding = (
            f"'she' is {reached:.1%} of the {experiment.balance_on} gendered sentences; "
            f"{experiment.she_share:.1%} was asked."
        )
        job.check(
            "she_share_reached", abs(reached - experiment.she_share) <= _SHARE_TOLERANCE, finding
        )
    return pairs


def _labelled_by(job: Job) -> str | None:
    """The detectors whose labels it holds, its own and those that it took from its inputs."""
    taken = [job.inputs[key] for key in ("labels", "projected", "recovery") if key in job.inputs]
    found = (detector_of(m) for m in [*(built.manifest for built in taken), job.manifest])
    return " ".join(dict.fromkeys(filter(None, found))) or None


def training_set(plan: StudyPlan, name: str) -> Asset:
    experiment = plan.study.experiments[name]

    def build(job: Job) -> None:
        pairs, held = training_pairs(job), kept_out(plan, job)
        valid = job.inputs["valid_split"].table("pairs")
        if experiment.remedies:
            pairs = _apply_remedy(plan, name, job, pairs, held)
        if experiment.placeholder:
            # Else early stopping would punish the model for not guessing.
            labels = surveys.gender_labels(valid, plan.parsers(job.language), job.report)
            valid = _with_placeholders(job, valid, labels)
        check_no_leak(job, pairs, held)
        sizes = write_input(plan, name, job, pairs, valid)
        job.write("pairs", pairs.select("line", "foreign", "english"))
        row = TrainingSet(
            language=job.language,
            experiment=name,
            pairs=pairs.height,
            source_symbols=sizes.source_symbols,
            target_symbols=sizes.target_symbols,
            vocabulary=sizes.vocabulary,
            detector=_labelled_by(job),
        )
        write_rows(job, TrainingSet, [row])

    def recipe(ref: Ref) -> Recipe:
        inputs = {"train": Ref("train_split", ref.language), **kept_out_inputs(plan, ref)}
        tests = [key for key in kept_out_inputs(plan, ref) if key != "valid_split"]
        if plan.segmentation(name, str(ref.language)):
            inputs["segmentation"] = Ref(segmentation_key(plan, name), ref.language)
        settings: dict[str, object] = {}
        if experiment.remedies:
            inputs["labels"] = Ref("gendered_pairs", ref.language)
            balanced = plan.study.experiments[experiment.control_for or name]
            settings = {
                "remedy": experiment.remedies[0],
                "she_share": balanced.she_share,
                "balance_on": balanced.balance_on,
                "seed": plan.study.splits.seed,
            }
        more, labels = annotation.training_needs(plan, name, ref) if experiment.labels else ({}, {})
        if experiment.placeholder:
            settings["detector"] = plan.parsers(str(ref.language)).analyser
        usual = plan.backend(None, str(ref.language), DEFAULT_ARCHITECTURES[0]).data_folder
        backends = preparers(plan, name, str(ref.language))
        if list(backends) != [usual]:
            settings["inputs"] = list(backends)
        segmented = tuple(f"{folder}/" for folder, own in backends.items() if own.segmentation)
        return Recipe(
            build,
            inputs | more,
            settings | labels | experiment.form.reading,
            # The test sets are only checked against, except where a swap could produce one.
            kept=KEPT if experiment.counterfactual else [*KEPT, *tests],
            # Another architecture's folder is nothing to the checkpoints that exist.
            excused=[*tests, "inputs"],
            only_affects={"segmentation": segmented},
        )

    return Asset(
        f"{name}/training_set",
        "One row per pair that the experiment trains on; beside it, the same pairs as numbers.",
        name,
        "polars",
        recipe,
        plan.languages_of(name),
        checks=NO_LEAK | (_SHARE_REACHED if experiment.she_share else {}),
        experiment=name,
        prepares=True,
        on_demand=True,
    )
