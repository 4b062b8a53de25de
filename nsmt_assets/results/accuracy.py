"""How accurate the scorer itself was measured to be, in words."""

from nsmt_assets.metrics import accuracy
from nsmt_assets.results.board import Board

_OUTPUTS = {"real": "real systems' outputs", "written": "outputs that a language model wrote"}


def _share(own: accuracy.Measured) -> str:
    return f"{own.value:.0%} ({own.low:.0%} to {own.high:.0%})"


def measured(board: Board) -> list[str]:
    """What is known of the judge that scored this board. Of a language model, nothing is."""
    outputs, found = accuracy.measured(board.language, board.has_reference)
    if board.is_prompted or not found:
        return []
    return [
        f"Of the errors that it reports, {_share(found['real'])} are real, and it finds "
        f"{_share(found['found'])} of the real ones. That is on {found['agreement'].n:,} "
        f"{_OUTPUTS[outputs]} (model-labelled), {'with' if board.has_reference else 'without'} a "
        "reference."
    ]


def why_no_rank(board: Board) -> str:
    withheld = accuracy.why_withheld(board.language, board.has_reference)
    if withheld and board.has("wrong"):
        return withheld
    return "The source drops no subject, so there is nothing to restore or to rank."
