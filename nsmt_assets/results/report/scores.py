"""The sections that every report has: all the scores, and where the systems fail."""

from collections import Counter
from collections.abc import Sequence

from nsmt_assets.metrics.slices import Facet
from nsmt_assets.phrases import counted, listed
from nsmt_assets.results import wording
from nsmt_assets.results.board import Board
from nsmt_assets.results.ranking import by_person
from nsmt_assets.results.report import plots, tables
from nsmt_assets.results.report.answer import board_name, leaves_out
from nsmt_assets.results.report.blocks import FEWEST, Finding, Fold, Heading, Section, Terms
from nsmt_assets.results.wording import figure

VERDICT_ORDER = ("correct", "restructured", "undetermined", "wrong", "missing")
_ON_GAPS = (
    "Gaps in bold are significant: their p is under 0.05. p is the chance of a gap this large "
    "between two equally good systems, corrected for the number of pairs that were tested."
)
_MAIN_TERMS = {
    "bleu": "Overall quality, from 0 to 100: how many runs of words a translation shares with the "
    "reference.",
    "chrf": "The same for runs of letters.",
}
_FURTHER_TERMS = {
    "object_correct": "Of the objects that the source drops, the share that get the reference’s "
    "pronoun.",
    "pronoun_f1": "How far the words I, we, you, he, she, it and they agree with the reference’s, "
    "in all sentences. It uses no parser.",
    "stm": "The subtree metric, from 0 to 1: how much of a sentence’s grammatical structure the "
    "reference has too.",
    "thesis_missing": "Of all the translation’s finite verbs. Commands count too, so good English "
    "does not reach zero.",
    "thesis_wrong": "Of the clauses that have a subject in both, dropped in the source or not.",
}


def _terms(meanings: dict[str, str], boards: Sequence[Board]) -> Terms:
    used = [metric for metric in meanings if any(board.has(metric) for board in boards)]
    return Terms({wording.metric_name(metric): meanings[metric] for metric in used})


def score_tables(board: Board) -> list[object]:
    headline = ["restored"] if board.has("restored") else ["wrong", "missing"]
    metrics = (*headline, "bleu", "chrf", *board.plugins, "restored_shuffled")
    caption = f"On {counted(board.sentences, 'sentence')}"
    if board.synthetic:
        caption += ", synthetic"
    if leaves_out(board):
        caption += ", less those that a model was trained on"
    return [*tables.scores(f"{caption}.", board, tables.whole(*metrics), ranked=True)]


def gap_tables(board: Board) -> list[object]:
    metrics = [
        metric for metric in ("restored", "bleu", "chrf", *board.plugins) if board.has(metric)
    ]
    blocks: list[object] = []
    if board.baseline_gaps:
        blocks.append(Heading(f"Against {board.baseline}"))
        blocks += [plots.against_baseline(board)] if board.ranks else []
        found = tables.against_baseline(board, metrics)
        blocks.append(Fold(f"Each measure against {board.baseline}", [_ON_GAPS, *found]))
    if pairs := tables.pairs(board, metrics):
        blocks.append(Fold("The gap between each pair of systems", [_ON_GAPS, *pairs]))
    return blocks


def all_scores(boards: Sequence[Board]) -> list[Section]:
    plugins = {
        metric: "A metric that was plugged in: the mean of its score for each sentence."
        for board in boards
        for metric in board.plugins
    }
    blocks: list[object] = []
    for board in boards:
        if found := score_tables(board):
            if len(boards) > 1:
                blocks.append(Heading(board_name(board, boards)))
            blocks += [*found, *gap_tables(board)]
        if found and (further := tables.scores("", board, tables.whole(*_FURTHER_TERMS))):
            blocks.append(Fold("Further measures", [_terms(_FURTHER_TERMS, [board]), *further]))
    text = (
        "Under each score stands its 95% interval. n is how many things the score is worked out "
        "from: dropped subjects for restored"
    )
    if any(board.has("bleu") for board in boards):
        text += ", sentences for a measure of overall quality"
    intro = [f"{text}.", _terms(_MAIN_TERMS | plugins, boards)]
    return [Section("scores", "All the scores", [*intro, *blocks], "Scores")] if blocks else []


def _breakdown(board: Board, title: str, parts: dict[str, int], what: str) -> list[object]:
    """A part with few dropped subjects is named, and gets no figure."""
    kept = [part for part, n in parts.items() if n >= FEWEST]
    if len(parts) < 2 or not kept:
        return []
    caption = f"Restored, by {what}."
    if few := [f"“{wording.slice_name(p)}” ({n})" for p, n in parts.items() if n < FEWEST]:
        caption += f" Left out, with under {FEWEST} dropped subjects: {listed(few, 8)}."
    blocks: list[object] = [Heading(title)]
    known = [part for part in kept if part != Facet.AGREEMENT.at(None)]
    whole = [s for s in board.contenders if all(s.score("restored", part) for part in known)]
    if len(known) > 1 and whole:
        mean = {p: sum(s.scores["restored", p].value for s in whole) / len(whole) for p in known}
        low, high = min(known, key=mean.__getitem__), max(known, key=mean.__getitem__)
        if mean[low] < mean[high]:
            who = "On average the systems restore" if whole[1:] else f"{whole[0].marked} restores"
            blocks.append(
                f"{who} least for “{wording.slice_name(low)}” ({figure('restored', mean[low])}) "
                f"and most for “{wording.slice_name(high)}” ({figure('restored', mean[high])}). "
                "That difference was not tested."
            )
    return [*blocks, *tables.scores(caption, board, [("restored", part) for part in kept])]


def _commonest_failure(board: Board) -> list[Finding]:
    systems = board.contenders
    kinds = {
        "wrong": "a wrong subject",
        "missing": "a missing subject",
    }
    leading = []
    for system in systems:
        first, second = sorted(kinds, key=lambda kind: -system[kind].value)
        if system[first].value > system[second].value:
            leading.append(first)
    # Systems are counted, since one that is broken would decide a mean.
    for kind, count in Counter(leading).most_common(1):
        if 2 * count > len(systems):
            shares = [figure(kind, end(s[kind].value for s in systems)) for end in (min, max)]
            text = f"That is {' to '.join(dict.fromkeys(shares))} of the dropped subjects"
            if len(systems) == 1:
                return [Finding(f"The commonest failure is {kinds[kind]}.", f"{text}.")]
            whose = (
                "every system" if count == len(systems) else f"{count} of {len(systems)} systems"
            )
            lead = f"For {whose}, the commonest failure is {kinds[kind]}."
            return [Finding(lead, f"{text}, depending on the system.")]
    return []


def failures(boards: Sequence[Board]) -> list[Section]:
    blocks: list[object] = []
    for board in (board for board in boards if board.contenders):
        name, count = board_name(board, boards), board.contenders[0]["restored"].n
        judged = "dropped subjects" if leaves_out(board) else counted(count, "dropped subject")
        of = f": {name}" if len(boards) > 1 else ""
        if len(boards) > 1:
            blocks.append(Heading(name))
        exact = tables.scores("", board, tables.whole(*VERDICT_ORDER))
        blocks += [
            *_commonest_failure(board),
            plots.shares(board, f"Verdicts on {judged}, in %", VERDICT_ORDER),
            Fold("The verdicts with their intervals", exact),
            *_breakdown(board, f"By person{of}", by_person(board), "who the subject is"),
            *_breakdown(board, f"By domain{of}", board.slices(Facet.DOMAIN), "the kind of text"),
        ]
    return [Section("failures", "Where subjects are lost", blocks, "Failures")] if blocks else []
