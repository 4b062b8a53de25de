"""The asset that reads a study's audit sheets, and corrects its scores by them."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import polars as pl

from nsmt_assets.pipeline.assets.summaries import SystemKey, named, scores_by_system
from nsmt_assets.pipeline.assets.writing import write_rows
from nsmt_assets.pipeline.store.graph import Asset, Recipe
from nsmt_assets.pipeline.store.job import Built, Job
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.results.tables.audit import AuditAccuracy, AuditAnswer, AuditScore, ScorerAgreement
from nsmt_assets.results.wording import system_name
from nsmt_assets.review import reviews
from nsmt_assets.review.audit import audit
from nsmt_assets.review.audit_answers import read_answers
from nsmt_assets.review.audited_set import AuditedSet, Line, Run, run_of
from nsmt_assets.review.findings import Findings

_SITES = "sites"


def audit_inputs(assets: list[Asset], language: str) -> dict[str, Ref]:
    scores = (ref for own in scores_by_system(assets, language).values() for ref in own)
    return {_SITES: Ref("sites", language), **named(scores)}


def _systems(built: Mapping[str, Built]) -> dict[SystemKey, list[Built]]:
    found: dict[SystemKey, list[Built]] = {}
    for name, own in built.items():
        if name != _SITES:
            for key in own.table("sentences").select("experiment", "architecture").head(1).rows():
                found.setdefault(key, []).append(own)
    return found


def _run(scores: Built, test_set: str, lines: list[Line]) -> Run | None:
    """None if it translated other sentences, as a stale system or one from English has."""
    sentences = scores.table("sentences").filter(test_set=test_set).sort("line")
    if sentences.select("line", "source").rows() != [(own.number, own.source) for own in lines]:
        return None
    unseen = sentences.filter(~pl.col("in_training").fill_null(False))
    texts = dict(unseen.select("line", "output").rows())
    verdicts = scores.table("verdicts").filter(pl.col("line").is_in(texts), test_set=test_set)
    return run_of(texts, verdicts.to_dicts())


def audited_sets(built: Mapping[str, Built]) -> dict[str, AuditedSet]:
    """By test set, from those of `audit_inputs` that are built."""
    if _SITES not in built:
        return {}
    found, systems = {}, _systems(built)
    for rows in built[_SITES].table("test_sentences").partition_by("test_set"):
        test_set = rows["test_set"][0]
        lines = [
            Line(
                number=row["line"],
                source=row["source"],
                reference=row["reference"],
                earlier_lines=row.get("context") or "",
                speaker=row.get("speaker"),
                document=row["doc"],
            )
            for row in rows.sort("line").to_dicts()
        ]
        runs = {
            system_name(*key): [run for own in seeds if (run := _run(own, test_set, lines))]
            for key, seeds in systems.items()
        }
        found[test_set] = AuditedSet(lines, {name: own for name, own in runs.items() if own})
    return found


def _sheets(plan: StudyPlan, language: str) -> dict[str, Path]:
    paths = (reviews.find_sheet(plan.reviews, language, name) for name in reviews.AUDIT_SHEETS)
    names = ("judgements", "second judgements")
    return {name: path for name, path in zip(names, paths, strict=True) if path}


def _findings(plan: StudyPlan, job: Job, systems: list[SystemKey]) -> tuple[str, Findings]:
    """A sheet does not name its test set, which may be renamed. It is the one that fits best."""
    sheets = list(map(read_answers, _sheets(plan, job.language).values()))
    oracles = [
        system_name(*key)
        for key in systems
        if key[0] in plan.study.experiments and plan.study.experiments[key[0]].oracle
    ]
    found = {name: audit(own, sheets, oracles) for name, own in audited_sets(job.inputs).items()}
    return max(
        found.items(),
        key=lambda own: (len(own[1].scores), len(own[1].answers), -len(own[1].warnings)),
        default=("", Findings()),
    )


def scorer_agreement(plan: StudyPlan, assets: list[Asset]) -> Asset:
    def build(job: Job) -> None:
        systems = list(scores_by_system(assets, job.language))
        test_set, found = _findings(plan, job, systems)
        for warning in found.warnings:
            job.warn(warning)
        agreement = []
        if found.answers:
            ours, theirs = zip(*((own.scorer, own.verdict) for own in found.answers), strict=True)
            agreed = sum(a == b for a, b in zip(ours, theirs, strict=True)) / len(ours)
            kappa = reviews.cohens_kappa(ours, theirs)
            agreement.append(
                ScorerAgreement(
                    language=job.language, sites=len(ours), agreement=agreed, kappa=kappa
                )
            )
        write_rows(job, ScorerAgreement, agreement)
        where: dict[str, Any] = {"language": job.language, "test_set": test_set}
        write_rows(job, AuditAnswer, [AuditAnswer(**where | asdict(a)) for a in found.answers])
        write_rows(job, AuditAccuracy, [AuditAccuracy(**where | asdict(a)) for a in found.accuracy])
        scores = [
            AuditScore(experiment=key[0], architecture=key[1], **where | asdict(own))
            for key in systems
            if (own := found.scores.get(system_name(*key)))
        ]
        write_rows(job, AuditScore, scores)

    def recipe(ref: Ref) -> Recipe:
        sheets = _sheets(plan, str(ref.language))
        inputs = audit_inputs(assets, str(ref.language)) if sheets else {}
        return Recipe(build, inputs, files=sheets)

    description = (
        "One row once verdicts are judged blind: the scorer's agreement with the user. Beside it, "
        "each answer, the scorer's accuracy, and each system's corrected score."
    )
    return Asset(
        "scorer_agreement",
        description,
        "results",
        "polars",
        recipe,
        plan.languages,
        version=2,
        summarises=True,
    )
