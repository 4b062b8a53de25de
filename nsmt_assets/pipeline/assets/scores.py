"""A system's scores: sentence by sentence, then summed with intervals."""

from collections.abc import Callable
from dataclasses import asdict

import polars as pl

from nsmt_assets.errors import NsmtError
from nsmt_assets.files import digest, read_json, write_json
from nsmt_assets.metrics import aggregate, resampling
from nsmt_assets.metrics.dropping import score_dropping
from nsmt_assets.metrics.sentences import Scored, score_sentences
from nsmt_assets.metrics.verdicts import VERDICTS
from nsmt_assets.pipeline.assets.checkpoints import prefix
from nsmt_assets.pipeline.assets.corpus import labelled, parsing
from nsmt_assets.pipeline.assets.evaluation_sets import ANALYSIS
from nsmt_assets.pipeline.store.graph import Asset, Recipe, Ref
from nsmt_assets.pipeline.store.job import Built, Job
from nsmt_assets.pipeline.store.manifest import table_digest
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.results import figures
from nsmt_assets.results.schema import frame

SCORER_VERSION = 1
"""Raise it when a change to a metric or to the verdicts changes a score."""


def seeds_of(plan: StudyPlan, name: str) -> list[int | None]:
    """An outside system has one run, without a seed."""
    return [None] if name in plan.study.systems else [*plan.seeds_of(name)]


