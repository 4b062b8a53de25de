"""Tables for a paper: as wide as a column, with a caption that says how to get them again."""

from collections.abc import Collection, Sequence

from nsmt_assets.metrics.correction import CORRECTED
from nsmt_assets.phrases import counted
from nsmt_assets.results import audit_notes, latex, ranking, wording
from nsmt_assets.results.board import Board, Gap, Score
from nsmt_assets.results.wording import language_name, metric_name, number


def provenance(boards: Sequence[Board], metrics: Sequence[str]) -> str:
    """The end of a caption: whether the data is made up, and the metrics' signatures."""
    parts = ["Synthetic data."] if any(board.synthetic for board in boards) else []
    for metric in metrics:
        if found := dict.fromkeys(filter(None, (own.signatures.get(metric) for own in boards))):
            parts.append(f"Signature of {metric_name(metric)}: {'; '.join(found)}.")
    return " ".join(parts)


def _title(metric: str, title: str | None = None) -> str:
    unit = " (%)" if wording.is_share(metric) else ""
    return latex.escaped((title or metric_name(metric)) + unit)


def _cell(metric: str, score: Score | None, has_interval: bool) -> str:
    if score is None:
        return "--"
    ends = (score.low, score.high) if has_interval else (None, None)
    low, high = (None if end is None else number(metric, end) for end in ends)
    return latex.with_interval(number(metric, score.value), low, high)


def _gap(metric: str, gap: Gap | None) -> str:
    if gap is None:
        return "--"
    signed = number(metric, gap.value, signed=True).replace("-", "−")
    return latex.escaped(signed) + ("$^*$" if gap.is_shown else "")


def _ranking_caption(board: Board, by: str | None, metrics: Sequence[str]) -> latex.Caption:
    sites = max((own.n for s in board.systems if (own := s.score("wrong"))), default=0)
    text = (
        f"{language_name(board.language)} into English: {counted(sites, 'dropped subject')} in "
        f"{counted(board.sentences, 'sentence')}. Restored is the share that is neither wrong nor "
        "missing. Brackets hold 95% intervals."
    )
    if CORRECTED in metrics:
        text += f" Corrected is {audit_notes.meaning(board)}"
        if board.audit_marks:
            text += " The audit is stale."
    if len(ranking.order(board, by)[1]) > 1:
        text += " A rank gives the places that paired tests allow (p < 0.05, Holm-corrected)."
    if board.baseline is not None and by is None:
        text += f" A gap is to {board.baseline}, and a star marks p < 0.05."
    return latex.Caption(text, provenance([board], list(dict.fromkeys(["restored", *metrics]))))


def ranking_table(board: Board, by: str | None = None) -> str:
    """To fit a column, only the first score has its interval. A breakdown takes both columns."""
    columns = [column for column in ranking.columns_of(board, by) if column.has_interval]
    systems, ranks = ranking.order(board, by)
    header, rows = ["system"], [[system.marked] for system in systems]
    if ranks:
        header.insert(0, "rank")
        for row, system in zip(rows, systems, strict=True):
            row.insert(0, wording.rank(ranks.get(system.name)))
    rows = [[latex.escaped(cell).replace("–", "--") for cell in row] for row in rows]
    sides = "l" * len(header)
    for at, column in enumerate(columns):
        header.append(_title(column.metric, column.title))
        if column.is_tested:
            header.append("gap")
        for row, system in zip(rows, systems, strict=True):
            score = system.score(column.metric, column.part)
            row.append(_cell(column.metric, score, has_interval=bool(by) or not at))
            gap = board.baseline_gaps.get((system.name, column.metric))
            if column.is_tested:
                row.append(_gap(column.metric, gap))
    inner = latex.tabular(sides.ljust(len(header), "r"), header, rows)
    caption = _ranking_caption(board, by, [column.metric for column in columns])
    label = "-".join(filter(None, ["ranking", board.language, board.test_set, by]))
    return latex.table(inner, caption, label, is_wide=bool(by) or len(header) > 7)


def models_table(boards: Sequence[Board], experiments: Collection[str]) -> str:
    """The thesis's Table 8: each kind of model's scores. Empty if there is no such model."""
    metrics, rows = ("bleu", "stm", "restored", "wrong", "missing"), []
    for board in boards:
        systems = [system for system in board.ranked if system.experiment in experiments]
        if systems:
            rows.append(latex.heading(language_name(board.language)))
        for system in systems:
            name = system.marked
            if len(experiments) == 1:
                name = name.replace(f" ({system.experiment})", "", 1)
            cells = (_cell(m, system.score(m), m == "restored") for m in metrics)
            rows.append([latex.escaped(name), *cells])
    caption = latex.Caption(
        "Scores on sentences that drop a subject. Restored, wrong and missing are percentages of "
        "the dropped subjects, and brackets hold 95% intervals. STM is the subtree metric.",
        provenance(boards, ["restored", "bleu"]),
    )
    inner = latex.tabular("l" + "r" * len(metrics), ["model", *map(metric_name, metrics)], rows)
    return latex.table(inner, caption, "models") if rows else ""


def balancing_table(boards: Sequence[Board], experiments: Sequence[str]) -> str:
    """The thesis's Table 12: BLEU by training set, against the first of the experiments."""
    rows = []
    for board in boards:
        models = {(system.architecture, system.experiment): system for system in board.systems}
        for kind in dict.fromkeys(kind for kind, name in models if name in experiments[1:]):
            title = f"{language_name(board.language)}, {wording.architecture_name(str(kind))}"
            rows.append(latex.heading(title))
            plain = models.get((kind, experiments[0]))
            for system in filter(None, (models.get((kind, name)) for name in experiments)):
                name = system.marked.replace(system.name, str(system.experiment), 1)
                bleu, restored = (_cell(m, system.score(m), True) for m in ("bleu", "restored"))
                gap = _gap("bleu", board.gap(system, plain, "bleu") if plain else None)
                rows.append([latex.escaped(name), bleu, gap, restored])
    caption = latex.Caption(
        "Scores on sentences that drop a subject, with and without balancing “he” and “she” in the "
        f"training set. Brackets hold 95% intervals. A gap is in BLEU, to {experiments[0]}, and a "
        "star marks p < 0.05 (Holm-corrected).",
        provenance(boards, ["restored", "bleu"]),
    )
    inner = latex.tabular("lrrr", ["training set", "BLEU", "gap", _title("restored")], rows)
    return latex.table(inner, caption, "balancing") if rows else ""
