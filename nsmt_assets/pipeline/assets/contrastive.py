"""The contrastive test: does a model prefer the reference to the same with a wrong subject?

It matches no output to any clause, so it is a check on the verdicts that shares none of their
errors on the English side.
"""

from collections.abc import Iterator

import polars as pl

from nsmt_assets.backends.backend import Translator
from nsmt_assets.metrics.resampling import share_intervals, units_of
from nsmt_assets.metrics.verdicts import RESTORED
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.pipeline.assets.analysers import parsing, require_current
from nsmt_assets.pipeline.assets.checkpoints import backend_of, checkpoint_key, prefix
from nsmt_assets.pipeline.assets.writing import Run, run_of, write_rows
from nsmt_assets.pipeline.launch.launcher import local_device
from nsmt_assets.pipeline.launch.tasks import sources_in
from nsmt_assets.pipeline.store.graph import Asset, Recipe
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.results.tables.methods import ContrastivePair, ContrastiveScore
from nsmt_assets.subjects.contrasts import CONTRASTS, contrasts


def _pairs(job: Job, run: Run, translator: Translator, english: Parser) -> list[ContrastivePair]:
    sources = job.inputs["sources"].table("sources")
    rows = sources.select("test_set", "line").with_row_index("row")
    verdicts = job.inputs["scores"].table("verdicts")
    # Where a test set has several references, the subject may be another one's.
    start, end = pl.col("expected_start"), pl.col("expected_end")
    written = pl.col("reference").str.slice(start, end - start).str.to_lowercase()
    sites = verdicts.filter(written == pl.col("expected").str.to_lowercase()).join(
        rows, on=["test_set", "line"], maintain_order="left"
    )
    found = [
        (site, contrast)
        for site, parsed in zip(
            sites.to_dicts(), english.parse(sites["reference"].to_list()), strict=True
        )
        for contrast in contrasts(parsed, site["expected_start"], site["admits"].split())
    ]
    texts = ((site["row"], text) for site, own in found for text in (site["reference"], own.text))
    targets = list(dict.fromkeys(texts))
    if not (logs := translator.log_probabilities(sources_in(sources), targets)):
        return []
    log = dict(zip(targets, logs, strict=True))
    return [
        ContrastivePair(
            **run,
            test_set=site["test_set"],
            line=site["line"],
            verb_start=site["verb_start"],
            person=site["person"],
            number=site["number"],
            verdict=site["verdict"],
            contrast=own.kind,
            reference=site["reference"],
            rival=own.text,
            log_odds=round(log[site["row"], site["reference"]] - log[site["row"], own.text], 4),
        )
        for site, own in found
    ]


def _scores(run: Run, pairs: pl.DataFrame) -> Iterator[ContrastiveScore]:
    for (test_set,), own in pairs.group_by("test_set", maintain_order=True):
        for contrast in ("all", *CONTRASTS):
            chosen = own if contrast == "all" else own.filter(contrast=contrast)
            sites = chosen.group_by("line", "verb_start", "doc", maintain_order=True).agg(
                right=pl.col("log_odds").min() > 0,
                restored=pl.col("verdict").first().is_in(list(RESTORED)),
            )
            if sites.is_empty():
                continue
            lines = sites.group_by("line", "doc", maintain_order=True).agg(
                pl.sum("right"), pl.len()
            )
            ((share, low, high),) = share_intervals(
                lines.select("right").to_numpy(),
                lines.select("len").to_numpy(),
                units_of(lines["doc"].to_list()),
            )
            yield ContrastiveScore(
                **run,
                test_set=str(test_set),
                contrast=contrast,
                accuracy=share,
                ci_low=low,
                ci_high=high,
                n=sites.height,
                restored=int(sites["restored"].sum()) / sites.height,
                agreement=int((sites["right"] == sites["restored"]).sum()) / sites.height,
            )


def contrastive_test(plan: StudyPlan, name: str) -> Asset:
    seed = plan.seeds_of(name)[0]

    def build(job: Job) -> None:
        require_current(plan, job, "scores")
        backend, run = backend_of(plan, name, job.ref), run_of(job, name, seed)
        with local_device(job, plan, backend.uses_device) as device:
            translator = backend.inspector(job.inputs["checkpoint"].folder, device, job.report)
            found = _pairs(job, run, translator, plan.parsers(job.language).english)
        documents = job.inputs["scores"].table("sentences").select("test_set", "line", "doc")
        pairs = write_rows(job, ContrastivePair, found).join(
            documents, on=["test_set", "line"], maintain_order="left"
        )
        write_rows(job, ContrastiveScore, _scores(run, pairs))

    def recipe(ref: Ref) -> Recipe:
        inputs = {
            "checkpoint": ref._replace(asset=checkpoint_key(plan, name, seed)),
            "scores": ref._replace(asset=f"{prefix(name, seed)}/sentence_scores"),
            "sources": Ref(f"{name}/test_inputs", ref.language),
        }
        return Recipe(build, inputs, parsing(plan, ref), reads_only={"sources": "sources"})

    return Asset(
        f"{name}/contrastive_test",
        "One row per site and wrong subject: whether the model prefers the reference to it. "
        "Empty for a model that cannot score a given translation.",
        name,
        "pytorch",
        recipe,
        plan.languages_of(name),
        plan.architectures_of(name),
        experiment=name,
        evaluates=True,
    )
