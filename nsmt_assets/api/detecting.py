"""`detect`: each clause of a text, with its kind of subject."""

from collections.abc import Sequence
from typing import Any

from nsmt_assets.api import arguments
from nsmt_assets.subjects.detection.detector import detector_for
from nsmt_assets.subjects.languages.registry import VALIDATED


def detect(
    sentences: Sequence[str],
    language: str,
    *,
    documents: Sequence[str | None] | None = None,
    parser: str | None = None,
    parser_command: str | None = None,
    conllu: str | None = None,
) -> list[dict[str, Any]]:
    """Find the finite clauses of each sentence, and the kind of subject that each has.

    Gives one `{text, clauses, validated}` a sentence, as `nsmt detect --json` prints them.
    `documents` names each sentence's document, so that the sentences before it are read too.
    `parser` names a spaCy pipeline, `parser_command` prints CoNLL-U, and `conllu` is the text of
    gold trees for these sentences.
    """
    chosen = arguments.source_parser(language, parser, parser_command, conllu is not None)
    parsed = arguments.parsed(arguments.lines_of("sentences", sentences), chosen, conllu)
    documents = arguments.labels_of("document", documents, len(parsed))
    found = detector_for(chosen.language).clauses(parsed, documents)
    return [
        {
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
            "validated": chosen.language in VALIDATED,
        }
        for sentence, clauses in zip(parsed, found, strict=True)
    ]
