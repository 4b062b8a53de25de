"""A test set with its systems' outputs and verdicts, as an audit draws from it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from nsmt_assets.files import digest


@dataclass(frozen=True, kw_only=True)
class Line:
    number: int
    source: str
    reference: str | None = None
    earlier_lines: str = ""
    speaker: str | None = None
    document: str | None = None


@dataclass(frozen=True, kw_only=True)
class Output:
    text: str
    verdicts: dict[tuple[int, int], str] = field(default_factory=dict)
    """The scorer's, by the span of each site's verb."""

    @property
    def key(self) -> str:
        return digest(self.text)[:8]


Run = Mapping[int, Output]
"""By line number. A line that the system was trained on is left out."""


def run_of(texts: Mapping[int, str], verdicts: Iterable[Mapping[str, Any]]) -> Run:
    """From the outputs by line number, and the rows of their verdicts."""
    outputs = {number: Output(text=text) for number, text in texts.items()}
    for row in verdicts:
        outputs[row["line"]].verdicts[row["verb_start"], row["verb_end"]] = row["verdict"]
    return outputs


@dataclass(frozen=True)
class AuditedSet:
    lines: Sequence[Line]
    systems: Mapping[str, Sequence[Run]]
    """By name, a run for each seed."""

    @cached_property
    def keys(self) -> list[str]:
        """A name for each line, which lasts as long as its source does."""
        seen, keys = Counter[str](), []
        for line in self.lines:
            seen[line.source] += 1
            keys.append(digest([line.source, seen[line.source]])[:12])
        return keys

    def outputs(self, line: Line) -> dict[str, Output]:
        """By key. What several systems wrote alike is there once."""
        runs = (run for own in self.systems.values() for run in own)
        return {run[line.number].key: run[line.number] for run in runs if line.number in run}

    def sites(self, line: Line) -> list[tuple[int, int]]:
        """The spans of the verbs that the scorer took for sites."""
        runs = (run for own in self.systems.values() for run in own if line.number in run)
        return sorted({span for run in runs for span in run[line.number].verdicts})
