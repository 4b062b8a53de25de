"""The report of `nsmt score --html`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nsmt_assets.phrases import counted
from nsmt_assets.results.board import Line, Record, board_of, lines_before
from nsmt_assets.results.report import answer, audit, example, gender, page, scores
from nsmt_assets.results.wording import language_name
from nsmt_assets.review.findings import Findings


@dataclass(frozen=True)
class Texts:
    sources: Sequence[str]
    references: Sequence[Sequence[str]]
    outputs: Mapping[str, Sequence[str]]
    documents: Sequence[str | None]
    domains: Sequence[str | None]
    speakers: Sequence[str | None] = ()


def score_report(
    results: Sequence[Record], language: str, texts: Texts, findings: Findings | None = None
) -> str:
    """The page for what `nsmt_assets.score` gave."""
    board = board_of(results, language, findings)
    for number in sorted({row["line"] for row in board.systems[0].verdicts}):
        at = number - 1
        reference = texts.references[0][at] if texts.references else None
        before = lines_before(texts.sources, texts.documents, at)
        board.lines[number] = Line(texts.sources[at], reference, texts.domains[at], before)
        for system in board.systems:
            system.outputs[number] = texts.outputs[system.name][at]
    documents = len(set(texts.documents) - {None})
    facts = [
        counted(len(board.systems), "system"),
        counted(board.sentences, "sentence")
        + (f" in {counted(documents, 'document')}" if documents else ""),
        counted(len(texts.references), "human translation")
        if texts.references
        else "no human translation",
    ]
    warnings = list(dict.fromkeys(text for result in results for text in result["warnings"]))
    notices = [] if results[0]["validated"] or board.is_prompted else [page.unvalidated(language)]
    cautions = [answer.caution(warnings)] if warnings else []
    boards = [board]
    sections = [
        answer.opening(boards, cautions),
        *audit.section(boards),
        *example.what_is_measured(boards),
        *scores.all_scores(boards),
        *scores.failures(boards),
        *gender.section(boards),
    ]
    title = f"Dropped subjects, from {language_name(language)} into English"
    return page.render(
        title, " · ".join(facts), notices, sections, page.method(boards, warnings), boards
    )
