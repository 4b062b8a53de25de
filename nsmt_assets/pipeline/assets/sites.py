"""The subjects that the test sentences drop, found once for all systems."""

from dataclasses import replace
from itertools import zip_longest

import polars as pl
from pydantic import TypeAdapter

from nsmt_assets.corpus import clean, split
from nsmt_assets.pipeline.assets.analysers import judge_endpoint, judging
from nsmt_assets.pipeline.assets.evaluation_sets import with_all_columns
from nsmt_assets.pipeline.assets.writing import write_frame
from nsmt_assets.pipeline.store.graph import Asset, Recipe
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.results.tables.sentences import PersonMix, TestSentence
from nsmt_assets.subjects import pronouns
from nsmt_assets.subjects.analysis import Parsers
from nsmt_assets.subjects.findings import Analysis
from nsmt_assets.subjects.given_sites import analyse_with_sites, sites_of
from nsmt_assets.subjects.gold import GoldSite, read_sites, write_sites
from nsmt_assets.subjects.prompted.sites import prompted_sites
from nsmt_assets.text.endpoint import Endpoint

ANALYSIS = TypeAdapter(Analysis)
_WITHOUT_GENDER_SCORES = ("general", "null_subject", "shared_null_subject")


def references_in(rows: pl.DataFrame) -> list[list[str]]:
    """Of one test set, each reference's lines. It may have none, or several."""
    if not (rows["reference"] != "").any():
        return []
    more = zip_longest(*(own or [] for own in rows["more_references"].to_list()), fillvalue="")
    return [rows["reference"].to_list(), *map(list, more)]


def _given(source: str, cell: str | None, unedited: str | None) -> list[GoldSite] | None:
    if cell is None:
        return None
    left = read_sites(unedited or "none", source)
    return [replace(site, gender_is_open=site in left) for site in read_sites(cell, source)]


def _analysed(rows: pl.DataFrame, parsers: Parsers, endpoint: Endpoint | None) -> list[Analysis]:
    gold = [_given(*row) for row in rows.select("source", "gold_sites", "unedited_sites").rows()]
    sources, documents, speakers = (rows[name].to_list() for name in ("source", "doc", "speaker"))
    references, language = references_in(rows), parsers.source.language
    analyses = analyse_with_sites(parsers, sources, references, gold, documents, speakers)
    if endpoint:
        lines = prompted_sites(endpoint, language, sources, references, documents, speakers, gold)
        analyses = [replace(own, prompted=line) for own, line in zip(analyses, lines, strict=True)]
    if rows["test_set"][0] in _WITHOUT_GENDER_SCORES:
        for analysis in analyses:
            analysis.gender_site = None
    return analyses


def _as_cell(analysis: Analysis, source: str) -> str:
    return write_sites(sites_of(analysis), source)


def _sentences(pairs: pl.DataFrame, analyses: list[Analysis]) -> pl.DataFrame:
    gendered = [analysis.gender_site for analysis in analyses]
    return pairs.select(
        "test_set",
        "line",
        "doc",
        "source",
        "reference",
        "domain",
        "context",
        "speaker",
        "row_id",
        sites=pl.Series(map(_as_cell, analyses, pairs["source"]), dtype=pl.String),
        gold=pl.col("gold_sites").is_not_null(),
        reference_gender=pl.Series([site and site.gender for site in gendered], dtype=pl.String),
        gender_cue=pl.Series([s and (s.cue or "ambiguous") for s in gendered], dtype=pl.String),
    )


def _person_mix(pairs: pl.DataFrame, analyses: list[Analysis]) -> pl.DataFrame:
    found = [
        (name, site.agreement)
        for name, analysis in zip(pairs["test_set"], analyses, strict=True)
        for site in analysis.sites
    ]
    each = pl.DataFrame(found, schema={"test_set": pl.String, "agreement": pl.String}, orient="row")
    mix = each.group_by(pl.all()).len("sites").sort(pl.all())
    return mix.with_columns(share=pl.col("sites") / pl.col("sites").sum().over("test_set"))


def _model_inputs(sentences: pl.DataFrame, parsers: Parsers) -> pl.DataFrame:
    """The sources, and for forced scoring each ambiguous reference with he and with she."""
    ambiguous = sentences.filter(gender_cue="ambiguous")
    parsed = parsers.english.parse(ambiguous["reference"].to_list())
    genders = list(zip(parsed, ambiguous["reference_gender"], strict=True))
    variants = ambiguous.select("test_set", "line").with_columns(
        pl.Series(f"with_{into}", [pronouns.rewrite(*own, into) for own in genders], pl.String)
        for into in ("he", "she")
    )
    pairs = sentences.select("test_set", "line", foreign="source", english="reference")
    # Nothing reads the keys, but without them each stored study would translate everything again.
    keys = (pl.Series(f"{side}_key", split.key_hashes(pairs, side)) for side in clean.SIDES)
    sources = pairs.with_columns(keys).drop("english")
    return sources.join(variants, on=["test_set", "line"], how="left", maintain_order="left")


def sites(plan: StudyPlan) -> Asset:
    def build(job: Job) -> None:
        pairs = with_all_columns(job.inputs["test_sets"].table("pairs")).filter("kept")
        pairs = pairs.rename({"foreign": "source", "english": "reference"})
        parsers, analyses = plan.parsers(job.language), list[Analysis]()
        for (name,), rows in pairs.group_by("test_set", maintain_order=True):
            job.report(f"finding the sites in {rows.height:,} sentences of {name}")
            if name in plan.scattered_test_sets(job.language):
                # The row above is not the sentence before, even if it is of the same document.
                rows = rows.with_columns(doc=pl.lit(None, pl.String))
            analyses += _analysed(rows, parsers, judge_endpoint(plan, job))
        sentences = _sentences(pairs, analyses)
        write_frame(job, TestSentence, sentences)
        write_frame(job, PersonMix, _person_mix(pairs, analyses))
        stored = pl.Series([ANALYSIS.dump_json(own).decode() for own in analyses], dtype=pl.String)
        kept = "test_set line doc domain lowercase source reference more_references"
        job.write("analyses", pairs.select(*kept.split(), analysis=stored), shown=False)
        job.write("sources", _model_inputs(sentences, parsers), shown=False)

    return Asset(
        "sites",
        "One row per test sentence, with the subjects that its source drops; and each set's mix "
        "of persons.",
        "test_sets",
        "spacy",
        lambda ref: Recipe(
            build, {"test_sets": ref._replace(asset="test_sets")}, judging(plan, ref)
        ),
        plan.languages,
        version=4,
        evaluates=True,
        sends_requests=bool(plan.study.judge),
    )
