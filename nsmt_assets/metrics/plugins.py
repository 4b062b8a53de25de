"""Another metric, such as COMET, as a command that prints a score for each line."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import polars as pl

from nsmt_assets.errors import NsmtError
from nsmt_assets.metrics.registry import METRICS, Metric
from nsmt_assets.metrics.resampling import ratio
from nsmt_assets.metrics.slices import is_whole
from nsmt_assets.text.commands import run_on_lines, with_files

_PREFIX = "plugin."
_FILE = re.compile(r"\{(src|hyp|ref)\}")
_COMET_LINE = re.compile(r"\tSegment \d+\tscore: (\S+)")
# A result of `nsmt score` has these keys beside its metrics.
_TAKEN = (
    "hyp name rank system sentences sites intervals n slices comparisons against_baseline "
    "flagged_lines warnings signatures resampled validated site_verdicts"
)


def check_name(name: str) -> None:
    if not re.fullmatch(r"[^\W\d][\w.+-]*", name):
        raise NsmtError(f"'{name}' cannot name a metric. Use one word, such as comet.")
    if name in METRICS or name in _TAKEN.split():
        raise NsmtError(f"The results already have a '{name}'. Give the metric another name.")


def metrics_in(columns: Iterable[str]) -> dict[str, Metric]:
    """The plug-in metrics that these statistics hold. Each is the mean over sentences."""
    return {
        column.removeprefix(_PREFIX): Metric(
            (column, "sentences"), ratio, "sentences", compared=True, needs=column
        )
        for column in columns
        if column.startswith(_PREFIX) and is_whole(column)
    }


def _printed(
    command: str, texts: Mapping[str, Sequence[str]], folder: Path | None, minutes: float | None
) -> str:
    flat = {part: [re.sub(r"[^\S ]", " ", line) for line in lines] for part, lines in texts.items()}
    if not (wanted := set(_FILE.findall(command))):
        rows = ["\t".join(row) for row in zip(*flat.values(), strict=True)]
        return run_on_lines(command, rows, folder, minutes)
    if wanted - set(flat):
        raise NsmtError(f"`{command}` asks for {{ref}}, and there is no reference.")
    with with_files(command, flat) as filled:
        return run_on_lines(filled, [], folder, minutes)


def line_scores(
    command: str,
    sources: Sequence[str],
    outputs: Sequence[str],
    reference: Sequence[str] | None,
    folder: Path | None = None,
    minutes: float | None = None,
) -> list[float]:
    """`{src}`, `{hyp}` and `{ref}` in the command stand for files.

    A command with none of them reads the three from standard input, separated by tabs.
    """
    texts = {"src": sources, "hyp": outputs, **({"ref": reference} if reference else {})}
    printed = _printed(command, texts, folder, minutes)
    lines = _COMET_LINE.findall(printed) or printed.strip().splitlines()
    scores = []
    for number, line in enumerate(lines, start=1):
        try:
            scores.append(float(line))
        except ValueError:
            scores.append(math.nan)
        if not math.isfinite(scores[-1]):
            raise NsmtError(
                f"`{command}` printed '{line[:80]}' on line {number:,}. It must print one number "
                "for each line, and nothing else."
            )
    if len(scores) != len(outputs):
        raise NsmtError(
            f"`{command}` printed {len(scores):,} scores for {len(outputs):,} lines. It must print "
            "one for each."
        )
    return scores


def with_plugins(statistics: pl.DataFrame, scores: Mapping[str, Sequence[float]]) -> pl.DataFrame:
    """With each named metric's `line_scores`, from which `aggregate` gives intervals and tests."""
    return statistics.with_columns(
        pl.Series(_PREFIX + name, own, dtype=pl.Float64) for name, own in scores.items()
    )
