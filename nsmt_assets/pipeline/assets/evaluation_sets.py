"""All of a language's test sentences in one table, and their sites."""

import polars as pl
from pydantic import TypeAdapter

from nsmt_assets.corpus import clean, split
from nsmt_assets.errors import NsmtError
from nsmt_assets.pipeline.assets.analysers import parsing
from nsmt_assets.pipeline.assets.corpus import (
    from_clean,
    read_text,
    text_settings,
    warn_of_drift,
)
from nsmt_assets.pipeline.assets.writing import write_frame
from nsmt_assets.pipeline.store.graph import Asset, Recipe, Ref
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.pipeline.study.schema import Text
from nsmt_assets.results.tables.sentences import PersonMix, TestSentence
from nsmt_assets.review import reviews
from nsmt_assets.starter import generate
from nsmt_assets.subjects import pronouns
from nsmt_assets.subjects.analysis import Analysis
from nsmt_assets.subjects.gold import GoldSite, read_sites, write_sites
from nsmt_assets.text.moses import is_lowercased

ANALYSIS = TypeAdapter(Analysis)
_WITHOUT_GENDER_SCORES = ("general", "null_subject", "shared_null_subject")


def has_gender_scores(test_set: str) -> bool:
    return test_set not in _WITHOUT_GENDER_SCORES


def _own_test_set(job: Job, name: str, text: Text) -> pl.DataFrame:
    if text.starter:
        return generate.suite(job.language, text.starter).rename({"sites": "gold_sites"})
    given = read_text(job, text, optional=("sites",))
    pairs, _ = clean.restore(given, job.language)
    place = text.path or text.source
    warn_of_drift(job, pairs, f"the test set {name}")
    for line in pairs.filter((pl.col("foreign") == "") != (pl.col("english") == ""))["line"]:
        raise NsmtError(
            f"{place}, line {line:,}: one side is empty. Complete the pair or remove it."
        )
    cells = pairs["sites"] if "sites" in pairs.columns else [""] * pairs.height
    gold = [
        reviews.checked_sites(cell, source, f"{place}, line {line:,}") if cell else None
        for cell, source, line in zip(cells, pairs["foreign"], pairs["line"], strict=True)
    ]
    return pairs.with_columns(gold_sites=pl.Series(gold, dtype=pl.String))


def test_sets(plan: StudyPlan) -> Asset:
    def own_texts(language: str) -> dict[str, Text]:
        return {
            name: texts[language]
            for name, texts in plan.study.test_sets.items()
            if language in texts
        }

    def build(job: Job) -> None:
        parts, own = [], own_texts(job.language)
        corpus_is_lowercased = job.inputs["clean"].manifest.facts["forms"]["english"]["lowercased"]
        for name in plan.test_sets(job.language):
            pairs = (
                _own_test_set(job, name, own[name])
                if name in own
                else job.inputs[name]
                .table("pairs")
                .with_columns(gold_sites=pl.lit(None, pl.String))
            )
            ids = [reviews.row_id(*texts) for texts in pairs.select("foreign", "english").rows()]
            pairs = pairs.select(
                "doc",
                "foreign",
                "english",
                "gold_sites",
                test_set=pl.lit(name),
                line=pl.int_range(1, pl.len() + 1),
                id=pl.Series(ids, dtype=pl.String),
                # A blank line keeps its place, so that outputs stay in step, and is not scored.
                kept=pl.col("foreign") != "",
                lowercase=pl.lit(corpus_is_lowercased or is_lowercased(pairs["english"].to_list())),
            )
            if sheet := reviews.find_sheet(plan.reviews, job.language, name):
                pairs = reviews.apply_review(pairs, sheet, job.warn)
            parts.append(pairs)
        table = pl.concat(parts).select("test_set", "line", pl.exclude("test_set", "line"))
        job.write("pairs", table)
        job.write("sources", table.select("test_set", "line", "foreign"))

    def recipe(ref: Ref) -> Recipe:
        language = str(ref.language)
        own = own_texts(language)
        files = {
            f"{name}.{key}": path for name, text in own.items() for key, path in text.files.items()
        }
        sheets = {
            name: reviews.find_sheet(plan.reviews, language, name)
            for name in plan.test_sets(language)
        }
        files |= {f"the review of {name}": sheet for name, sheet in sheets.items() if sheet}
        inputs = {name: Ref(f"{name}_test", language) for name in plan.drawn_test_sets()}
        return Recipe(
            build,
            from_clean(ref) | inputs,
            {name: text_settings(text) for name, text in own.items()},
            files,
        )

    description = (
        "One row per sentence of each test set, drawn or the user's own, after any review."
    )
    return Asset(
        "test_sets", description, "test_sets", "polars", recipe, plan.languages, evaluates=True
    )


