"""What `nsmt run` prints and writes of a study's results."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from nsmt_assets.cli.options import say
from nsmt_assets.phrases import counted
from nsmt_assets.pipeline.assets import queries
from nsmt_assets.pipeline.assets.summaries import REPORT
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.results import errors, formats
from nsmt_assets.results.wording import system_name

_SCORES = """
SELECT language, experiment, architecture, test_set, metric, value, stale, in_training FROM scores
WHERE metric IN ('restored', 'wrong', 'missing', 'bleu', 'chrf')
   OR (metric = 'she_of_gendered' AND n >= 10)
ORDER BY language, rowid
"""
_ERRORS = """
SELECT v.*, t.row_id AS id, t.speaker, t.context AS earlier_lines
FROM verdicts v JOIN scores s USING (language, system_id, test_set)
LEFT JOIN test_sentences t USING (sentence_id)
WHERE verdict IN ('wrong', 'missing') AND s.metric = 'wrong' AND NOT s.stale
ORDER BY output_id, verb_start
"""
_COLUMNS = {
    "restored": "restored%",
    "wrong": "wrong%",
    "missing": "missing%",
    "bleu": "BLEU",
    "chrf": "chrF",
    "she_of_gendered": "she%",
}
_Row = Mapping[str, Any]


def _rows(plan: StudyPlan, sql: str) -> list[dict[str, Any]]:
    names, rows = queries.query(plan.folder, sql)
    return [dict(zip(names, row, strict=True)) for row in rows]


def _main_sets(drawn: set[str]) -> dict[str, str]:
    """By metric, the drawn set that a system's first row shows."""
    verdicts = next((name for name in ("null_subject", "general") if name in drawn), None)
    words = next((name for name in ("general", "null_subject") if name in drawn), None)
    if not (verdicts and words):
        return {}
    shown = dict.fromkeys(("restored", "wrong", "missing"), verdicts)
    return shown | {"bleu": words, "chrf": words, "she_of_gendered": "gender"}


def _table_rows(scores: list[dict[str, Any]], main: Mapping[str, str]) -> Iterator[list[Any]]:
    """A row for each system on the drawn sets, and then on each other set."""
    groups: dict[tuple[str, str, str], list[_Row]] = {}
    for row in scores:
        is_main = row["test_set"] in main.values()
        if not is_main or main[row["metric"]] == row["test_set"]:
            name = " / ".join(filter(None, [row["experiment"], row["architecture"]]))
            key = row["language"], "" if is_main else row["test_set"], name
            groups.setdefault(key, []).append(row)
    for (language, test_set, name), own in sorted(groups.items(), key=lambda pair: pair[0][:2]):
        if test_set:
            name += f" on {test_set}"
        if any(row["stale"] for row in own):
            name += " (stale)"
        elif any(row["in_training"] for row in own):
            name += " (seen lines left out)"
        values = {
            row["metric"]: round(row["value"] * (100 if "%" in _COLUMNS[row["metric"]] else 1), 1)
            for row in own
        }
        yield [language, name, *map(values.get, _COLUMNS)]


def print_results(plan: StudyPlan, study: str) -> None:
    """`study` is the study as the user named it."""
    if not (scores := _rows(plan, _SCORES) if queries.exists(plan.folder) else []):
        return
    main = _main_sets({row["test_set"] for row in scores})
    rows, header = list(_table_rows(scores, main)), ["lang", "system", *_COLUMNS.values()]
    has_she = any(row[-1] is not None for row in rows)
    synthetic = [code for code in plan.languages if plan.is_synthetic(code)]
    click.echo(
        f"\nResults of {plan.study.name}"
        + (f" (synthetic data: {', '.join(synthetic)})" if synthetic else "")
    )
    width = len(header) - (not has_she)
    click.echo(formats.as_table(header[:width], [row[:width] for row in rows]))
    if main:
        verdicts, words = (main[name].replace("_", "-") for name in ("restored", "bleu"))
        lead = "Where no set is named, the" if any(" on " in row[1] for row in rows) else "The"
        click.echo(
            f"{lead} scores are on the {words} test set."
            if verdicts == words
            else f"{lead} verdicts are on the {verdicts} test set, "
            f"BLEU and chrF on the {words} one."
        )
    click.echo("restored% is the share of dropped subjects that the translation gets right.")
    if has_she:
        click.echo(
            "she% is of the he and she outputs where the source is ambiguous, if there are ten."
        )
    report = plan.folder / REPORT
    click.echo(
        f"\nReport:     {report if report.exists() else 'not built yet'}\n"
        f'Intervals:  nsmt sql {study} "SELECT * FROM scores"\n'
        f"Lineage:    nsmt ui {study}"
    )


def write_errors(plan: StudyPlan, path: Path) -> None:
    """Those of the systems whose scores are up to date."""
    rows = _rows(plan, _ERRORS) if queries.exists(plan.folder) else []
    lines = _rows(plan, "FROM test_sentences ORDER BY language, test_set, line") if rows else []
    earlier = {}
    for (_, name), group in groupby(lines, lambda row: (row["language"], row["test_set"])):
        if name not in plan.study.test_sets:
            continue
        own = list(group)
        sources, documents, speakers = (
            [row[k] for row in own] for k in ("source", "doc", "speaker")
        )
        for at, row in enumerate(own):
            earlier[row["sentence_id"]] = errors.earlier_lines(sources, documents, speakers, at)
    for row in rows:
        seed = f", seed {row['seed']}" if (row["seed"] or 1) != 1 else ""
        row["system"] = system_name(row["experiment"], row["architecture"]) + seed
        row["earlier_lines"] = earlier.get(row["sentence_id"], row["earlier_lines"])
        if len(plan.languages) > 1:
            row["test_set"] += f" ({row['language']})"
    errors.write_errors(path, errors.errors_in(rows))
    say(f"Wrote {counted(len(rows), 'error')} to {path}.")
