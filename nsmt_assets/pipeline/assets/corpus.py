"""From a corpus as given to a clean one, and what can be counted in it."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import polars as pl

from nsmt_assets.corpus import clean, download, split, surveys, tvsub
from nsmt_assets.corpus.drift import drifting_lines
from nsmt_assets.corpus.read import read_aligned, read_table
from nsmt_assets.errors import NsmtError
from nsmt_assets.metrics.accuracy import is_validated, why_unvalidated
from nsmt_assets.pipeline.assets.analysers import parsing
from nsmt_assets.pipeline.assets.writing import write_frame
from nsmt_assets.pipeline.store.graph import Asset, Recipe
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.pipeline.study.texts import TestText, Text
from nsmt_assets.results import figures
from nsmt_assets.results.tables.corpora import Census, CorpusStatistics, DroppedPair, PronounCount
from nsmt_assets.starter import generate
from nsmt_assets.text import scripts
from nsmt_assets.text.fields import Role


def text_settings(text: Text) -> dict[str, object]:
    starter = {"starter": text.starter, "grammar": generate.VERSION} if text.starter else {}
    keys = {"variant", "sheet", "columns", "fields", "part", "sample"}
    chosen = text.model_dump(include=keys, exclude_none=True)
    return {"encoding": text.encoding, **starter, **chosen}


def _read_tvsub(job: Job, text: Text, folder: Path) -> pl.DataFrame:
    if job.language != "zh":
        raise NsmtError(
            f"{folder} is a folder, which only TVsub's Chinese can be. Give a table as `path`, or "
            "two files as `source` and `target`."
        )
    if not isinstance(text, TestText):
        return tvsub.read_episodes(folder, text.encoding)
    if not text.part:
        raise NsmtError(f"{folder} is a folder. For TVsub, add `part: dev` or `part: test`.")
    return tvsub.read_part(folder, text.part, text.encoding)


def read_text(job: Job, text: Text, optional: tuple[str, ...] = ()) -> pl.DataFrame:
    if text.path and text.path.is_dir():
        return _read_tvsub(job, text, text.path)
    if isinstance(text, TestText) and text.part:
        raise NsmtError(f"`part` is for TVsub's folder, and {text.path} is a file. Remove it.")
    if text.path:
        return read_table(
            text.path,
            job.language,
            job.warn,
            text.encoding,
            optional,
            variant=text.variant,
            columns=text.columns,
            sheet=text.sheet,
            # A test set's sources must be what people wrote, and its outputs must keep step.
            both_directions=not isinstance(text, TestText),
        )
    assert text.source and text.target
    choices = text.choice(Role.SOURCE, job.language), text.choice(Role.REFERENCE)
    return read_aligned(text.source, text.target, text.encoding, choices)


def warn_of_drift(job: Job, pairs: pl.DataFrame, name: str) -> None:
    if lines := drifting_lines(pairs):
        places = ", ".join(f"{line:,}" for line in lines[:5])
        if len(lines) > 5:
            places += " and more"
        job.warn(
            f"The two sides of {name} may be out of step: their lengths stop fitting at line "
            f"{places}."
        )


def raw_corpus(plan: StudyPlan) -> Asset:
    def build(job: Job) -> None:
        corpus = plan.study.corpora[job.language]
        if corpus.starter:
            pairs = generate.corpus(job.language, corpus.starter)
        elif corpus.download:
            archive = download.find(
                corpus.download, job.language, corpus.variant, corpus.mirror, job.report
            )
            if archive.lacks(corpus.variant):
                job.warn(
                    f"{corpus.download} has no {corpus.variant}, so its {archive.language} was "
                    "fetched, which may mix variants."
                )
            foreign, english, checksum = download.fetch(
                archive, corpus.sha256, job.scratch, job.report
            )
            job.note(url=archive.url, sha256=checksum)
            pairs = read_aligned(foreign, english)
        else:
            pairs = read_text(job, corpus)
        warn_of_drift(job, pairs, "the corpus")
        job.note(synthetic=bool(corpus.starter))
        job.write("pairs", split.sample(pairs, corpus.sample) if corpus.sample else pairs)

    def recipe(ref: Ref) -> Recipe:
        corpus = plan.study.corpora[str(ref.language)]
        settings = {"download": corpus.download, "sha256": corpus.sha256, **text_settings(corpus)}
        return Recipe(build, settings=settings, files=corpus.files)

    return Asset(
        "raw_corpus",
        "One row per sentence pair, as read.",
        "corpus",
        "polars",
        recipe,
        plan.corpus_languages,
    )


def _numbered_as_before(job: Job, pairs: pl.DataFrame) -> pl.DataFrame:
    """A blank row or a title moves the pairs to other lines, which must make nothing stale."""
    if not job.previous or job.previous.manifest.tables["pairs"]["rows"] != pairs.height:
        return pairs
    before = job.previous.path("pairs")

    def column(name: str) -> pl.Series:
        return pl.read_parquet(before, columns=[name], glob=False).to_series()

    is_same = all(column(name).equals(pairs[name]) for name in ("foreign", "english", "doc"))
    return pairs.with_columns(column("line")) if is_same else pairs


def clean_corpus(plan: StudyPlan) -> Asset:
    rules = plan.study.cleaning.model_dump()

    def build(job: Job) -> None:
        raw, forms = clean.restore(job.inputs["raw"].table("pairs"), job.language)
        job.report(f"tokenising {raw.height:,} pairs")
        kept, dropped = clean.clean(clean.with_tokens(raw, job.language), **rules)
        reasons = dict(sorted(dropped["reason"].value_counts().rows()))
        if kept.is_empty():
            raise NsmtError(
                f"Cleaning dropped every pair ({reasons}). Check the corpus and `cleaning`."
            )
        if tokenised := [side for side, form in forms.items() if form.tokenised]:
            job.warn(
                f"Already tokenised, so detokenised first, references too: {', '.join(tokenised)}."
            )
        if lowercased := [side for side, form in forms.items() if form.lowercased]:
            job.warn(
                "Already lower-cased, so models and scores will ignore case: "
                f"{', '.join(lowercased)}."
            )
        job.note(forms={side: asdict(form) for side, form in forms.items()}, dropped=reasons)
        job.write("pairs", _numbered_as_before(job, kept))
        write_frame(job, DroppedPair, dropped)

    return Asset(
        "clean_corpus",
        "One row per pair fit to train on, with its Moses tokens; beside it, the pairs dropped "
        "and why.",
        "corpus",
        "polars",
        lambda ref: Recipe(
            build,
            {"raw": ref._replace(asset="raw_corpus")},
            rules | ({"words": "segmented"} if ref.language in scripts.UNSPACED else {}),
        ),
        plan.corpus_languages,
    )


def from_clean(ref: Ref) -> dict[str, Ref]:
    return {"clean": Ref("clean_corpus", ref.language)}


def corpus_statistics(plan: StudyPlan) -> Asset:
    def build(job: Job) -> None:
        built = job.inputs["clean"]
        dropped = built.manifest.tables["dropped_pairs"]["rows"]
        table = clean.statistics(built.table("pairs")).with_columns(
            pairs_read=pl.col("pairs") + dropped
        )
        write_frame(job, CorpusStatistics, table)

    description = "One row: pairs and mean sentence lengths (the thesis's Tables 4 and 5)."
    return Asset(
        "corpus_statistics",
        description,
        "corpus",
        "polars",
        lambda ref: Recipe(build, from_clean(ref)),
        plan.corpus_languages,
    )


def _survey(plan: StudyPlan, key: str, description: str, build: Callable[[Job], None]) -> Asset:
    settings = {"census_size": plan.study.census_size, "seed": plan.study.splits.seed}
    return Asset(
        key,
        description,
        "corpus",
        "spacy",
        lambda ref: Recipe(build, from_clean(ref), settings | parsing(plan, ref)),
        plan.corpus_languages,
        can_wait=True,
    )


def null_subject_census(plan: StudyPlan) -> Asset:
    def build(job: Job) -> None:
        pairs = surveys.sample(
            job.inputs["clean"].table("pairs"), plan.study.census_size, plan.study.splits.seed
        )
        if not is_validated(job.language):
            job.warn(why_unvalidated(job.language))
        counts = surveys.census(pairs, plan.parsers(job.language), job.report)
        table = write_frame(job, Census, counts)
        figures.save(
            figures.census(table, plan.is_synthetic(job.language)), job.figure_path("census")
        )

    description = (
        "One row per person and number: overt and null subjects in a sample (the thesis's Figure "
        "11)."
    )
    return _survey(plan, "null_subject_census", description, build)


def pronoun_counts(plan: StudyPlan) -> Asset:
    def build(job: Job) -> None:
        study, pairs = plan.study, job.inputs["clean"].table("pairs")
        table = surveys.pronoun_counts(
            pairs, plan.parsers(job.language), study.census_size, study.splits.seed, job.report
        )
        write_frame(job, PronounCount, table)

    description = (
        "One row per English subject pronoun: the sentences that have it (the thesis's Table 6)."
    )
    return _survey(plan, "pronoun_counts", description, build)