def _system_asset(
    plan: StudyPlan,
    name: str,
    key: str,
    description: str,
    kind: str,
    recipe: Callable[[Ref], Recipe],
    keeps_history: bool = False,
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
        experiment=name,
        evaluates=True,
        keeps_history=keeps_history,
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


def _scored(plan: StudyPlan, name: str, language: str, rows: pl.DataFrame) -> Scored:
    analyses = [ANALYSIS.validate_json(stored) for stored in rows["analysis"]]
    sources, references, outputs = (rows[c].to_list() for c in ("source", "reference", "output"))
    parsers, lowercase = plan.parsers(language), rows["lowercase"][0]
    if plan.direction(name, language).startswith("en-"):
        return score_dropping(analyses, sources, references, outputs, parsers, lowercase)
    odds = rows["she_log_odds"].to_list()
    return score_sentences(analyses, outputs, [references], parsers, lowercase, odds)


def sentence_scores(plan: StudyPlan, name: str, seed: int | None) -> Asset:
    def build(job: Job) -> None:
        sentences, verdicts, statistics, signatures = [], [], [], {}
        for (test_set,), rows in _with_outputs(job).group_by("test_set", maintain_order=True):
            scored = _scored(plan, name, job.language, rows)
            texts = rows.select("test_set", "line", "source", "reference", "output")
            sentences.append(
                texts.hstack(rows.select("doc", "in_training", "she_log_odds")).hstack(
                    scored.sentences
                )
            )
            verdicts.append(texts[scored.sites["row"]].hstack(scored.sites.drop("row")))
            statistics.append(rows.select("test_set", "doc").hstack(scored.statistics))
            signatures[test_set] = scored.signatures
            for flag, what in (
                ("commentary", "look like commentary"),
                ("hedged", "hedge with he/she"),
            ):
                if count := scored.sentences[flag].sum():
                    job.warn(f"{count:,} outputs of {test_set} {what}; see sentences.{flag}.")
        labels = {"experiment": name, "architecture": job.ref.architecture, "seed": seed}
        job.write("sentences", labelled(job, pl.concat(sentences), **labels))
        job.write("verdicts", labelled(job, pl.concat(verdicts), **labels))
        job.write("statistics", pl.concat(statistics, how="diagonal").fill_null(0.0), shown=False)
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
        return Recipe(
            build,
            inputs,
            {"scorer": SCORER_VERSION, **parsing(plan, ref)},
            reads_only={"sites": "analyses"},
        )

    description = (
        "One row per test sentence with its scores; beside it, one row per site with its verdict."
    )
    return _system_asset(
        plan, name, f"{prefix(name, seed)}/sentence_scores", description, "spacy", recipe
    )


def sites_version(scores: Built) -> str:
    """Equal for two builds of sentence scores exactly when they judged the same sites alike."""
    fingerprint = scores.manifest.fingerprint
    return digest([fingerprint["inputs"]["sites"], fingerprint["settings"]])


def statistics_by_test_set(scores: Built) -> dict[str, tuple[pl.DataFrame, resampling.Units]]:
    groups = scores.table("statistics").group_by("test_set", maintain_order=True)
    return {
        str(name): (rows.drop("test_set", "doc"), resampling.units_of(rows["doc"].to_list()))
        for (name,), rows in groups
    }


def _provenance(job: Job, runs: list[Built], test_set: str) -> dict[str, object]:
    origins = [read_json(run.folder / "origin.json") for run in runs]
    sentences = [run.table("sentences").filter(test_set=test_set) for run in runs]
    sites = (
        runs[0].table("verdicts").filter(test_set=test_set).select("line", "verb_start", "admits")
    )
    return {
        "evaluated_at": job.manifest.built_at,
        "run_id": job.manifest.run_id,
        "checkpoint": " ".join(origin["checkpoint"] for origin in origins if "checkpoint" in origin)
        or None,
        "training_data": origins[0].get("training_data"),
        "test_data": digest(
            [table_digest(sentences[0].select("source", "reference", "doc")), table_digest(sites)]
        ),
        "outputs": digest([table_digest(rows.select("output")) for rows in sentences]),
        "scorer": origins[0]["scorer"],
        "in_training": None
        if sentences[0]["in_training"].has_nulls()
        else sentences[0]["in_training"].sum(),
    }


def metrics(plan: StudyPlan, name: str) -> Asset:
    seeds = seeds_of(plan, name)

    def build(job: Job) -> None:
        runs = list(job.inputs.values())
        if len(set(map(sites_version, runs))) > 1:
            raise NsmtError(
                "The seeds were scored on different test sets. Materialise their sentence scores "
                "first."
            )
        by_run = [statistics_by_test_set(run) for run in runs]
        signatures = read_json(runs[0].folder / "origin.json")["signatures"]
        scores, details = [], []
        for test_set, (statistics, units) in by_run[0].items():
            labels = {
                "language": job.language,
                "direction": plan.direction(name, job.language),
                "experiment": name,
                "architecture": job.ref.architecture,
                "test_set": test_set,
            }
            shared = (
                labels
                | _provenance(job, runs, test_set)
                | {
                    "seeds": len(runs),
                    "resampled": units.name,
                    "synthetic": plan.is_synthetic(job.language, test_set),
                }
            )
            for found in aggregate.estimates([run[test_set][0] for run in by_run], units):
                if found.slice:
                    details.append(labels | asdict(found))
                else:
                    scores.append(
                        shared
                        | asdict(found)
                        | {"signature": signatures[test_set].get(found.metric)}
                    )
            if "sites" in statistics.columns:
                count = dict.fromkeys(("value", "ci_low", "ci_high"), statistics["sites"].sum())
                scores.append(shared | count | {"metric": "sites", "n": statistics.height})
            for seed, run in zip(seeds, by_run, strict=True) if len(runs) > 1 else ():
                details += [
                    labels | asdict(found) | {"seed": seed}
                    for found in aggregate.estimates([run[test_set][0]], units)
                ]
        table = frame("scores", scores).drop("stale")
        job.write("scores", table)
        job.write("score_details", frame("score_details", details))
        job.note(
            **{
                f"{row['test_set']} {row['metric']}": round(row["value"], 4)
                for row in table.filter(pl.col("metric").is_in(["bleu", "correct"])).to_dicts()
            }
        )
        shares = table.filter(pl.col("metric").is_in(VERDICTS)).with_columns(
            panel=pl.lit(str(job.ref)), bar="test_set"
        )
        if shares.height:
            drawn = figures.stacked_shares(
                shares, VERDICTS, "Verdicts", plan.is_synthetic(job.language)
            )
            figures.save(drawn, job.figure_path("verdicts"))

    def recipe(ref: Ref) -> Recipe:
        inputs = {
            f"seed {seed}": ref._replace(asset=f"{prefix(name, seed)}/sentence_scores")
            for seed in seeds
        }
        return Recipe(build, inputs, {"resamples": resampling.RESAMPLES})

    description = "One row per test set and metric: the mean over seeds, with its 95% interval."
    return _system_asset(
        plan, name, f"{name}/metrics", description, "polars", recipe, keeps_history=True
    )
