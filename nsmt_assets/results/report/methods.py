"""A study's sections on recovering pronouns, and on translating from English."""

from nsmt_assets.metrics.slices import Facet
from nsmt_assets.results import wording
from nsmt_assets.results.board import Score
from nsmt_assets.results.report import tables
from nsmt_assets.results.report.blocks import (
    FEWEST,
    Cell,
    Heading,
    Section,
)
from nsmt_assets.results.report.results import Results
from nsmt_assets.results.report.tables import NOTHING, narrow, score_cell
from nsmt_assets.results.wording import figure, language_name

_GOLD = {
    "human": "labels by people",
    "projected": "labels worked out from the English, not by people",
    "synthetic": "synthetic labels",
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


def from_english(results: Results) -> list[Section]:
    blocks: list[object] = []
    for board in results.boards:
        if board.into_english or board.test_set != "general":
            continue
        rows = []
        for system in board.ranked:
            for person in (None, *wording.PERSONS):
                part = person and Facet.AGREEMENT.at(person)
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
