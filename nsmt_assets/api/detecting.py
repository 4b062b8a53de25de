"""`detect`: each clause of a text, with its kind of subject."""

from collections.abc import Sequence
from typing import Any

from nsmt_assets.api import arguments
from nsmt_assets.api.arguments import Progress
from nsmt_assets.metrics.accuracy import is_validated
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.detection.detector import detector_for, stretches
from nsmt_assets.subjects.detection.sources import parse_source
from nsmt_assets.subjects.judge.scenes import decide_from_source
from nsmt_assets.subjects.segments import segments_of

_SENTENCES_AT_ONCE = 500


def detect(
    sentences: Sequence[str],
    language: str,
    *,
    documents: Sequence[str | None] | None = None,
    parser: str | None = None,
    parser_command: str | None = None,
    conllu: str | None = None,
    progress: Progress | None = None,
) -> list[dict[str, Any]]:
    """Find the finite clauses of each sentence, and the kind of subject that each has.

    Gives one `{text, clauses, validated}` a sentence, as `nsmt detect --json` prints them.
    `documents` names each sentence's document, so that the sentences before it are read too.
    `parser` names a spaCy pipeline, `parser_command` prints CoNLL-U, and `conllu` is the text of
    gold trees for these sentences. `progress` is called with a message, the sentences done and
    their total.
    """
    chosen = arguments.source_parser(language, parser, parser_command, conllu is not None)
    lines = arguments.lines_of("sentences", sentences)
    documents = arguments.labels_of("document", documents, len(lines))
    trees = arguments.trees_of(lines, conllu)
    # A command is started once, for all the lines.
    trees = parse_source(lines, chosen) if parser_command else trees
    validated = is_validated(chosen.language)
    clauses: list[list[dict[str, Any]]] = [[] for _ in lines]
    for rows in stretches(documents, _SENTENCES_AT_ONCE):
        if progress:
            progress("Finding the clauses", rows.start, len(lines))
        segments = segments_of(lines[rows], chosen, documents[rows], trees=trees and trees[rows])
        found = detector_for(chosen.language).clauses([segment.source for segment in segments])
        decide_from_source(segments, found, chosen.language)
        for segment, own in zip(segments, found, strict=True):
            clauses[rows.start + segment.row] += [_described(c, segment.start) for c in own]
    return [
        {"text": line, "clauses": own, "validated": validated}
        for line, own in zip(lines, clauses, strict=True)
    ]


def _described(clause: Clause, offset: int) -> dict[str, Any]:
    return {
        "start": offset + clause.verb.start,
        "end": offset + clause.verb.end,
        "person": clause.person,
        "number": clause.number,
        "subject": str(clause.kind),
        "type": clause.type,
        "readings": [list(found) for found in sorted(clause.agreements)],
    }
