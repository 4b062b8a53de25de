"""Warnings of what would give a misleading number without any error."""

from nsmt_assets.corpus.drift import drifting_lines
from nsmt_assets.corpus.read import pairs_frame
from nsmt_assets.metrics.asides import answer_to
from nsmt_assets.metrics.readiness import line_list
from nsmt_assets.metrics.sentences import Scored

_FLAGS = {"commentary": "seems to add commentary", "hedged": "hedges with he/she"}


def _drifting(english: list[str], sources: list[str]) -> list[int]:
    answers = list(map(answer_to, sources, english))
    return drifting_lines(
        pairs_frame(range(1, len(sources) + 1), {"foreign": sources, "english": answers})
    )


def of_step(
    name: str, english: list[str], sources: list[str], reference: list[str] | None = None
) -> list[str]:
    """An output that keeps step with the reference is not at fault."""
    lines = _drifting(english, sources)
    if lines and reference and not _drifting(english, reference):
        return []
    return [
        f"{name} may be out of step with the source: their lengths stop fitting at line {line:,}."
        for line in lines[:1]
    ]


def flagged_lines(scored: Scored) -> dict[str, list[int]]:
    return {flag: (scored.sentences[flag].arg_true() + 1).to_list() for flag in _FLAGS}


def of_flagged_lines(name: str, scored: Scored) -> list[str]:
    found = flagged_lines(scored).items()
    return [f"{name} {_FLAGS[flag]} in {line_list(lines)}." for flag, lines in found if lines]
