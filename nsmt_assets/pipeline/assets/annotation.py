"""An experiment's labels: on its training pairs, and on the sentences that it translates."""

import polars as pl

from nsmt_assets.corpus import clean
from nsmt_assets.pipeline.assets.analysers import labelling, parsing
from nsmt_assets.pipeline.assets.recovery import projection_inputs, projector
from nsmt_assets.pipeline.assets.turns import running_text, standing_alone
from nsmt_assets.pipeline.store.job import Built, Job
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.recovery import empties, writing_in
from nsmt_assets.recovery.annotator import Annotator
from nsmt_assets.recovery.methods import JUDGE, needs_models


def annotator_of(plan: StudyPlan, name: str, language: str, models: Built | None) -> Annotator:
    chosen = plan.study.experiments[name].recover
    return Annotator(
        models.folder / "models" if models else None, plan.parsers(language).source, chosen
    )


def _recovering(
    plan: StudyPlan, name: str, ref: Ref, analyser: dict[str, object]
) -> tuple[dict[str, Ref], dict[str, object]]:
    chosen = plan.study.experiments[name].recover
    inputs = {"recovery": Ref("recovery_models", ref.language)} if needs_models(chosen) else {}
    return inputs, {"recover": chosen, **analyser}


def training_needs(
    plan: StudyPlan, name: str, ref: Ref
) -> tuple[dict[str, Ref], dict[str, object]]:
    """The inputs and settings of `labelled_tokens`."""
    if plan.trains_on_projected(name, str(ref.language)):
        return {"projected": Ref("projected_labels", ref.language)}, {}
    return _recovering(plan, name, ref, labelling(plan, ref))


def _recovered(plan: StudyPlan, name: str, job: Job, rows: pl.DataFrame) -> pl.Series:
    annotator = annotator_of(plan, name, job.language, job.inputs.get("recovery"))
    text = running_text(rows) if annotator.reads_context else standing_alone(rows)
    found = text.own(annotator.annotate(text.lines, text.documents, text.speakers, job.report))
    return pl.Series("empties", map(empties.to_json, found), pl.String)


def _training_labels(plan: StudyPlan, name: str, job: Job, pairs: pl.DataFrame) -> pl.Series:
    if "projected" in job.inputs:
        labels = job.inputs["projected"].table("labels").select("line", "empties")
        return pairs.join(labels, on="line", how="left", maintain_order="left")["empties"]
    found, models = _recovered(plan, name, job, pairs), job.inputs.get("recovery")
    if not models or not models.path("gold").exists():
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
    inputs, settings = _recovering(plan, name, ref, parsing(plan, ref))
    may_judge = JUDGE in (*plan.study.experiments[name].recover.values(), *plan.recovery.methods)
    return inputs, settings | ({"annotator": writing_in.VERSION} if may_judge else {})


def test_labels(plan: StudyPlan, name: str, job: Job, pairs: pl.DataFrame) -> pl.Series:
    """Only an oracle is shown the English side."""
    if not plan.study.experiments[name].oracle:
        return _recovered(plan, name, job, pairs.drop("english"))
    projecting = projector(plan, job)
    linked = projecting.with_links(clean.with_tokens(pairs.select(clean.SIDES), job.language))
    found = (empties.to_json(own) for _, own in projecting.examples(linked, job.report))
    return pl.Series("empties", found, pl.String)
