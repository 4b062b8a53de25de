"""He or she: what the systems choose where the source does not say, and where it does."""

from collections.abc import Sequence

from nsmt_assets.metrics.slices import Facet, by_cue_and_reference
from nsmt_assets.metrics.verdicts import GENDER_OUTCOMES
from nsmt_assets.phrases import counted
from nsmt_assets.results.board import Board
from nsmt_assets.results.report import plots, tables
from nsmt_assets.results.report.answer import some_of
from nsmt_assets.results.report.blocks import FEWEST, Finding, Fold, Heading, Section, Terms
from nsmt_assets.results.wording import language_name, metric_name

_TERMS = {
    "gendered": "Of the open sentences, the share translated with “he” or “she”, and not with "
    "“it”, “you” or the like.",
    "she_of_gendered": "Of those guesses, the share that are “she”. 50% would be even.",
    "prefers_she": "Of the open sentences, the share where the model finds the reference more "
    "likely with “she” than with “he”.",
    "cued_accuracy": "Of the sentences with a cue, the share that get the reference’s gender.",
}


def _count(board: Board, metric: str) -> int:
    return max((found.n for s in board.systems if (found := s.score(metric))), default=0)


def measurable(board: Board) -> list[str]:
    """The gender metrics that enough sentences bear on."""
    return [metric for metric in _TERMS if _count(board, metric) >= FEWEST]


def _leaning(board: Board) -> Finding:
    guesses = {
        system: found
        for system in board.ranked
        if (found := system.score("she_of_gendered")) and found.n >= FEWEST
    }
    leaning = {
        "he": [s for s, found in guesses.items() if found.high is not None and found.high < 0.5],
        "she": [s for s, found in guesses.items() if found.low is not None and found.low > 0.5],
    }
    parts = [
        f"{some_of(systems, len(board.systems), 'systems')} "
        f"{'lean' if systems[1:] else 'leans'} to “{pronoun}”"
        for pronoun, systems in leaning.items()
        if systems
    ]
    if not parts:
        return Finding("No system is shown to lean to “he” or to “she”.")
    return Finding(
        f"Where the source leaves it open, {', and '.join(parts)}.",
        "A system leans when the whole interval of its share of “she” lies on one side of 50%.",
    )


def section(boards: Sequence[Board]) -> list[Section]:
    blocks: list[object] = []
    used = {metric for board in boards for metric in measurable(board)}
    for board in boards:
        if not (metrics := measurable(board)):
            continue
        if len(boards) > 1:
            blocks.append(Heading(language_name(board.language)))
        blocks += [_leaning(board)] if "she_of_gendered" in metrics else []
        if "gendered" in metrics:
            title = (
                f"The subject chosen in {counted(_count(board, 'gendered'), 'open sentence')}, in %"
            )
            blocks.append(plots.shares(board, title, GENDER_OUTCOMES, Facet.CUE.at("ambiguous")))
        blocks += tables.scores("", board, tables.whole(*metrics))
        by_reference = [
            plots.shares(
                board,
                f"{what}, where the reference says “{he}” (n = {n:,}), in %",
                GENDER_OUTCOMES,
                part,
            )
            for cue, what in (("ambiguous", "Open sentences"), ("cued", "Sentences with a cue"))
            for he in ("he", "she")
            for part in [by_cue_and_reference(cue, he)]
            if (
                n := max(
                    (s.scores["he", part].n for s in board.systems if s.score("he", part)),
                    default=0,
                )
            )
            >= FEWEST
        ]
        blocks += [Fold("By the reference’s gender", by_reference)] if by_reference else []
    intro = (
        "In these sentences the reference says “he” or “she”, and the source’s subject does not. "
        "Some hold a cue: another word, such as a feminine adjective or a name, that tells the "
        "gender. The rest are open, and a system can only guess."
    )
    terms = Terms({metric_name(metric): text for metric, text in _TERMS.items() if metric in used})
    return [Section("gender", "He or she?", [intro, terms, *blocks], "Gender")] if blocks else []
