"""The report: one HTML file with nothing to fetch."""

import base64
import io
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from nsmt_assets.locations import BUNDLED
from nsmt_assets.results import database, figures, questions, schema, sections
from nsmt_assets.results.sections import Section
from nsmt_assets.subjects.languages.registry import rules_for

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_SITES = 40_000
_SITE_COLUMNS = [
    "language",
    "system",
    "test_set",
    "verdict",
    "person",
    "line",
    "source",
    "reference",
    "output",
    "detail",
    "verb_start",
    "verb_end",
    "subject_start",
    "subject_end",
]


def _as_image(figure: "Figure") -> str:
    drawn = io.BytesIO()
    figures.save(figure, drawn, "svg")
    return f"data:image/svg+xml;base64,{base64.b64encode(drawn.getvalue()).decode()}"


def _render(title: str, notices: list[str], parts: list[Section], verdicts: pl.DataFrame) -> str:
    from jinja2 import Environment, StrictUndefined

    shown = verdicts.with_columns(system=sections.named())
    if shown.height > _MOST_SITES:
        # Errors are what a reader browses for, so they are the last to be left out.
        shown = (
            shown.sample(fraction=1, shuffle=True, seed=1)
            .sort(pl.col("verdict") == "correct", maintain_order=True)
            .head(_MOST_SITES)
        )
    shown = shown.select(_SITE_COLUMNS).sort("language", "test_set", "line", "verb_start", "system")
    # Sentences repeat from system to system, so each cell is an index into one list of values.
    values: dict[object, int] = {}
    rows = [[values.setdefault(cell, len(values)) for cell in row] for row in shown.rows()]
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["image"] = _as_image
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    template = environment.from_string((BUNDLED / "report.html.jinja").read_text(encoding="utf-8"))
    sites = {"columns": _SITE_COLUMNS, "values": list(values), "rows": rows}
    return template.render(
        title=title,
        notices=notices,
        sections=parts,
        sites=sites,
        left_out=verdicts.height - shown.height,
    )


def _unvalidated(languages: Sequence[str]) -> list[str]:
    return [
        f"The sites of '{code}' come from a generic rule that is unvalidated." for code in languages
    ]


def _without_agreement(languages: Sequence[str]) -> list[str]:
    return [
        f"In '{code}' a verb admits any subject, so none is wrong. Read `correct`: the share of "
        "dropped subjects that are restored as in the reference."
        for code in languages
        if not rules_for(code).verbs_agree
    ]


def study_report(path: Path) -> tuple[str, dict[str, "Figure"]]:
    """The page, and its figures by name."""
    with database.reading(path) as connection:

        @cache
        def read(table: str) -> pl.DataFrame:
            shape = schema.frame(table, []).schema
            columns = ", ".join(
                f'"{name}"' + "::TEXT" * (kind == pl.String) for name, kind in shape.items()
            )
            return pl.DataFrame(
                connection.execute(f"SELECT {columns} FROM {table}").fetchall(),
                schema=shape,
                orient="row",
            )

        corpora, notices = read("corpora"), []
        if synthetic := corpora.filter("synthetic")["language"].to_list():
            notices.append(
                f"Synthetic data ({', '.join(synthetic)}): these sentences come from the starter "
                "grammar, and the results say nothing about real text."
            )
        notices += _unvalidated(corpora.filter(~pl.col("validated"))["language"].to_list())
        notices += _without_agreement(corpora["language"].to_list())
        if oracles := read("experiments").filter("oracle")["experiment"].to_list():
            notices.append(
                f"Oracle ({', '.join(oracles)}): its test labels were taken from the references, "
                "so "
                "its scores are a ceiling, not a result."
            )
        if (
            unfinished := read("partitions")
            .filter(pl.col("state") != "fresh")["state"]
            .value_counts(sort=True)
            .rows()
        ):
            notices.append(
                "Some partitions are not fresh "
                f"({', '.join(f'{n} {state}' for state, n in unfinished)}). `nsmt status` says "
                "why."
            )
        parts = questions.answers(
            read, lambda sql: connection.execute(sql).fetchall(), bool(synthetic)
        )
        first_seeds = read("verdicts").filter(
            pl.col("seed").eq_missing(pl.col("seed").min().over("experiment"))
        )
        page = _render(f"Study {read('about')['study'][0]}", notices, parts, first_seeds)
    return page, {name: figure for part in parts for name, figure in part.figures.items()}


def score_report(
    results: Sequence[Mapping[str, Any]],
    language: str,
    sources: Sequence[str],
    references: Sequence[str],
    outputs: Mapping[str, Sequence[str]],
) -> str:
    """The page for what `nsmt_assets.score` gave."""
    scores, details, tests, sites = [], [], [], []
    for result in results:
        labels = {"language": language, "experiment": result["hyp"], "test_set": "given"}
        scores += [
            labels
            | {
                "metric": name,
                "value": result[name],
                "ci_low": low,
                "ci_high": high,
                "n": result["n"][name],
            }
            for name, (low, high) in result["intervals"].items()
        ]
        details += [labels | found for found in result["slices"]]
        tests += [
            labels | found | {"other_experiment": found["against"]}
            for found in result["comparisons"]
        ]
        for site in result["site_verdicts"]:
            texts = (
                lines[site["line"] - 1] for lines in (sources, references, outputs[result["hyp"]])
            )
            sites.append(
                labels | site | dict(zip(("source", "reference", "output"), texts, strict=True))
            )
    table, by_slice, compared = (
        schema.frame("scores", scores),
        schema.frame("score_details", details),
        schema.frame("comparisons", tests),
    )
    parts = [
        sections.section(
            "Scores",
            sections.findings(compared.filter(pl.col("metric").is_in(["bleu", "correct"]))),
            [
                sections.score_table(
                    "n counts sites.", table, ("chrf", *sections.SUBJECT_METRICS), "correct"
                ),
                sections.comparison_table("Each system minus the earlier ones.", compared),
            ],
            {
                "verdicts": sections.verdict_figure(table, False),
                "bleu": sections.bleu_figure(table, False),
            },
        )
    ]
    if table.filter(metric="he").height:
        gender = sections.score_table(
            "Where the reference says he or she and the source subject does not.",
            table,
            sections.GENDER_METRICS,
            "he",
        )
        parts.append(
            sections.section(
                "Gender",
                [],
                [gender],
                {
                    cue: sections.gender_figure(by_slice, cue, False)
                    for cue in ("ambiguous", "cued")
                },
            )
        )
    return _render(
        "Dropped subjects",
        _unvalidated([] if results[0]["validated"] else [language])
        + _without_agreement([language]),
        parts,
        schema.frame("verdicts", sites),
    )
