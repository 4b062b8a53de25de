"""`detect`: each clause of a text, with its kind of subject."""

from collections.abc import Sequence
from typing import Any

from nsmt_assets.api import arguments
from nsmt_assets.api.arguments import Progress
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.detection.detector import detector_for, stretches
from nsmt_assets.subjects.languages.registry import VALIDATED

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
    # A command or given trees serve all the lines at once.
    whole = arguments.parsed(lines, chosen, conllu) if conllu is not None or parser_command else []
    results: list[dict[str, Any]] = []
    for rows in stretches(documents, _SENTENCES_AT_ONCE):
        if progress:
            progress("Finding the clauses", rows.start, len(lines))
        parsed = whole[rows] or arguments.parsed(lines[rows], chosen, None)
        found = detector_for(chosen.language).clauses(parsed, documents[rows])
        results += (_result(*own, chosen.language) for own in zip(parsed, found, strict=True))
    return results


def _result(sentence: Sentence, clauses: Sequence[Clause], language: str) -> dict[str, Any]:
    return {
        "text": sentence.text,
        "clauses": [
            {
                "start": clause.verb.start,
                "end": clause.verb.end,
                "person": clause.person,
                "number": clause.number,
                "subject": clause.kind,
                "type": clause.type,
                "readings": [list(found) for found in sorted(clause.agreements)],
            }
            for clause in clauses
        ],
        "validated": language in VALIDATED,
    }
