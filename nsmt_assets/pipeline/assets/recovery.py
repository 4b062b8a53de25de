"""Word alignment, the labels projected through it, and the models that recover them."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import polars as pl

from nsmt_assets.corpus import split
from nsmt_assets.errors import NsmtError
from nsmt_assets.files import read_json, write_json
from nsmt_assets.pipeline.assets.analysers import KEPT, labelling
from nsmt_assets.pipeline.assets.train_split import training_pairs
from nsmt_assets.pipeline.assets.writing import write_rows
from nsmt_assets.pipeline.store.graph import Asset, Recipe
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.recovery import alignment, annotator, empties, evaluation, pronoun_choice
from nsmt_assets.recovery.empties import Empty
from nsmt_assets.recovery.methods import Example, load_method, needs_models
from nsmt_assets.recovery.projector import MAY_HAVE_LABELS, TOKENS, Projector, learned_from
from nsmt_assets.recovery.treebanks import files_of, read_treebank
from nsmt_assets.results.tables.methods import RecoveryScore
from nsmt_assets.starter import generate
from nsmt_assets.subjects.detection.sources import parse_source
from nsmt_assets.subjects.languages.registry import rules_for

_HELD_OUT_ONE_IN = 5
_FEWEST_LABELS = 10
_PAIRS_BETWEEN_SAVES = 5000


def _with_valid(job: Job) -> pl.DataFrame:
    return pl.concat(
        (job.inputs[name].table("pairs") for name in ("train", "valid")), how="diagonal"
    )


def projection_inputs(ref: Ref) -> dict[str, Ref]:
    names = {"train": "train_split", "alignment": "word_alignment"}
    return {name: Ref(asset, ref.language) for name, asset in names.items()}


def projector(plan: StudyPlan, job: Job) -> Projector:
    training, aligner = job.inputs["train"].table("pairs"), job.inputs["alignment"].folder / "model"
    return Projector(training, aligner, plan.parsers(job.language))


def _linked(job: Job, pairs: pl.DataFrame) -> pl.DataFrame:
    return pairs.join(job.inputs["alignment"].table("links"), on="line", maintain_order="left")


def _word_alignment(languages: tuple[str, ...]) -> Asset:
    def build(job: Job) -> None:
        folder = job.folder / "model"
        folder.mkdir()
        training = learned_from(training_pairs(job))
        alignment.train(training.select(TOKENS).iter_rows(), folder, job.report)
        parts = [
            rows.select(
                "line",
                links=pl.Series(
                    alignment.align(rows.select(TOKENS).rows(), folder), dtype=pl.String
                ),
            )
            for rows in _with_valid(job).iter_slices(200_000)
        ]
        job.write("links", pl.concat(parts))

    def recipe(ref: Ref) -> Recipe:
        inputs = {
            "train": Ref("train_split", ref.language),
            "valid": Ref("valid_split", ref.language),
        }
        return Recipe(build, inputs, reads_only={"train": "pairs"})

    description = "One row per training or validation pair: which of its tokens translate which."
    return Asset(
        "word_alignment", description, "recovery", "python", recipe, languages, prepares=True
    )


def _projected_labels(plan: StudyPlan, languages: tuple[str, ...]) -> Asset:
    def build(job: Job) -> None:
        pairs = _linked(
            job, _with_valid(job).filter(pl.col("english").str.contains(MAY_HAVE_LABELS))
        )
        projecting, found = projector(plan, job), list[str]()
        for part in pairs.iter_slices(_PAIRS_BETWEEN_SAVES):
            # On a large corpus this takes hours, so an interrupted run goes on from its last part.
            path = job.scratch / f"labels_from_{len(found)}.json"
            if not path.exists():
                job.report(f"labelling pair {len(found) + 1:,} of {pairs.height:,}")
                examples = projecting.examples(part, lambda _: job.watcher.poll())
                write_json(path, [empties.to_json(own) for _, own in examples])
            found += read_json(path)
        table = pairs.select(
            "line", "foreign", "english", empties=pl.Series(found, dtype=pl.String)
        )
        job.write("labels", table.filter(pl.col("empties") != "[]"))

    def recipe(ref: Ref) -> Recipe:
        inputs = projection_inputs(ref) | {"valid": Ref("valid_split", ref.language)}
        return Recipe(build, inputs, labelling(plan, ref), reads_only={"train": "pairs"}, kept=KEPT)

    description = "One row per pair whose English shows an empty category in the source."
    return Asset(
        "projected_labels",
        description,
        "recovery",
        "spacy",
        recipe,
        languages,
        prepares=True,
        on_demand=True,
    )


def _examples(plan: StudyPlan, job: Job) -> tuple[list[Example], list[Example], str]:
    """What the methods learn from, the same sentences with the labels they are scored on, and
    where those come from."""
    settings, corpus = plan.recovery, plan.study.corpora[job.language]
    if path := settings.treebanks.get(job.language):
        gold = dict(read_treebank(path, job.language))
        rows = {"foreign": list(gold), "empties": list(map(empties.to_json, gold.values()))}
        job.write("gold", pl.DataFrame(rows), shown=False)
        texts = random.Random(1).sample(list(gold), min(settings.sample, len(gold)))
        parsed = parse_source(texts, plan.parsers(job.language).source)
        examples = [(sentence, gold[sentence.text]) for sentence in parsed]
        return examples, examples, "human"
    # Distinct sentences, so that none is both learned from and scored on.
    pairs = split.distinct_candidates(
        job.inputs["train"].table("pairs"), "recovery", [], 10 * settings.sample
    )
    pairs = _linked(job, pairs.head(settings.sample))
    examples = list(projector(plan, job).examples(pairs, job.report))
    if not corpus.starter:
        return examples, examples, "projected"
    by_line = generate.dropped_pronouns(job.language, corpus.starter)
    known = [
        [Empty(at, empties.DROPPED, "subject", label) for at, label in by_line[line - 1]]
        for line in pairs["line"]
    ]
    return examples, [(s, own) for (s, _), own in zip(examples, known, strict=True)], "synthetic"


def _train(plan: StudyPlan, job: Job, examples: Sequence[Example], folder: Path) -> None:
    for name in plan.recovery.methods:
        job.report(f"training {name} on {len(examples):,} sentences")
        load_method(name, folder, job.language).train(examples)
    pronoun_choice.train(examples, rules_for(job.language), folder)


def _cross_validated(
    plan: StudyPlan, job: Job, examples: list[Example]
) -> tuple[list[int], dict[str, list[list[Empty]]]]:
    """The rows held out, and what each method finds in them. Leaves the models in `models`."""
    folds, final = plan.recovery.folds, job.folder / "models"
    parts = folds if folds > 1 else _HELD_OUT_ONE_IN
    rows: list[int] = []
    found: dict[str, list[list[Empty]]] = {name: [] for name in plan.recovery.methods}
    for fold in range(folds):
        folder = job.scratch / str(fold) if folds > 1 else final
        _train(plan, job, [e for row, e in enumerate(examples) if row % parts != fold], folder)
        rows += range(fold, len(examples), parts)
        sentences = [sentence for sentence, _ in examples[fold::parts]]
        for name, own in found.items():
            recovered = zip(
                sentences, load_method(name, folder, job.language).recover(sentences), strict=True
            )
            own += pronoun_choice.named(list(recovered), rules_for(job.language), folder)
    if folds > 1:
        _train(plan, job, examples, final)
    return rows, found


def _recovery_models(plan: StudyPlan, languages: tuple[str, ...]) -> Asset:
    def build(job: Job) -> None:
        examples, gold, origin = _examples(plan, job)
        if (count := sum(len(own) for _, own in examples)) < _FEWEST_LABELS:
            raise NsmtError(
                f"The {len(examples):,} sentences hold only {count} empty categories, too few to "
                "learn from. Raise recovery.sample, or give a larger corpus or a treebank."
            )
        rows, found = _cross_validated(plan, job, examples)
        if origin == "synthetic":
            found["projection"] = [examples[row][1] for row in rows]
        scores = (
            RecoveryScore(
                language=job.language,
                method=name,
                gold=origin,
                folds=plan.recovery.folds,
                **cast(Any, score),
            )
            for name, own in found.items()
            for score in evaluation.scores([gold[row] for row in rows], own)
        )
        table = write_rows(job, RecoveryScore, scores)
        ranked = table.filter(pl.col("method") != "projection").sort("f1", maintain_order=True)
        best = dict(ranked.select("category", "method").rows())
        categories = sorted({empty.category for _, own in examples for empty in own})
        best = {category: best.get(category, plan.recovery.methods[-1]) for category in categories}
        annotator.save_index(job.folder / "models", plan.recovery.methods, best)
        job.note(best=best)

    def recipe(ref: Ref) -> Recipe:
        settings = plan.recovery.model_dump(include={"sample", "folds", "methods"}) | labelling(
            plan, ref
        )
        if path := plan.recovery.treebanks.get(str(ref.language)):
            return Recipe(build, settings=settings, files=files_of(path), kept=KEPT)
        return Recipe(
            build, projection_inputs(ref), settings, reads_only={"train": "pairs"}, kept=KEPT
        )

    description = (
        "One row per method and category: precision, recall and F1; beside it, the models."
    )
    return Asset(
        "recovery_models", description, "recovery", "spacy", recipe, languages, prepares=True
    )


def recovery_assets(plan: StudyPlan) -> Iterator[Asset]:
    """Each for just the languages that need it."""
    recovered = set(plan.recovery.languages or plan.corpus_languages if plan.study.recovery else ())
    projected, oracles = set[str](), set[str]()
    for name, experiment in plan.study.experiments.items():
        if not experiment.labels:
            continue
        for code in plan.languages_of(name):
            recovered |= {code} if needs_models(experiment.recover) else set()
            projected |= {code} if plan.trains_on_projected(name, code) else set()
            oracles |= {code} if experiment.oracle else set()

    def ordered(codes: set[str]) -> tuple[str, ...]:
        return tuple(code for code in plan.corpus_languages if code in codes)

    if aligned := projected | oracles | (recovered - plan.recovery.treebanks.keys()):
        yield _word_alignment(ordered(aligned))
    if projected:
        yield _projected_labels(plan, ordered(projected))
    if recovered:
        yield _recovery_models(plan, ordered(recovered))
