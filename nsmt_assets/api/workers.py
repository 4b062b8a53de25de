"""Scoring a large campaign's systems in several processes."""

from collections.abc import Iterator, Sequence

from joblib import Parallel, cpu_count, delayed

from nsmt_assets.garbage import collect_seldom
from nsmt_assets.metrics.sentences import Scored, score_sentences
from nsmt_assets.subjects.analysis import Parsers
from nsmt_assets.subjects.findings import Analysis
from nsmt_assets.text.endpoint import Endpoint

_LINES_A_WORKER = 3000
"""With fewer, a worker saves less time than it takes to load the parser and the encoder."""
_MOST_WORKERS = 4
"""Each holds over a gigabyte."""


def each_scored(
    analyses: Sequence[Analysis],
    sources: Sequence[str],
    systems: Sequence[Sequence[str]],
    references: Sequence[Sequence[str]],
    parsers: Parsers,
    lowercase: bool,
    endpoint: Endpoint | None,
) -> Iterator[Scored]:
    # An endpoint's systems go in turn, so that what two of them wrote alike is paid for once.
    worth_starting = 0 if endpoint else len(systems) * len(analyses) // _LINES_A_WORKER
    workers = max(min(cpu_count(), len(systems), worth_starting, _MOST_WORKERS), 1)
    pool = Parallel(
        workers, return_as="generator", max_nbytes=None, batch_size=1, initializer=collect_seldom
    )
    yield from pool(
        delayed(score_sentences)(
            analyses, sources, outputs, references, parsers, lowercase, endpoint=endpoint
        )
        for outputs in systems
    )
