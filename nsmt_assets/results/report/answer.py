"""The page's opening: who is best, by how much, and whether that is shown."""

from collections.abc import Sequence

from nsmt_assets.phrases import counted, listed
from nsmt_assets.results import accuracy, audit_notes, wording
from nsmt_assets.results.board import Board, System
from nsmt_assets.results.report import plots
from nsmt_assets.results.report.blocks import FEWEST, Columns, Finding, Note, RowPlot, Section
from nsmt_assets.results.wording import figure, language_name, number

SAW_TEST_DATA = "saw test data"

_ROOM_FOR_WARNINGS = 300


def leaves_out(board: Board) -> bool:
    """Whether some system's scores leave out sentences, since it was trained on them."""
    return any(SAW_TEST_DATA in system.marks for system in board.systems)


def some_of(systems: Sequence[System], count: int, what: str) -> str:
    """One or two by name, and more by their number."""
    if len(systems) < 3:
        return listed(own.marked for own in systems)
    return (
        f"all {count} {what}" if len(systems) == count else f"{len(systems)} of the {count} {what}"
    )


def board_name(board: Board, among: Sequence[Board]) -> str:
    """Its language, and its test set where the language alone would not tell it."""
    is_alone = [other.language for other in among].count(board.language) == 1
    if board.test_set is None or (is_alone and board.test_set == "null_subject"):
        return language_name(board.language)
    return f"{language_name(board.language)}, {wording.set_name(board.test_set)}"


def _share(system: System, metric: str = "restored") -> str:
    return figure(metric, system[metric].value)


def _alone(system: System) -> Finding:
    score = system["restored"]
    text = ""
    if score.low is not None and score.high is not None:
        text = (
            f"On other text of this kind it would probably restore {number('restored', score.low)}"
            f" to {figure('restored', score.high)}. "
        )
    rest = {"wrong": "a wrong subject", "missing": "no subject"}
    if parts := [f"{w} for {_share(system, v)}" for v, w in rest.items() if system[v].value]:
        text += f"It gives {listed(parts)}."
    lead = f"{system.marked} restores {_share(system)} of {counted(score.n, 'dropped subject')}."
    return Finding(lead, text)


def verdict_on(board: Board) -> Finding:
    """It claims a winner only if a corrected test puts that system above each other."""
    best, *others = board.contenders
    if not others:
        return _alone(best)
    gaps = {other: board.gap(best, other, "restored") for other in others}
    beaten = [other for other, gap in gaps.items() if gap and gap.is_shown and gap.value > 0]
    untested = [other for other, gap in gaps.items() if gap is None]
    close = [other for other in others if other not in (*beaten, *untested)]
    level = [other for other in others if other["restored"].value == best["restored"].value]
    lead_by = number("restored", best["restored"].value - others[0]["restored"].value)
    score = f"{_share(best)} of {counted(best['restored'].n, 'dropped subject')}"
    if leaves_out(board) and len({system["restored"].n for system in board.contenders}) > 1:
        # The scores are on different sentences, so that one minus another is no lead.
        level = []
        text = (
            f"{best.marked} has the top score, {score}, but not all are scored on the same "
            "sentences."
        )
        close = [other for other in close if (gap := gaps[other]) and not gap.is_shown]
    elif level:
        text = f"{listed((own.marked for own in [best, *level]), 4)} share the top score, {score}."
    else:
        who = "It restores" if beaten == others else f"{best.marked} restores the most:"
        text = f"{who} {score}, {lead_by} points more than {others[0].marked}."
    if beaten == others:
        lead = f"{best.marked} is best."
        over = " over every other system" if len(others) > 1 else ""
        text += f" Its lead{over} is significant."
    else:
        lead = "No one system is shown to be best."
        if close := [other for other in close if other not in level]:
            over = (
                f"{'their' if level else 'its'} lead over {some_of(close, len(others), 'others')}"
            )
            text += f" Chance could explain {over if others[1:] else 'that lead'}."
        if beaten:
            text += (
                f" {best.name if level else 'It'} is significantly ahead of "
                f"{some_of(beaten, len(others), 'others')}."
            )
        if untested:
            who = best.name if level else "It"
            text += f" {who} was not tested against {listed((own.marked for own in untested), 3)}."
    if (
        others[1:]
        and others[-1] in beaten
        and others[-1]["restored"].value < others[-2]["restored"].value
    ):
        text += f" {others[-1].marked} restores the fewest, {_share(others[-1])}."
    if any(gap and gap.stale for gap in gaps.values()):
        text += " These tests are stale."
    return Finding(lead, text)


def _trust(board: Board) -> Note:
    name = language_name(board.language)
    measured = accuracy.measured(board) or [f"Its accuracy on {name} has not been measured."]
    lead = f"A program judges the subjects, and the intervals leave out its mistakes in {name}."
    if board.audit:
        stale = " (stale)" if board.audit_marks else ""
        lead += f" A blind audit of these outputs measures them{stale}."
        measured = audit_notes.accuracy(board.audit) or measured
    return Note(lead, measured)


def caution(warnings: Sequence[str]) -> Note:
    """A few short warnings stand in full beside the ranking that they may spoil."""
    if sum(map(len, warnings)) <= _ROOM_FOR_WARNINGS:
        return Note("Faults in the input can lower a score:", warnings)
    return Note(
        f"Faults in the input can lower a score. See the {counted(len(warnings), 'warning')} at "
        "the end of this page.",
        [],
    )


def opening(boards: Sequence[Board], more: Sequence[object] = ()) -> Section:
    """`more` follows the findings."""
    ranked = [board for board in boards if board.contenders]
    if not ranked:
        reasons = list(dict.fromkeys(map(accuracy.why_no_rank, boards)))
        lack = reasons or ["No system has been scored yet, so there is nothing to rank."]
        return Section("answer", "The answer", [*lack], "Answer")
    languages = list(dict.fromkeys(board.language for board in ranked))
    intro = (
        f"{listed(map(language_name, languages))} can leave out the subject of a verb where "
        "English needs one. A translation restores such a dropped subject when it puts the right "
        "one back."
    )
    if any(board.gaps for board in ranked):
        intro += (
            " A gap between two scores is significant if a test finds it too large to be chance."
        )
    if any(system.architecture for board in ranked for system in board.systems):
        intro += " A trained system is named by its kind of model, with its experiment in brackets."
    words: list[object] = [intro]
    pictures: list[object] = []
    for board in ranked:
        finding, name = verdict_on(board), board_name(board, ranked)
        if len(ranked) > 1:
            finding.lead = f"{name}: {finding.lead.replace('No one', 'no one', 1)}"
        if board.contenders[0]["restored"].n < FEWEST:
            finding.text += " So few subjects say little about a system."
        if board.lines and not any(line.reference for line in board.lines.values()):
            finding.text += (
                " With no human translation to compare with, the judge finds fewer of the errors."
            )
        if board.corrected_ranks:
            finding.text += " That is by the program alone. The audit, next, corrects it."
        words.append(finding)
        title = f"Dropped subjects restored: {name}" + (" (synthetic)" if board.synthetic else "")
        pictures.append(plots.ranking(board, title, explained=board is ranked[0]))
        if board is [other for other in ranked if other.language == board.language][-1]:
            pictures.append(_trust(board))
    plots.share_axis([picture for picture in pictures if isinstance(picture, RowPlot)])
    return Section("answer", "The answer", [Columns([*words, *more], pictures)], "Answer")
