"""A study's section on where its models look as they write a subject."""

import json
from collections.abc import Iterator
from typing import Any

from nsmt_assets.results.board import Record, Score
from nsmt_assets.results.report.blocks import (
    FEWEST,
    Cell,
    Finding,
    Fold,
    HeatMap,
    HeatMaps,
    Section,
)
from nsmt_assets.results.report.results import Results, name_of
from nsmt_assets.results.report.tables import NOTHING, narrow, score_cell
from nsmt_assets.results.wording import language_name

_MOST_MAPS = 60
_PARTS = {
    "verb_ending": "the verb’s ending",
    "gender_cue": "words that show gender",
    "earlier_sentences": "the sentences before",
    "restored_pronoun": "the pronoun put in",
}


def _model(results: Results, row: Record) -> list[Cell]:
    marks = results.marks(f"{row['experiment']}/attention", row["language"], row["architecture"])
    return [Cell(language_name(row["language"])), Cell(name_of(row), marks=marks)]


def _heat_maps(results: Results) -> list[HeatMap]:
    """Each model's first of each verdict comes before any model's second."""
    alike = "language, experiment, architecture, verdict"
    turn = f"row_number() OVER (PARTITION BY {alike} ORDER BY rowid)"
    kept = f"SELECT rowid AS place, * FROM attention_maps ORDER BY {turn}, place LIMIT {_MOST_MAPS}"
    return [
        HeatMap(
            ", ".join(part for cell in _model(results, row) for part in (cell.text, *cell.marks))
            + f", {row['verdict']}: {row['source']}",
            *(json.loads(row[column]) for column in ("symbols", "output_symbols", "weights")),
        )
        for row in results.rows(f"FROM ({kept}) ORDER BY place")
    ]


def _span(rows: list[dict[str, Any]], column: str) -> str:
    return " to ".join(
        dict.fromkeys(f"{end(row[column] for row in rows):.0%}" for end in (min, max))
    )


def _attention_findings(results: Results) -> Iterator[Finding]:
    is_stale = any(row["asset"].endswith("/attention") for row in results.unfinished)
    stale = " (partly stale)" if is_stale else ""
    if rows := results.rows(
        f"FROM attention_by_verdict WHERE test_set = 'null_subject' AND n >= {FEWEST} "
        "AND part = 'verb_ending' AND verdict = 'correct'"
    ):
        yield Finding(
            f"As a model writes a correct subject, {_span(rows, 'share')} of its attention is on "
            f"the verb’s ending{stale}.",
            f"An even spread would put {_span(rows, 'if_even')} there.",
        )
    if rows := results.rows("FROM interventions WHERE n > 0"):
        yield Finding(
            f"When only the verb’s person is changed, the subject follows in "
            f"{_span(rows, 'follows')} of the cases{stale}.",
            "Those sentences are synthetic.",
        )


def section(results: Results) -> list[Section]:
    verdicts = ["correct", "undetermined", "wrong"]
    shares: dict[tuple[str, str, str], list[Cell]] = {}
    for row in results.rows(
        f"FROM attention_by_verdict WHERE test_set = 'null_subject' AND n >= {FEWEST}"
    ):
        if row["part"] in _PARTS and row["verdict"] in verdicts:
            empty = [*_model(results, row), Cell(_PARTS[row["part"]]), *[NOTHING] * len(verdicts)]
            cells = shares.setdefault((row["language"], name_of(row), row["part"]), empty)
            below = [f"even: {row['if_even']:.0%}", f"n = {row['n']:,}"]
            cells[3 + verdicts.index(row["verdict"])] = Cell(
                f"{row['share']:.0%}", below, row["share"]
            )
    checks = [
        [*_model(results, row), score_cell("share", Score.of(row), with_n=True)]
        for row in results.rows("SELECT *, follows AS value FROM interventions WHERE n > 0")
    ]
    exact = [
        *narrow(
            "The share of attention on each part of the source as the subject is written, by "
            "verdict. “Even” is what the part would get if all weighed the same. A verdict with "
            f"under {FEWEST} cases is left out.",
            list(map(Cell, ["language", "system", "part of the source", *verdicts])),
            list(shares.values()),
            3,
        ),
        *narrow(
            "Synthetic pairs of sentences that differ only in the verb’s person. The subject "
            "follows the verb when it fits in both.",
            list(map(Cell, ["language", "system", "the subject follows the verb"])),
            checks,
            2,
        ),
    ]
    blocks: list[object] = [*_attention_findings(results)]
    blocks += [Fold("Each model’s figures", exact)] if exact else []
    if maps := _heat_maps(results):
        blocks.append(HeatMaps(maps))
    intro = (
        "Attention is the weight that a model gives each piece of the source as it writes a word. "
        "It shows where the model looks, and not what decides. Changing the verb tests that."
    )
    if results.rows("FROM attention_by_verdict WHERE architecture = 'phrase' LIMIT 1"):
        intro += " A phrase-based model has none, so the source phrase that it used stands in."
    title = "What do the models look at?"
    return [Section("attention", title, [intro, *blocks], "Attention")] if blocks else []
