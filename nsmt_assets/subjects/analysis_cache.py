"""Analyses of whole test sets, kept by their content in the user's cache folder."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from pydantic import TypeAdapter

from nsmt_assets import locations
from nsmt_assets.files import written_aside
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.subjects.analysis import Parsers
from nsmt_assets.subjects.detection.detector import Documents
from nsmt_assets.subjects.findings import Analysis

_ANALYSES = TypeAdapter(list[Analysis])
_MOST_BYTES = 2**29


@cache
def _code() -> list[str]:
    """The code itself is in the key, so that no change to a rule can meet an old analysis."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    own = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    return [own, version("spacy"), version("simplemma")]


def _state(parser: Parser) -> list[object]:
    """A pipeline in a folder may be trained again and keep its name and version."""
    folder = Path(parser.pipeline) if parser.pipeline else None
    files = sorted(folder.rglob("*")) if folder and folder.is_dir() else []
    return [parser.language, parser.identity, *((str(f), f.stat().st_mtime_ns) for f in files)]


def cached_analyses(
    parsers: Parsers,
    sources: Sequence[str],
    references: Sequence[Sequence[str]],
    documents: Documents | None,
    speakers: Sequence[str | None],
    progress: Callable[[int], None] | None = None,
) -> list[Analysis]:
    """A cache that is damaged or cannot be written costs only time."""
    key = json.dumps(
        [
            _code(),
            _state(parsers.source),
            _state(parsers.english),
            parsers.analyser,
            sources,
            references,
            documents,
            speakers,
        ]
    )
    path = locations.cache() / "analyses" / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
    with suppress(OSError, ValueError):
        return _ANALYSES.validate_json(path.read_bytes())
    analyses = parsers.analyse(
        sources, *references, documents=documents, speakers=speakers, progress=progress
    )
    with suppress(OSError, ValueError):
        with written_aside(path) as aside:
            aside.write_bytes(_ANALYSES.dump_json(analyses))
        _drop_oldest(path.parent)
    return analyses


def _drop_oldest(folder: Path) -> None:
    size = 0
    for path in sorted(folder.glob("*.json"), key=lambda path: -path.stat().st_mtime):
        if (size := size + path.stat().st_size) > _MOST_BYTES:
            path.unlink()