def _as_cell(analysis: Analysis, source: str) -> str:
    sites = (GoldSite(s.start, s.end, frozenset(s.readings), s.gender) for s in analysis.sites)
    return write_sites(sites, source)


def sites(plan: StudyPlan) -> Asset:
    def build(job: Job) -> None:
        pairs, parsers = (
            job.inputs["test_sets"].table("pairs").filter("kept"),
            plan.parsers(job.language),
        )
        job.report(f"parsing {pairs.height:,} sources and references")
        sources, references = pairs["foreign"].to_list(), pairs["english"].to_list()
        gold = [
            None if cell is None else read_sites(cell, source)
            for cell, source in zip(pairs["gold_sites"], sources, strict=True)
        ]
        documents = [
            doc and f"{name} {doc}" for name, doc in pairs.select("test_set", "doc").rows()
        ]
        analyses = parsers.analyse(sources, references, gold=gold, documents=documents)
        gendered = [
            a.gender_site if has_gender_scores(name) else None
            for a, name in zip(analyses, pairs["test_set"], strict=True)
        ]
        for analysis, site in zip(analyses, gendered, strict=True):
            analysis.gender_site = site
        sentences = pairs.select(
            "test_set",
            "line",
            "doc",
            source="foreign",
            reference="english",
            sites=pl.Series(map(_as_cell, analyses, sources), dtype=pl.String),
            gold=pl.col("gold_sites").is_not_null(),
            reference_gender=pl.Series(
                [site and site.gender for site in gendered], dtype=pl.String
            ),
            gender_cue=pl.Series(
                [site and (site.cue or "ambiguous") for site in gendered], dtype=pl.String
            ),
        )
        write_frame(job, TestSentence, sentences)
        stored = pl.Series(
            [ANALYSIS.dump_json(analysis).decode() for analysis in analyses], dtype=pl.String
        )
        job.write(
            "analyses",
            pairs.select(
                "test_set",
                "line",
                "doc",
                "lowercase",
                source="foreign",
                reference="english",
                analysis=stored,
            ),
            shown=False,
        )
        found = [
            (name, site.agreement)
            for a, name in zip(analyses, pairs["test_set"], strict=True)
            for site in a.sites
        ]
        mix = (
            pl.DataFrame(
                found, schema={"test_set": pl.String, "agreement": pl.String}, orient="row"
            )
            .group_by(pl.all())
            .len("sites")
            .sort(pl.all())
        )
        share = pl.col("sites") / pl.col("sites").sum().over("test_set")
        write_frame(job, PersonMix, mix.with_columns(share=share))
        _write_model_inputs(plan, job, sentences)

    return Asset(
        "sites",
        "One row per test sentence, with the subjects that its source drops; and each set's mix "
        "of persons.",
        "test_sets",
        "spacy",
        lambda ref: Recipe(
            build, {"test_sets": ref._replace(asset="test_sets")}, parsing(plan, ref)
        ),
        plan.languages,
        evaluates=True,
    )


def _write_model_inputs(plan: StudyPlan, job: Job, sentences: pl.DataFrame) -> None:
    """The sources, and for forced scoring each ambiguous reference with he and with she."""
    ambiguous = sentences.filter(gender_cue="ambiguous")
    parsed = plan.parsers(job.language).english.parse(ambiguous["reference"].to_list())
    variants = ambiguous.select("test_set", "line").with_columns(
        pl.Series(
            f"with_{into}",
            [
                pronouns.rewrite(s, g, into)
                for s, g in zip(parsed, ambiguous["reference_gender"], strict=True)
            ],
            pl.String,
        )
        for into in ("he", "she")
    )
    pairs = sentences.select("test_set", "line", foreign="source", english="reference")
    keys = (pl.Series(f"{side}_key", split.key_hashes(pairs, side)) for side in clean.SIDES)
    job.write(
        "sources",
        pairs.with_columns(keys)
        .drop("english")
        .join(variants, on=["test_set", "line"], how="left", maintain_order="left"),
        shown=False,
    )
