"""A campaign: the test set, references and outputs that a file in WMT's markup holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nsmt_assets.errors import NsmtError
from nsmt_assets.text import textfile, unpacking
from nsmt_assets.text.languages import language_code
from nsmt_assets.text.wmt_markup import Key, Segment, check_size, segments

MAX_AUTHORS = 200


@dataclass(frozen=True)
class Campaign:
    """A test set and its translations. Each list has one entry a segment."""

    language: str | None
    sources: list[str]
    references: dict[str, list[str]]
    """By translator. Empty where that one left the segment out."""
    outputs: dict[str, list[str]]
    documents: list[str]
    domains: list[str | None]
    keys: list[Key]
    all_keys: list[Key]
    """With the segments that WMT does not score: test suites, and those with no reference."""


def by_author(found: Sequence[Segment], name: object) -> dict[str, dict[Key, str]]:
    texts: dict[str, dict[Key, str]] = {}
    for segment in found:
        own = texts.setdefault(segment.author, {})
        if len(texts) > MAX_AUTHORS:
            raise NsmtError(f"{name} holds over {MAX_AUTHORS} translations. Use a part of it.")
        if segment.key in own:
            raise NsmtError(
                f"{name} gives segment {segment.key[1]} of the document '{segment.key[0]}' twice. "
                "Give each document an id of its own, and each segment one within it."
            )
        own[segment.key] = segment.text
    return texts


def campaign_of(found: Sequence[Segment], name: object) -> Campaign:
    """As sacreBLEU does, it leaves out test suites, and segments that no reference translates."""
    sources = [segment._replace(author="") for segment in found if segment.role == "src"]
    if not sources:
        raise NsmtError(f"{name} holds no source. Give the file that has the <src> elements.")
    by_author(sources, name)
    codes = {language_code(s.language) or s.language for s in sources if s.language}
    if len(codes) > 1:
        raise NsmtError(
            f"{name} has sources in {', '.join(sorted(codes))}. Give one file for each language."
        )
    targets = {s.language for s in found if s.role in ("ref", "hyp") and s.language}
    if others := sorted(code for code in targets if language_code(code) != "en"):
        raise NsmtError(
            f"{name} holds translations into {', '.join(others)}. Only those into English can be "
            "scored."
        )
    references, outputs = (
        by_author([s for s in found if s.role == role], name) for role in ("ref", "hyp")
    )
    general = [s for s in sources if not s.in_test_suite] or sources
    kept = [
        s for s in general if any(own.get(s.key, "").strip() for own in references.values())
    ] or general

    def lines(texts: dict[str, dict[Key, str]], unnamed: str) -> dict[str, list[str]]:
        return {
            author or unnamed: [own.get(s.key, "") for s in kept]
            for author, own in texts.items()
            if any(s.key in own for s in kept)
        }

    return Campaign(
        language=min(codes, default=None),
        sources=[s.text for s in kept],
        references=dict(sorted(lines(references, "A").items())),
        outputs=lines(outputs, "output"),
        documents=[s.key[0] for s in kept],
        domains=[s.domain for s in kept],
        keys=[s.key for s in kept],
        all_keys=[s.key for s in sources],
    )


def read_wmt(path: Path, encoding: str | None = None) -> Campaign:
    """One of WMT's files, compressed or not."""
    with unpacking.opened(path) as source:
        check_size(source.unpacked_size(), path)
        found = segments(textfile.text_of(source, encoding), path)
    if found is None:
        raise NsmtError(
            f"{path} is not WMT's XML, which begins with <dataset>. Give plain text as a source, "
            "a reference and outputs, each in its own file."
        )
    return campaign_of(found, path)
