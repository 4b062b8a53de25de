"""A system's scores, sentence by sentence."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from nsmt_assets.corpus import split
from nsmt_assets.errors import NsmtError
from nsmt_assets.files import digest, read_json, write_json
from nsmt_assets.metrics import plugins
from nsmt_assets.metrics.accuracy import why_withheld
from nsmt_assets.metrics.aggregate import with_domains
from nsmt_assets.metrics.dropping import score_dropping
from nsmt_assets.metrics.readiness import output_warnings
from nsmt_assets.metrics.sentences import SCORER_VERSION, Scored, Scorer
from nsmt_assets.pipeline.assets.analysers import judge_endpoint, judging, require_current
from nsmt_assets.pipeline.assets.checkpoints import backend_of, checkpoint_key, prefix
from nsmt_assets.pipeline.assets.seen import warn_of_seen
from nsmt_assets.pipeline.assets.sites import ANALYSIS, references_in
from nsmt_assets.pipeline.assets.writing import write_frame
from nsmt_assets.pipeline.store.graph import Asset, Recipe
from nsmt_assets.pipeline.store.job import Built, Job
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.results.tables.sentences import Sentence, Verdict
from nsmt_assets.results.wording import set_name
from nsmt_assets.text.commands import files_named


def seeds_of(plan: StudyPlan, name: str) -> list[int | None]:
    """An outside system has one run, without a seed."""
    return [None] if name in plan.study.systems else [*plan.seeds_of(name)]


def system_asset(
    plan: StudyPlan,
    name: str,
    key: str,
    description: str,
    kind: str,
    recipe: Callable[[Ref], Recipe],
    keeps_history: bool = False,
    version: int = 1,
    sends_requests: bool = False,
) -> Asset:
    architectures = () if name in plan.study.systems else plan.architectures_of(name)
    return Asset(
        key,
        description,
        name,
        kind,
        recipe,
        plan.languages_of(name),
        architectures,
        version,
        experiment=name,
        is_outside=name in plan.study.systems,
        evaluates=True,
        keeps_history=keeps_history,
        sends_requests=sends_requests,
    )


def _with_outputs(job: Job) -> pl.DataFrame:
    """The sentences of the test sets that the system translated, each with its own translation."""
    translations = job.inputs["translations"].table("translations").rename({"foreign": "source"})
    wanted = (
        job.inputs["sites"]
        .table("analyses")
        .join(translations.select("test_set").unique(), on="test_set", maintain_order="left")
    )
    joined = wanted.join(translations, on=["test_set", "line", "source"], maintain_order="left")
    if joined.height != wanted.height or joined.is_empty():
        raise NsmtError(
            "The translations are not of the test sets as they are now. Materialise them first."
        )
    return joined


def _with_seen(plan: StudyPlan, name: str, job: Job, rows: pl.DataFrame) -> pl.DataFrame:
    """With `in_training`, which is null for an outside system."""
    if "checkpoint" not in job.inputs:
        return rows.with_columns(in_training=pl.lit(None, pl.Boolean))
    model, backend = job.inputs["checkpoint"], backend_of(plan, name, job.ref)
    origin = read_json(job.inputs["translations"].folder / "origin.json")
    if origin["checkpoint"] != model.manifest.files[backend.weights_file]:
        raise NsmtError("The translations are of an earlier checkpoint. Materialise them first.")
    sides = ("source", "reference")[:: -1 if plan.study.experiments[name].from_english else 1]
    tests = rows.select("more_references", foreign=sides[0], english=sides[1])
    seen = split.is_seen(tests, np.load(model.folder / backend.seen_file))
    return rows.with_columns(in_training=seen)


def _scored(plan: StudyPlan, name: str, job: Job, rows: pl.DataFrame) -> Scored:
    language = job.language
    analyses = [ANALYSIS.validate_json(stored) for stored in rows["analysis"]]
    sources, references, outputs = (rows[c].to_list() for c in ("source", "reference", "output"))
    parsers, lowercase = plan.parsers(language), rows["lowercase"][0]
    if plan.direction(name, language).startswith("en-"):
        return score_dropping(analyses, sources, references, outputs, parsers, lowercase)
    odds, endpoint = rows["she_log_odds"].to_list(), judge_endpoint(plan, job)
    if any(bool(own.prompted) != bool(endpoint) for own in analyses):
        raise NsmtError("The sites were found by another judge. Materialise `sites` first.")
    scorer = Scorer(analyses, sources, references_in(rows), parsers, lowercase, endpoint)
    return scorer.score(outputs, odds)


def _plugin_scores(plan: StudyPlan, job: Job, rows: pl.DataFrame) -> dict[str, list[float]]:
    sources, outputs = rows["source"].to_list(), rows["output"].to_list()
    reference, test_set, found = next(iter(references_in(rows)), None), rows["test_set"][0], {}
    for name, metric in plan.study.metrics.items():
        command = metric.command.replace("{language}", job.language)
        if "{ref}" in command and not reference:
            job.warn(f"{name} needs a reference, which {test_set} lacks.")
            continue
        job.report(f"scoring {test_set} with {name}")
        found[name] = plugins.line_scores(
            command, sources, outputs, reference, plan.path.parent, metric.max_minutes
        )
    return found


def _warn(plan: StudyPlan, name: str, job: Job, rows: pl.DataFrame, scored: Scored) -> None:
    test_set = rows["test_set"][0]
    if scored.sites.height and "restored" not in scored.statistics.columns:
        job.warn(f"{test_set}: {why_withheld(job.language, has_reference=False)}")
    flags = {"commentary": "look like commentary", "hedged": "hedge with he/she"}
    if name in plan.study.experiments and plan.study.experiments[name].placeholder:
        del flags["hedged"]
    for flag, what in flags.items():
        if count := scored.sentences[flag].sum():
            job.warn(f"{count:,} outputs {what}, among {set_name(test_set)}.")
    if name in plan.study.systems:
        # Blank and dropped lines are put back, so that a warning names the lines of the file.
        lines = pl.DataFrame({"line": range(1, rows["line"][-1] + 1)})
        whole = lines.join(rows, on="line", how="left", maintain_order="left").fill_null("")
        for warning in output_warnings(
            f"{name}'s output for {test_set}",
            whole["output"].to_list(),
            whole["source"].to_list(),
            references_in(whole),
            lowercase=rows["lowercase"][0],
        ):
            job.warn(warning)


def sentence_scores(plan: StudyPlan, name: str, seed: int | None) -> Asset:
    def build(job: Job) -> None:
        require_current(plan, job, "sites")
        sentences, verdicts, statistics, signatures = [], [], [], {}
        outputs = _with_seen(plan, name, job, _with_outputs(job))
        for (test_set,), rows in outputs.group_by("test_set", maintain_order=True):
            scored = _scored(plan, name, job, rows)
            texts = rows.select("test_set", "line", "source", "reference", "output")
            facts = rows.select("doc", "domain", "in_training", "she_log_odds", "^reply$")
            sentences.append(texts.hstack(facts).hstack(scored.sentences))
            seen = rows["in_training"].fill_null(False)
            warn_of_seen(job, test_set, seen, "this checkpoint's")
            # All that reads the verdicts thus leaves the seen sentences out too.
            sites = scored.sites.filter(~seen[scored.sites["row"]])
            verdicts.append(texts[sites["row"]].hstack(sites.drop("row")))
            counts = plugins.with_plugins(scored.statistics, _plugin_scores(plan, job, rows))
            statistics.append(rows.select("test_set", "doc", "domain").hstack(counts))
            signatures[test_set] = scored.signatures
            _warn(plan, name, job, rows, scored)
        labels = {"experiment": name, "architecture": job.ref.architecture, "seed": seed}
        write_frame(job, Sentence, pl.concat(sentences), **labels)
        write_frame(job, Verdict, pl.concat(verdicts), **labels)
        job.write("statistics", pl.concat(statistics, how="diagonal"), shown=False)
        origin_file = job.inputs["translations"].folder / "origin.json"
        origin = read_json(origin_file) if origin_file.exists() else {}
        write_json(
            job.folder / "origin.json",
            origin
            | {"signatures": signatures, "scorer": digest(job.manifest.fingerprint["settings"])},
        )

    def recipe(ref: Ref) -> Recipe:
        inputs = {
            "translations": ref._replace(asset=f"{prefix(name, seed)}/translations"),
            "sites": Ref(f"{name}/test_inputs" if ref.architecture else "sites", ref.language),
        }
        reads_only = {"sites": "analyses"}
        if seed is not None:
            inputs["checkpoint"] = ref._replace(asset=checkpoint_key(plan, name, seed))
            reads_only["checkpoint"] = backend_of(plan, name, ref).seen_file
        settings, files = {"scorer": SCORER_VERSION, **judging(plan, ref)}, dict[str, Path]()
        for key, metric in plan.study.metrics.items():
            command = metric.command.replace("{language}", str(ref.language))
            settings[f"metric {key}"] = [command, metric.version]
            files |= files_named(command, plan.path.parent)
        return Recipe(build, inputs, settings, files, reads_only)

    description = (
        "One row per test sentence with its scores; beside it, one row per site with its verdict."
    )
    key = f"{prefix(name, seed)}/sentence_scores"
    asks = bool(plan.study.judge) and name in plan.into_english
    return system_asset(plan, name, key, description, "spacy", recipe, sends_requests=asks)


def sites_version(scores: Built) -> str:
    """Equal for two builds of sentence scores exactly when they judged the same sites alike."""
    fingerprint = scores.manifest.fingerprint
    return digest([fingerprint["inputs"]["sites"], fingerprint["settings"], fingerprint["files"]])


def statistics_by_test_set(scores: Built) -> dict[str, pl.DataFrame]:
    """Each sentence's `doc`, `domain` and counts."""
    parts = scores.table("statistics").partition_by("test_set", as_dict=True)
    return {name: rows for (name,), rows in parts.items()}


def counts_of(statistics: pl.DataFrame, by_domain: bool = False) -> pl.DataFrame:
    """Just the columns that were measured on one test set, which may have no reference."""
    counts = statistics.select(
        c.name for c in statistics if c.dtype.is_numeric() and not c.has_nulls()
    )
    if by_domain and "domain" in statistics.columns:
        return with_domains(counts, statistics["domain"].to_list())
    return counts
