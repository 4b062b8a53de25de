"""The report's sections: tables, figures, and only such findings as a test supports."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import polars as pl

from nsmt_assets.metrics.verdicts import GENDER_OUTCOMES, VERDICTS
from nsmt_assets.results import figures
from nsmt_assets.results.formats import with_interval

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ALPHA = 0.05
SUBJECT_METRICS = ("bleu", "stm", *VERDICTS, "thesis_missing")
GENDER_METRICS = ("she_of_gendered", "gendered", "cued_accuracy", "prefers_she", "it", "you")


@dataclass
class Table:
    caption: str
    header: Sequence[str]
    rows: list[list[str]]


@dataclass
class HeatMap:
    """The thesis's Figure 7. Drawn as a table, so that the reader's fonts serve any script."""

    caption: str
    source: list[str]
    output: list[str]
    weights: list[list[float]]


@dataclass
class Section:
    title: str
    findings: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    figures: dict[str, "Figure"] = field(default_factory=dict)
    maps: list[HeatMap] = field(default_factory=list)


def named(prefix: str = "") -> pl.Expr:
    return pl.concat_str(
        f"{prefix}experiment", f"{prefix}architecture", separator=" / ", ignore_nulls=True
    )


def _cell(row: dict[str, Any] | None, value: str = "value") -> str:
    return with_interval(row["metric"], row[value], row["ci_low"], row["ci_high"]) if row else "n/a"


def score_table(caption: str, scores: pl.DataFrame, metrics: Sequence[str], counted: str) -> Table:
    rows = []
    for group in scores.partition_by("language", "experiment", "architecture", maintain_order=True):
        found, first = {row["metric"]: row for row in group.to_dicts()}, group.row(0, named=True)
        marks = " (stale)" * bool(first["stale"]) + " (saw test data)" * bool(first["in_training"])
        count = f"{found[counted]['n']:,}" if counted in found else "0"
        rows.append(
            [
                first["language"],
                figures.system_name(first) + marks,
                count,
                *(_cell(found.get(m)) for m in metrics),
            ]
        )
    return Table(caption, ["language", "system", "n", *metrics], rows)


def comparison_table(caption: str, comparisons: pl.DataFrame) -> Table:
    rows = [
        [
            row["language"],
            row["first"],
            row["second"],
            row["metric"],
            _cell(row, "difference"),
            f"{row['p_holm']:.4f}",
            "yes" if row["p_holm"] < ALPHA else "no",
        ]
        for row in comparisons.with_columns(first=named(), second=named("other_")).to_dicts()
    ]
    return Table(
        f"{caption} By paired randomisation; p is Holm-corrected, and the interval is not.",
        ["language", "system", "minus", "metric", "difference", "p", f"p < {ALPHA}"],
        rows,
    )


def findings(comparisons: pl.DataFrame) -> list[str]:
    """For each pair and metric, the languages where it is higher, lower, or not shown to differ."""
    sentences = []
    pairs = comparisons.with_columns(first=named(), second=named("other_"))
    for (first, second, metric), rows in pairs.group_by(
        "first", "second", "metric", maintain_order=True
    ):
        sure = pl.col("p_holm") < ALPHA
        outcomes = {
            "higher": sure & (pl.col("difference") > 0),
            "lower": sure & (pl.col("difference") < 0),
            "not shown to differ": ~sure,
        }
        parts = [
            f"{word} in {', '.join(found)}"
            for word, test in outcomes.items()
            if (found := rows.filter(test)["language"].to_list())
        ]
        sentences.append(f"{first} against {second}: {metric} is {'; '.join(parts)}.")
    return sentences


def verdict_figure(scores: pl.DataFrame, synthetic: bool) -> "Figure | None":
    shares = scores.filter(pl.col("metric").is_in(VERDICTS)).with_columns(
        panel="language", bar=named()
    )
    return (
        figures.stacked_shares(shares, VERDICTS, "Verdicts on dropped subjects", synthetic)
        if shares.height
        else None
    )


def bleu_figure(scores: pl.DataFrame, synthetic: bool) -> "Figure | None":
    bleu = scores.filter(metric="bleu").with_columns(panel="language", bar=named())
    return (
        figures.intervals(bleu, "BLEU, with its 95% interval", synthetic) if bleu.height else None
    )


def gender_figure(details: pl.DataFrame, cue: str, synthetic: bool) -> "Figure | None":
    """The thesis's Figure 13."""
    shares = details.filter(pl.col("slice").str.starts_with(f"cue={cue},")).sort(
        "language", "slice", maintain_order=True
    )
    if shares.is_empty():
        return None
    panel = pl.format(
        "{}: the reference says {} (n={})",
        "language",
        pl.col("slice").str.extract(r"reference=(\w+)"),
        "n",
    )
    return figures.stacked_shares(
        shares.with_columns(panel=panel, bar=named()),
        GENDER_OUTCOMES,
        f"The subject chosen in {cue} sentences",
        synthetic,
    )


def section(
    title: str, found: list[str], tables: list[Table], drawn: dict[str, "Figure | None"]
) -> Section:
    """Without its empty tables and figures."""
    filled = [table for table in tables if table.rows]
    return Section(
        title,
        found if filled else ["There are no results for this question."],
        filled,
        {name: f for name, f in drawn.items() if f},
    )
