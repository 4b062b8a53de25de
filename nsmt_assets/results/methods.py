"""The report's sections on recovery, on experiments side by side, on attention and on dropping."""

import json
from collections.abc import Callable

import polars as pl

from nsmt_assets.results import sections
from nsmt_assets.results.formats import with_interval
from nsmt_assets.results.sections import HeatMap, Section, Table, section

Read = Callable[[str], pl.DataFrame]
Ask = Callable[[str], list[tuple]]

_MOST_MAPS = 60


def _number(value: float | None, form: str) -> str:
    return "n/a" if value is None else format(value, form)


def _recovery(ask: Ask) -> Section:
    rows = [
        [
            *row[:4],
            _number(row[4], ".2f"),
            _number(row[5], ".2f"),
            with_interval("f1", *row[6:9]),
            f"{row[9]:,}",
            _number(row[11], ".2f"),
        ]
        for row in ask("FROM chung_gildea_table_7")
    ]
    caption = (
        "On held-out sentences. Projected gold comes from the English side, not from people. Chung "
        "and Gildea's F1 is on the Chinese Treebank, so it ranks nothing here."
    )
    header = [
        "language",
        "gold",
        "category",
        "method",
        "precision",
        "recall",
        "F1",
        "n",
        "published F1",
    ]
    return section(
        "Recovering empty categories from the source", [], [Table(caption, header, rows)], {}
    )


def _experiments(read: Read, ask: Ask, comparisons: pl.DataFrame, synthetic: bool) -> Section:
    names = (
        read("experiments")
        .filter(pl.col("remedy").is_null(), pl.col("method").ne_missing("from_english"))[
            "experiment"
        ]
        .to_list()
    )
    if len(names) < 2:
        return Section("")
    first = "baseline" if "baseline" in names else names[0]
    headline = ((pl.col("test_set") == "general") & (pl.col("metric") == "bleu")) | (
        (pl.col("test_set") == "null_subject")
        & pl.col("metric").is_in(["correct", "object_correct"])
    )
    tests = comparisons.filter(
        headline,
        pl.col("experiment").is_in(names),
        pl.col("architecture") == pl.col("other_architecture"),
        other_experiment=first,
    )
    columns = (
        "language, experiment, architecture, parameters, training_symbols_a_second, "
        "sentences_a_second, rerank_weight, published_bleu_zh, bleu, ci_low, ci_high"
    )
    forms = (",", ",.0f", ",.0f", "g", ".2f")
    costs = [
        [
            row[0],
            f"{row[1]} / {row[2]}",
            with_interval("bleu", *row[8:]),
            *map(_number, row[3:8], forms),
        ]
        for row in ask(f"SELECT {columns} FROM wang_table_5")
        if row[1] in names
    ]
    header = [
        "language",
        "system",
        "bleu",
        "parameters",
        "training symbols/s",
        "sentences/s",
        "reranking weight",
        "published bleu",
    ]
    scores = read("scores").filter(pl.col("experiment").is_in(names), test_set="null_subject")
    objects = ("object_correct",) * ("object_correct" in scores["metric"])
    return section(
        "The experiments side by side",
        sections.findings(tests.filter(pl.col("metric") != "object_correct")),
        [
            Table("On the general set. Wang et al.'s BLEU is on Chinese subtitles.", header, costs),
            sections.score_table(
                "On the null-subject set; n counts sites.",
                scores,
                (*sections.SUBJECT_METRICS[:-1], *objects),
                "correct",
            ),
            sections.comparison_table(
                f"Each minus {first}: BLEU on the general set, the rest on the null-subject set.",
                tests,
            ),
        ],
        {"experiment_verdicts": sections.verdict_figure(scores, synthetic)},
    )


def _heat_maps(maps: pl.DataFrame) -> list[HeatMap]:
    """Each model's first of each verdict comes before any model's second."""
    turn = pl.int_range(pl.len()).over("language", "experiment", "architecture", "verdict")
    kept = maps.with_row_index().sort(turn, maintain_order=True).head(_MOST_MAPS).sort("index")
    return [
        HeatMap(
            f"{row['language']}, {row['experiment']} / {row['architecture']}, {row['verdict']}: "
            f"{row['source']}",
            *(json.loads(row[column]) for column in ("symbols", "output_symbols", "weights")),
        )
        for row in kept.to_dicts()
    ]


def _attention(read: Read, ask: Ask) -> Section:
    cells: dict[tuple[str, ...], dict[str, str]] = {}
    for language, experiment, architecture, _, part, verdict, share, even, count in ask(
        "FROM attention_by_verdict WHERE test_set = 'null_subject' AND part <> 'verb'"
    ):
        own = cells.setdefault((language, f"{experiment} / {architecture}", part), {})
        own[verdict] = f"{share:.0%} [even: {even:.0%}, n={count:,}]"
    verdicts = ["correct", "undetermined", "wrong"]
    shares = Table(
        "The mean share of attention as the subject is written, on the null-subject set. Even is "
        "what that part would get if all symbols weighed the same.",
        ["language", "system", "part of the source", *verdicts],
        [[*key, *(own.get(verdict, "n/a") for verdict in verdicts)] for key, own in cells.items()],
    )
    checks = Table(
        "Synthetic pairs that differ only in the verb's person: both English subjects fit.",
        ["language", "system", "pairs", "the pronoun follows"],
        [
            [
                r["language"],
                f"{r['experiment']} / {r['architecture']}",
                f"{r['n']:,}",
                with_interval("share", r["follows"], r["ci_low"], r["ci_high"]),
            ]
            for r in read("interventions").to_dicts()
        ],
    )
    caution = "Attention shows where a model looks, not what decides. The intervention tests that."
    made = section("What the models attend to", [caution], [shares, checks], {})
    made.maps = _heat_maps(read("attention_maps"))
    return made


def _dropping(read: Read, ask: Ask) -> Section:
    rows = [
        [
            row[0],
            f"{row[1]} / {row[2]}",
            row[4],
            _number(row[10], ","),
            _number(row[5], ".1%"),
            _number(row[6], ".1%"),
            with_interval("gap", *row[7:10]),
        ]
        for row in ask("FROM drop_rates WHERE test_set = 'general'")
    ]
    caption = "English personal pronouns that the translation drops, on the general set."
    header = ["language", "system", "person", "n", "model", "references", "model minus references"]
    scores = read("scores").filter(pl.col("direction").str.starts_with("en-"), test_set="general")
    tables = [
        Table(caption, header, rows),
        sections.score_table("n counts sentences.", scores, ("bleu", "chrf"), "bleu"),
    ]
    return section("From English: are subjects dropped as people drop them?", [], tables, {})


def answers(read: Read, ask: Ask, comparisons: pl.DataFrame, synthetic: bool) -> list[Section]:
    """Only those that the study has results for."""
    found = [
        _recovery(ask),
        _experiments(read, ask, comparisons, synthetic),
        _attention(read, ask),
        _dropping(read, ask),
    ]
    return [made for made in found if made.tables]
