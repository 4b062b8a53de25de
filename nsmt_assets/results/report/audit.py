"""The section on a blind audit: the corrected ranking, and where the scorer went wrong."""

from collections.abc import Sequence

from nsmt_assets.metrics.correction import CORRECTED
from nsmt_assets.phrases import listed
from nsmt_assets.results import audit_notes, wording
from nsmt_assets.results.board import Board, Score
from nsmt_assets.results.report import plots, tables
from nsmt_assets.results.report.answer import board_name
from nsmt_assets.results.report.blocks import Cell, Finding, Fold, Heading, PlotRow, Section, Table
from nsmt_assets.results.wording import figure
from nsmt_assets.review.findings import Findings


def _leader(board: Board) -> Finding:
    ranks = board.corrected_ranks
    best, *others = (system for system in board.ranked_by_audit if system.name in ranks)
    text = f"{best.marked} restores {figure(CORRECTED, best[CORRECTED].value)}."
    if not others:
        return Finding(f"Corrected, {text}")
    if ranks[best.name] == (1, 1):
        return Finding(f"Corrected, {best.marked} is best.", text)
    rivals = listed((own.marked for own in others if ranks[own.name][0] == 1), 4)
    if rivals:
        text += f" {rivals} could be first too."
    return Finding("Corrected, no one system is shown to be best.", text)


def _ranking(board: Board, findings: Findings) -> list[object]:
    if not board.corrected_ranks:
        return ["No system has a corrected score yet."]
    rows, points = [], []
    for system in board.ranked_by_audit:
        if not (own := findings.scores.get(system.name)):
            continue
        ranks = board.corrected_ranks.get(system.name)
        rank, marks = wording.rank(ranks), [*system.marks, *board.audit_marks]
        alone = Score(own.sheet_value, own.sheet_low, own.sheet_high, own.n)
        scores = system[CORRECTED], system.score("restored"), alone
        rows.append(
            [
                tables.rank_cell(ranks),
                Cell(system.name, marks=marks),
                *(tables.score_cell(CORRECTED, score) for score in scores),
                Cell(f"{own.n:,}", order=own.n),
            ]
        )
        shown = [figure(CORRECTED, score.value) if score else "–" for score in scores[:2]]
        points.append(PlotRow(system.name, marks, plots.point(CORRECTED, scores[0]), rank, shown))
    names = ["rank", "system", "corrected", "scorer alone", "audit alone", "lines judged"]
    title = "Dropped subjects restored, corrected by the audit"
    caption = "The line is the 95% interval, which covers the scorer’s mistakes."
    return [
        _leader(board),
        plots.dots(title, caption, points, ["corrected", "scorer"]),
        Table(f"Corrected is {audit_notes.meaning(board)}", list(map(Cell, names)), rows, 2),
    ]


def _mistakes(findings: Findings) -> list[object]:
    names, counts = audit_notes.confusion(findings)
    confusion = Table(
        "The answers, with a row for the scorer’s verdict and a column for the judge’s. “Not a "
        "site” means that the verb has no dropped subject.",
        list(map(Cell, names)),
        [
            [Cell(str(name)), *(Cell(str(n), order=int(str(n))) for n in row)]
            for name, *row in counts
        ],
    )
    rows = [
        [
            Cell(str(own.line), order=own.line),
            *map(Cell, (own.source, own.verb, own.output, own.scorer, own.verdict)),
        ]
        for own in findings.disagreements
    ]
    header = list(map(Cell, ["line", "source", "verb", "output", "scorer", "judge"]))
    differing = Table("", header, rows, look="words")
    blocks: list[object] = [
        Finding("How far the scorer can be trusted here.", "", audit_notes.accuracy(findings)),
        confusion,
    ]
    if rows:
        blocks.append(Fold(f"Disagreements that change a score ({len(rows):,})", [differing]))
    return blocks


def section(boards: Sequence[Board]) -> list[Section]:
    blocks: list[object] = []
    for board in boards:
        if board.audit:
            if len(boards) > 1:
                blocks.append(Heading(board_name(board, boards)))
            blocks += [*_ranking(board, board.audit), *_mistakes(board.audit)]
    intro = (
        "A judge read a random sample of the lines, and saw neither the systems’ names nor the "
        "scorer’s verdicts. The scorer’s mistakes there correct its score on all the lines."
    )
    title = "The scores, corrected by an audit"
    return [Section("audit", title, [intro, *blocks], "Audit")] if blocks else []
