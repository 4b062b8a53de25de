"""An experiment's labels: on its training pairs, and on the sentences that it translates."""

from pathlib import Path

import polars as pl

from nsmt_assets.corpus import clean
from nsmt_assets.pipeline.assets.analysers import labelling, parsing
from nsmt_assets.pipeline.assets.recovery import projection_inputs, projector
from nsmt_assets.pipeline.store.graph import Ref
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.recovery import empties
from nsmt_assets.recovery.annotator import Annotator


def annotator_of(plan: StudyPlan, name: str, language: str, built: Path) -> Annotator:
    chosen = plan.study.experiments[name].recover
    return Annotator(built / "models", plan.parsers(language).source, chosen)


def _recovering(
    plan: StudyPlan, name: str, ref: Ref, analyser: dict[str, object]
) -> tuple[dict[str, Ref], dict[str, object]]:
    settings = {"recover": plan.study.experiments[name].recover, **analyser}
    return {"recovery": Ref("recovery_models", ref.language)}, settings


def training_needs(
    plan: StudyPlan, name: str, ref: Ref
) -> tuple[dict[str, Ref], dict[str, object]]:
    """The inputs and settings of `labelled_tokens`."""
    if plan.trains_on_projected(name, str(ref.language)):
        return {"projected": Ref("projected_labels", ref.language)}, {}
    return _recovering(plan, name, ref, labelling(plan, ref))


def _recovered(plan: StudyPlan, name: str, job: Job, lines: pl.Series) -> pl.Series:
    annotator = annotator_of(plan, name, job.language, job.inputs["recovery"].folder)
    found = annotator.annotate(lines.to_list(), job.report)
    return pl.Series("empties", map(empties.to_json, found), pl.String)


def _training_labels(plan: StudyPlan, name: str, job: Job, pairs: pl.DataFrame) -> pl.Series:
    if "projected" in job.inputs:
        labels = job.inputs["projected"].table("labels").select("line", "empties")
        return pairs.join(labels, on="line", how="left", maintain_order="left")["empties"]
    found, models = _recovered(plan, name, job, pairs["foreign"]), job.inputs["recovery"]
    if not models.path("gold").exists():
        return found
    # A sentence of the treebank keeps its gold labels, moved to where the corpus has its letters.
    gold = {"".join(text.split()): (text, own) for text, own in models.table("gold").rows()}
    kept = [
        empties.to_json(empties.moved(empties.from_json(known[1]), known[0], text))
        if (known := gold.get("".join(text.split())))
        else own
        for text, own in zip(pairs["foreign"], found, strict=True)
    ]
    return pl.Series(kept, dtype=pl.String)


def labelled_tokens(plan: StudyPlan, name: str, job: Job, pairs: pl.DataFrame) -> pl.Series:
    """Each training pair's source tokens, with the experiment's labels among them."""
    wanted, labels = plan.study.experiments[name].labels, _training_labels(plan, name, job, pairs)
    rows = zip(pairs["foreign"], pairs["foreign_tokens"], labels, strict=True)
    lines = (
        empties.inserted(text, tokens, empties.from_json(own), wanted) if own else tokens
        for text, tokens, own in rows
    )
    return pl.Series(lines, dtype=pl.String)


def test_needs(plan: StudyPlan, name: str, ref: Ref) -> tuple[dict[str, Ref], dict[str, object]]:
    """The inputs and settings of `test_labels`."""
    if plan.study.experiments[name].oracle:
        return projection_inputs(ref), {"oracle": True, **parsing(plan, ref)}
    return _recovering(plan, name, ref, parsing(plan, ref))


def test_labels(plan: StudyPlan, name: str, job: Job, pairs: pl.DataFrame) -> pl.Series:
    """Only an oracle is shown the English side."""
    if not plan.study.experiments[name].oracle:
        return _recovered(plan, name, job, pairs["foreign"])
    projecting = projector(plan, job)
    linked = projecting.with_links(clean.with_tokens(pairs, job.language))
    found = (empties.to_json(own) for _, own in projecting.examples(linked, job.report))
    return pl.Series("empties", found, pl.String)
