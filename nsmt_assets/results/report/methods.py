"""A study's sections on recovering pronouns, on attention, and on translating from English."""

import json

from nsmt_assets.results import wording
from nsmt_assets.results.board import Row, Score
from nsmt_assets.results.report import tables
from nsmt_assets.results.report.blocks import FEWEST, Cell, Heading, HeatMap, HeatMaps, Section
from nsmt_assets.results.report.results import Results, name_of
from nsmt_assets.results.report.tables import NOTHING, narrow, score_cell
from nsmt_assets.results.wording import figure, language_name

_MOST_MAPS = 60
_GOLD = {
    "human": "labels by people",
    "projected": "labels worked out from the English, not by people",
    "synthetic": "synthetic labels",
}
_PARTS = {
    "verb_ending": "the verb’s ending",
    "gender_cue": "words that show gender",
    "earlier_sentences": "the sentences before",
    "restored_pronoun": "the pronoun put in",
}


def number_cell(value: float | None, form: str) -> Cell:
    return NOTHING if value is None else Cell(format(value, form), order=value)


def recovery(results: Results) -> list[Section]:
    groups: dict[tuple[str, str], list[list[Cell]]] = {}
    for row in results.rows("SELECT *, f1 AS value FROM chung_gildea_table_7 WHERE n > 0"):
        groups.setdefault((row["language"], row["gold"]), []).append(
            [
                Cell(row["category"]),
                Cell(row["method"], marks=results.marks("recovery_models", row["language"])),
                NOTHING if row["f1"] is None else score_cell("f1", Score.of(row), with_n=True),
                *(
                    number_cell(row[name], ".2f")
                    for name in ("precision", "recall", "published_f1")
                ),
            ]
        )
    header = list(map(Cell, ["label", "method", "F1", "precision", "recall", "published F1"]))
    intro = (
        "Some remedies first mark the gaps in the source: *pro* for a dropped pronoun, *PRO* for "
        "the silent subject of an infinitive. Precision is the share of a method’s marks that are "
        "right, recall the share of the n true gaps that it finds, and F1 combines the two. Chung "
        "and Gildea’s published F1 is on the Chinese Treebank, so it ranks nothing here."
    )
    found = [
        table
        for (code, gold), rows in groups.items()
        for table in narrow(
            f"{language_name(code)}, against {_GOLD.get(gold, gold)}.", header, rows, 2
        )
    ]
    title = "Can the gaps be found from the source alone?"
    return [Section("recovery", title, [intro, *found], "Recovery")] if found else []


def _model(results: Results, row: Row) -> list[Cell]:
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


def attention(results: Results) -> list[Section]:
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
    blocks: list[object] = [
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
    if maps := _heat_maps(results):
        blocks.append(HeatMaps(maps))
    intro = (
        "Attention is the weight that a model gives each piece of the source as it writes a word. "
        "It shows where the model looks, and not what decides. Changing the verb tests that."
    )
    title = "What do the models look at?"
    return [Section("attention", title, [intro, *blocks], "Attention")] if blocks else []


def from_english(results: Results) -> list[Section]:
    blocks: list[object] = []
    for board in results.boards:
        if board.into_english or board.test_set != "general":
            continue
        rows = []
        for system in board.ranked:
            for person in (None, *wording.PERSONS):
                part = person and f"agreement={person}"
                ours, theirs, gap = (
                    system.score(m, part) for m in ("dropped", "human_dropped", "drop_gap")
                )
                if ours and theirs and gap and ours.n >= FEWEST:
                    rows.append(
                        [
                            tables.name_cell(system),
                            Cell(wording.PERSONS[person] if person else "all"),
                            *(
                                Cell(figure("share", s.value), [f"n = {s.n:,}"], s.value)
                                for s in (ours, theirs)
                            ),
                            Cell(
                                tables.signed("gap", gap.value),
                                score_cell("gap", gap).below,
                                gap.value,
                            ),
                        ]
                    )
        caption = (
            "The share of English subject pronouns, such as “I” and “they”, that the translation "
            f"drops. A pronoun with under {FEWEST} cases is left out."
        )
        header = list(map(Cell, ["system", "pronoun", "the model", "people", "gap in points"]))
        blocks += [
            Heading(f"English into {language_name(board.language)}"),
            *narrow(caption, header, rows, 2),
            *tables.scores("Overall quality.", board, tables.whole("bleu", "chrf", *board.plugins)),
        ]
    title = "From English: do models drop subjects as people do?"
    return [Section("from-english", title, blocks, "From English")] if blocks else []
