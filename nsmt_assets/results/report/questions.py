"""The thesis's questions: how often subjects are dropped, and which kind of model restores them."""

from collections.abc import Iterable, Iterator

from nsmt_assets.phrases import counted, listed
from nsmt_assets.results import wording
from nsmt_assets.results.board import Board, Score, System
from nsmt_assets.results.report import plots, tables
from nsmt_assets.results.report.blocks import FEWEST, Cell, Finding, Fold, PlotRow, Section
from nsmt_assets.results.report.remedies import plain_experiments
from nsmt_assets.results.report.results import Results
from nsmt_assets.results.wording import architecture_name, figure, language_name

_COMPARISONS = {
    "Does attention help?": [("lstm_attention", "lstm")],
    "Does the Transformer do better?": [("transformer", "lstm_attention"), ("transformer", "lstm")],
    "Does a fine-tuned model do better?": [("pretrained", "transformer")],
    "Does a phrase-based model do as well?": [("phrase", "transformer")],
}
_OTHER_KINDS = {
    "phrase": "A phrase-based model is no neural network: it joins phrases seen in its corpus.",
    "pretrained": "A fine-tuned model was first trained by others, on other text.",
}


def _frequency_finding(shares: dict[str, Score]) -> Finding:
    order = sorted(shares, key=lambda name: shares[name].value)
    (least, low), (most, high) = ((name, shares[name]) for name in (order[0], order[-1]))
    if least == most:
        return Finding(f"{most} drops {figure('share', high.value)} of its subjects.")
    overlap = low.high is None or high.low is None or low.high >= high.low
    return Finding(
        f"The share dropped runs from {figure('share', low.value)} in {least} to "
        f"{figure('share', high.value)} in {most}.",
        "Those two intervals "
        + ("overlap, so no difference is shown." if overlap else "do not overlap."),
    )


def frequency(results: Results) -> list[Section]:
    census: dict[str, dict[str, Score]] = {}
    for row in results.rows(
        "SELECT *, null_share AS value, null_clauses + overt_clauses + shared_clauses AS n "
        f"FROM census WHERE n >= {FEWEST} ORDER BY agreement <> 'all'"
    ):
        census.setdefault(row["language"], {})[row["agreement"]] = Score.of(row)
    if not census:
        return []
    persons = [name for name in wording.PERSONS if name != "unknown"]
    marks = {code: results.marks("census", code) for code in census}
    points = [
        PlotRow(
            language_name(code),
            marks[code],
            plots.point("share", own["all"]),
            figures=[figure("share", own["all"].value), f"{own['all'].n:,}"],
        )
        for code, own in census.items()
    ]
    rows = [
        [
            Cell(language_name(code), marks=marks[code]),
            *(tables.score_cell("share", own.get(name), with_n=True) for name in persons),
        ]
        for code, own in census.items()
    ]
    header = [Cell("language"), *(Cell(wording.PERSONS[name]) for name in persons)]
    caption = "In a sample of each corpus. n counts the clauses that can have a subject."
    blocks = [
        _frequency_finding(
            {
                language_name(c) + (" (stale)" if marks[c] else ""): own["all"]
                for c, own in census.items()
            }
        ),
        plots.dots("Subjects that are dropped", caption, points, ["dropped", "n"]),
        *tables.narrow(
            f"By who the subject is, where there are {FEWEST} clauses or more.", header, rows
        ),
    ]
    return [Section("frequency", "How often are subjects dropped?", blocks, "Frequency")]


def _pair(board: Board, ours: System, theirs: System) -> str | None:
    parts, stale = [], "stale" in (*ours.marks, *theirs.marks)
    for metric, what in (("restored", "restored subjects"), ("bleu", "BLEU")):
        if gap := board.gap(ours, theirs, metric):
            sure = "significant" if gap.is_shown else "not significant"
            parts.append(f"{what} {tables.signed(metric, gap.value)} points ({sure})")
            stale |= gap.stale
    if not parts:
        return None
    return ", ".join(parts) + (" (stale)" if stale else "")


def _models(results: Results) -> Iterator[tuple[str, Board, dict[str | None, System]]]:
    plain = plain_experiments(results)
    for board in results.main:
        for name in plain:
            where = language_name(board.language) + (f", {name}" if len(plain) > 1 else "")
            yield where, board, {s.architecture: s for s in board.systems if s.experiment == name}


def _best_model(where: str, board: Board, models: Iterable[System]) -> Finding | None:
    scored = [system for system in models if system.score("restored")]
    if len(scored) < 2:
        return None
    best, *others = sorted(scored, key=lambda system: -system["restored"].value)
    gaps = {own: board.gap(best, own, "restored") for own in others}
    close = [own for own, gap in gaps.items() if not (gap and gap.is_shown and gap.value > 0)]
    name = architecture_name(str(best.architecture))
    text = f"restores {figure('restored', best['restored'].value)} of the dropped subjects"
    marks = listed(dict.fromkeys(mark for own in scored for mark in own.marks))
    note = f" ({marks})" if marks else ""
    if not close:
        return Finding(f"{where}: the {name} does best{note}.", f"It {text}.")
    rivals = listed(f"the {architecture_name(str(own.architecture))}" for own in close)
    return Finding(
        f"{where}: no kind of model is shown to do best{note}.",
        f"The {name} {text}, but is not significantly ahead of {rivals}.",
    )


def architectures(results: Results) -> list[Section]:
    alone = [
        f"{where}: it restores {figure('restored', score.value)} of "
        f"{counted(score.n, 'dropped subject')}"
        f"{' (stale)' if 'stale' in models['lstm'].marks else ''}."
        for where, _, models in _models(results)
        if "lstm" in models and (score := models["lstm"].score("restored"))
    ]
    bests = (_best_model(where, board, own.values()) for where, board, own in _models(results))
    blocks: list[object] = [*filter(None, bests)]
    blocks += [Finding("How well does a plain LSTM do?", "", alone)] if alone else []
    for question, pairs in _COMPARISONS.items():
        answers = [
            f"{where}, against the {architecture_name(b)}: {text}."
            for where, board, models in _models(results)
            for a, b in pairs
            if a in models and b in models and (text := _pair(board, models[a], models[b]))
        ]
        blocks += [Finding(question, "", answers)] if answers else []
    intro = (
        "A plain LSTM sums up the whole source before it writes a word. Attention lets a model "
        "look back at each source word as it writes, and a Transformer is built of attention "
        "alone."
    )
    kinds = {kind for _, _, models in _models(results) for kind in models}
    intro += "".join(f" {text}" for kind, text in _OTHER_KINDS.items() if kind in kinds)
    intro += " These models were trained with no remedy."
    title = "Which kind of model does best?"
    return [Section("models", title, [intro, *blocks], "Models")] if blocks else []


def outside_systems(results: Results) -> list[object]:
    if not (systems := results.rows("FROM systems")):
        return []
    columns = ["system", "kind", "origin", "version", "date", "prompt"]
    rows = [
        [Cell(row[name]) if row[name] else tables.NOTHING for name in columns] for row in systems
    ]
    notes = tables.narrow("As the study notes them.", list(map(Cell, columns)), rows, look="words")
    return [systems[0]["warning"], Fold("The outside systems", notes)]
