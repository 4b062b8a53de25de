"""A study's section on whether its models prefer the right subject to a wrong one."""

from nsmt_assets.results.board import Record, Score
from nsmt_assets.results.report.blocks import FEWEST, Cell, Finding, Fold, PlotRow, RowPlot, Section
from nsmt_assets.results.report.methods import number_cell
from nsmt_assets.results.report.plots import dots, point, share_axis
from nsmt_assets.results.report.results import Results, name_of
from nsmt_assets.results.report.tables import NOTHING, narrow, score_cell
from nsmt_assets.results.wording import figure, language_name

_KINDS = ("person", "number", "gender")
_INTRO = (
    "This test reads no translation, so it is a check on the scores above. A model is shown the "
    "reference, and rivals to it: the same sentence with a subject that the source rules out. It "
    "passes if it finds the reference more likely than every rival. Against one rival, guessing "
    "would pass half of the time."
)


def _by_model(results: Results, language: str) -> list[dict[str, Record]]:
    """Each model's rows by contrast, the best model first. Gender has a test set of its own."""
    models: dict[str, dict[str, Record]] = {}
    for row in results.rows(
        f"SELECT *, accuracy AS value FROM contrastive_scores WHERE n >= {FEWEST} AND "
        "(test_set = 'null_subject' OR test_set = 'gender' AND contrast = 'gender') "
        "ORDER BY test_set DESC, rowid"
    ):
        if row["language"] == language:
            models.setdefault(name_of(row), {})[row["contrast"]] = row
    return sorted((m for m in models.values() if "all" in m), key=lambda m: -m["all"]["value"])


def _example(results: Results) -> list[Finding]:
    return [
        Finding("For example,", f"a rival to “{row['reference']}” is “{row['rival']}”")
        for row in results.rows(
            "FROM contrastive_pairs WHERE contrast = 'person' "
            "ORDER BY abs(length(reference) - 25), rowid LIMIT 1"
        )
    ]


def _blocks(results: Results, language: str) -> list[object]:
    points, rows = [], []
    for model in _by_model(results, language):
        whole, score = model["all"], Score.of(model["all"])
        asset = f"{whole['experiment']}/contrastive_test"
        marks = results.marks(asset, language, whole["architecture"])
        if results.experiments.get(whole["experiment"], {}).get("oracle"):
            marks.append("oracle")
        figures = [figure("share", whole[column]) for column in ("value", "restored")]
        points.append(PlotRow(name_of(whole), marks, point("share", score), figures=figures))
        rows.append(
            [
                Cell(name_of(whole), marks=marks),
                *(
                    score_cell("share", Score.of(model[kind]), True) if kind in model else NOTHING
                    for kind in ("all", *_KINDS)
                ),
                number_cell(whole["agreement"], ".1%"),
            ]
        )
    if not rows:
        return []
    header = ["system", "all rivals", *(f"wrong {kind}" for kind in _KINDS), "agreement"]
    caption = (
        "Agreement is the share of dropped subjects that a model both passes and restores, or "
        f"neither. A kind of rival with under {FEWEST} cases is left out."
    )
    return [
        dots(
            f"The reference is preferred: {language_name(language)}",
            "“Restored” is the score of the model’s own translations, on the same subjects.",
            points,
            ["passes", "restored"],
        ),
        Fold("By the kind of rival", narrow(caption, list(map(Cell, header)), rows)),
    ]


def section(results: Results) -> list[Section]:
    languages = dict.fromkeys(board.language for board in results.main)
    if not (blocks := [block for code in languages for block in _blocks(results, code)]):
        return []
    share_axis([block for block in blocks if isinstance(block, RowPlot)])
    title = "Do the models prefer the right subject?"
    return [Section("contrasts", title, [_INTRO, *_example(results), *blocks], "Preference")]
