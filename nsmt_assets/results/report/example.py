"""What is measured, explained on one of the reader's own sentences."""

from collections.abc import Sequence

from nsmt_assets.metrics.explanations import why
from nsmt_assets.metrics.verdicts import RESTORED
from nsmt_assets.results.board import Board, Record, System
from nsmt_assets.results.report.blocks import Columns, Example, Section, Terms
from nsmt_assets.results.wording import language_name

_Judged = list[tuple[System, Record]]
_CLEAREST_FAILURES = ("wrong", "missing")
_PRONOUNS = ("i", "we", "you", "he", "she", "they")


def verdicts_by_site(board: Board) -> dict[tuple[int, int], _Judged]:
    """By line and verb, in the text's order; the systems in the order of their ranks."""
    found: dict[tuple[int, int], _Judged] = {}
    for system in board.ranked:
        for row in system.verdicts:
            found.setdefault((row["line"], row["verb_start"]), []).append((system, row))
    return dict(sorted(found.items()))


def _pieces(text: str, row: Record, *marks: str) -> list[tuple[str, str]]:
    spans = [(row.get(f"{mark}_start"), row.get(f"{mark}_end"), mark) for mark in marks]
    pieces, at = [], 0
    for start, end, mark in sorted(span for span in spans if span[0] is not None):
        if start is not None and end is not None and start >= at:
            pieces += [(text[at:start], ""), (text[start:end], mark)]
            at = end
    return [*pieces, (text[at:], "")]


def _contrast(judged: _Judged) -> _Judged:
    """The best system that is correct, and the clearest failure."""
    right = [pair for pair in judged if pair[1]["verdict"] == "correct"]
    failed = [pair for kind in _CLEAREST_FAILURES for pair in judged if pair[1]["verdict"] == kind]
    # A clause that was not found shows a reader no subject, and may be the scorer's own miss.
    failed = [pair for pair in failed if pair[1]["detail"] != "not_translated"]
    return [*right[:1], *failed[:1]] or judged[:1]


def _clarity(board: Board, judged: _Judged) -> tuple[object, ...]:
    """A short sentence, on which most systems agree and one visibly does not."""
    shown = _contrast(judged)
    line = board.lines[shown[0][1]["line"]]
    words = [len(system.outputs[row["line"]].split()) for system, row in shown]
    return (
        all(3 <= count <= 14 for count in words) and len(line.source) < 120,
        sum((row["subject"] or "").lower() in _PRONOUNS for _, row in shown),
        len(shown),
        shown[-1][1]["verdict"] == "wrong",
        round(4 * sum(row["verdict"] in RESTORED for _, row in judged) / len(judged)),
        -max(words),
    )


def _example(board: Board) -> Example | None:
    sites = verdicts_by_site(board).values()
    if not (judged := max(sites, key=lambda own: _clarity(board, own), default=None)):
        return None
    site = judged[0][1]
    line = board.lines[site["line"]]
    return Example(
        board.language,
        language_name(board.language),
        line.before[-2:],
        _pieces(line.source, site, "verb", "cue"),
        _pieces(line.reference, site, "expected") if line.reference else [],
        [
            {
                "system": system,
                "pieces": _pieces(system.outputs[row["line"]], row, "subject"),
                "verdict": row["verdict"],
                "why": why(row["verdict"], row["detail"]),
            }
            for system, row in _contrast(judged)
        ],
    )


def what_is_measured(boards: Sequence[Board]) -> list[Section]:
    if not (example := next(filter(None, map(_example, boards)), None)):
        return []
    has_reference = any(line.reference for board in boards for line in board.lines.values())
    text = (
        "The marked verb has no subject in the source, so each system had to choose one. The "
        "scorer finds the clause that translates that verb, reads its subject, and judges it. "
    )
    if has_reference:
        text += "It compares with the reference, which is a translation by a person."
        correct = "The subject is the reference’s."
    else:
        text += (
            "No human translation was given to compare with, so it must tell from the source alone "
            "who is meant. It then finds fewer of the errors."
        )
        correct = "The subject is the one that the text shows to be meant."
    meanings = {
        "correct": correct,
        "restructured": "The English needs no such subject, and still says who is meant: “to "
        "leave”, “by us”, “our vote”.",
        "undetermined": "The text leaves open who is meant, and the subject is a fair guess.",
        "wrong": "The verb’s form, a word that shows gender or the context rules the subject out.",
        "missing": "The English has no subject where it needs one, or the clause is not there.",
    }
    counts = (
        "The score, restored, is the share that is neither wrong nor missing. It judges the "
        "subject alone, and not the rest of the translation."
    )
    blocks = [Columns([text, example], [Terms(meanings, are_verdicts=True), counts])]
    return [Section("measured", "What is measured", blocks, "What is measured")]
