"""`annotate`: a source with its dropped subjects written in."""

from collections.abc import Sequence
from itertools import accumulate

from nsmt_assets.api import arguments
from nsmt_assets.api.arguments import Progress
from nsmt_assets.errors import NsmtError
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.recovery.writing_in import Subject, dropped_subjects, written_in
from nsmt_assets.text.languages import as_code


def annotate(
    sentences: Sequence[str],
    language: str,
    *,
    documents: Sequence[str | None] | None = None,
    speakers: Sequence[str | None] | None = None,
    min_probability: float | None = None,
    progress: Progress | None = None,
) -> list[str]:
    """Write each sentence's dropped subjects into it, as `nsmt annotate --lang` does.

    The sentences are read as running text, in which a blank one ends a document. `documents` names
    each one's document instead, with None for a sentence that stands alone. `speakers` names who
    says each. A subject is written if it has `min_probability`: by default 0.5, and 0.2 in Chinese.
    """
    lines = arguments.lines_of("sentences", sentences)
    found = subjects_in(lines, language, documents, speakers, min_probability, progress)
    return [written_in(*own, as_code(language)) for own in zip(lines, found, strict=True)]


def subjects_in(
    lines: list[str],
    language: str,
    documents: Sequence[str | None] | None,
    speakers: Sequence[str | None] | None,
    least: float | None,
    progress: Progress | None,
) -> list[list[Subject]]:
    """Give the subjects that `annotate` writes into each line."""
    code = arguments.judged_language(language)
    if least is not None and not (isinstance(least, int | float) and 0 <= least <= 1):
        raise NsmtError(f"The least probability must be from 0 to 1, and is {least!r}.")
    documents = arguments.labels_of(
        "document", documents_by_blank_lines(lines) if documents is None else documents, len(lines)
    )
    speakers = arguments.speakers_of(speakers, documents)

    def tell(done: int) -> None:
        if progress:
            progress("Finding the dropped subjects", done, len(lines))

    return dropped_subjects(lines, Parser(code), documents, speakers, least, tell)


def documents_by_blank_lines(lines: Sequence[str]) -> list[str | None]:
    """Name each line's document, where a blank line ends one."""
    ended = accumulate(int(not line.strip()) for line in lines)
    return [str(count) if line.strip() else None for line, count in zip(lines, ended, strict=True)]
