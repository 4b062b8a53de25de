"""A study's section on how its models were trained."""

from nsmt_assets.results.board import Record
from nsmt_assets.results.report import tables
from nsmt_assets.results.report.blocks import Cell, Curves, Fold, Section
from nsmt_assets.results.report.methods import number_cell
from nsmt_assets.results.report.results import Results, name_of
from nsmt_assets.results.wording import language_name

_COSTS = {
    "parameters": ("size", ","),
    "training_symbols_a_second": ("symbols trained a second", ",.0f"),
    "sentences_a_second": ("sentences translated a second", ",.0f"),
    "rerank_weight": ("reranking weight", "g"),
    "bleu": ("BLEU", ".1f"),
    "published_bleu": ("published BLEU", ".2f"),
}


def _curves(results: Results) -> list[Curves]:
    runs: dict[str, dict[tuple[str, int], list[Record]]] = {}
    for row in results.rows(
        "SELECT c.*, stale FROM learning_curves c "
        "LEFT JOIN checkpoints USING (language, experiment, architecture, seed) "
        "WHERE isfinite(valid_loss) ORDER BY c.rowid"
    ):
        name = name_of(row) + (" (stale)" if row["stale"] else "")
        runs.setdefault(row["language"], {}).setdefault((name, row["seed"]), []).append(row)
    names = list(dict.fromkeys(name for own in runs.values() for name, _ in own))
    return [
        Curves(
            language_name(language),
            [
                {
                    "name": name,
                    "look": names.index(name),
                    "points": [[row["updates"], round(row["valid_loss"], 3)] for row in rows],
                }
                for (name, _), rows in own.items()
            ],
        )
        for language, own in runs.items()
    ]


def section(results: Results) -> list[Section]:
    blocks: list[object] = []
    if curves := _curves(results):
        blocks += [
            "The loss is how badly a model predicts sentences that it was not trained on. A curve "
            "that is still falling at its end belongs to a model that more training would improve.",
            *curves,
        ]
    rows = [
        [
            Cell(language_name(row["language"])),
            Cell(
                name_of(row),
                marks=[mark for mark in ("stale", "oracle") if row[mark]],
            ),
            *(number_cell(row[column], form) for column, (_, form) in _COSTS.items()),
        ]
        for row in results.rows(
            "SELECT *, CASE language WHEN 'zh' THEN published_bleu_zh "
            "WHEN 'ja' THEN published_bleu_ja END AS published_bleu FROM wang_table_5"
        )
    ]
    header = list(map(Cell, ["language", "system", *(title for title, _ in _COSTS.values())]))
    caption = (
        "BLEU is on general sentences. A phrase-based model’s size counts its pairs of phrases, "
        "and any other’s its weights."
    )
    if any(row[-1] is not tables.NOTHING for row in rows):
        caption += " The published BLEU is Wang et al.’s, on subtitles in the same language."
    if costs := tables.narrow(caption, header, rows, 2):
        blocks.append(Fold("Each model’s size and speed", costs))
    return [Section("training", "How the training went", blocks, "Training")] if blocks else []
