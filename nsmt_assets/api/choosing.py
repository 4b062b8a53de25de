"""`choose`: the best of several translations of each line, with no reference."""

from collections.abc import Mapping, Sequence
from typing import Any

from nsmt_assets import line_cache
from nsmt_assets.api import arguments
from nsmt_assets.api.arguments import Progress
from nsmt_assets.errors import NsmtError
from nsmt_assets.parsing.parsers import Parser


def choose(
    sources: Sequence[str],
    candidates: Mapping[str, Sequence[str]] | Sequence[Sequence[str]],
    language: str,
    *,
    documents: Sequence[str | None] | None = None,
    speakers: Sequence[str | None] | None = None,
    ranked: bool = False,
    cache: bool = True,
    progress: Progress | None = None,
) -> list[str]:
    """Give the best English translation of each source, unchanged, as `nsmt choose` does.

    `candidates` is a dictionary or a table with each system's translations, or else a list that
    holds each source's own candidates. `ranked` says that those are one model's n-best list, with
    its best first. `documents` names each source's document, so that the lines before it are read
    too, and `speakers` who says it. What is found in each line is kept in the user's cache folder,
    unless `cache` is false.
    """
    lines = arguments.lines_of("sources", sources)
    by_line = _by_line(candidates, lines)
    chosen = places(lines, by_line, language, documents, speakers, ranked, cache, progress)
    return [own[at] for own, at in zip(by_line, chosen, strict=True)]


def places(
    lines: list[str],
    candidates: Sequence[Sequence[str]],
    language: str,
    documents: Sequence[str | None] | None,
    speakers: Sequence[str | None] | None,
    ranked: bool,
    cache: bool,
    progress: Progress | None,
) -> list[int]:
    """Give the place of the best among each line's candidates."""
    # `detect` and `score` import this package too, and must not wait for these.
    from nsmt_assets.recovery import choosing
    from nsmt_assets.subjects.analysis import Parsers

    parsers = Parsers(Parser(arguments.judged_language(language)), Parser("en"))
    documents = arguments.labels_of("document", documents, len(lines))
    speakers = arguments.speakers_of(speakers, documents)

    def tell(done: int) -> None:
        if progress:
            progress("Reading the translations", done, len(lines))

    with line_cache.kept(line_cache.user_file() if cache else None, parsers.load_ahead):
        return choosing.choose(lines, candidates, parsers, documents, speakers, ranked, tell)


def _by_line(given: Any, sources: list[str]) -> list[list[str]]:
    if isinstance(given, Mapping) or hasattr(given, "columns"):
        systems = [arguments.aligned(*own, sources) for own in arguments.systems_of(given).items()]
        found = [[system[row] for system in systems] for row in range(len(sources))]
    else:
        rows = arguments.listed("candidates", given, "lists of translations")
        found = [arguments.lines_of(f"candidates[{at}]", own) for at, own in enumerate(rows)]
    if len(found) != len(sources):
        raise NsmtError(
            f"There are {len(sources):,} sources but {len(found):,} lists of candidates. Give one "
            "list for each source, or a dictionary with each system's translations."
        )
    if [] in found:
        raise NsmtError(f"Source {found.index([]) + 1:,} has no candidate to choose from.")
    return found
