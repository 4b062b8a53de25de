"""The systems that were scored on one test set: what the ranked table and the report show."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from nsmt_assets.metrics.correction import CORRECTED
from nsmt_assets.metrics.ranks import ALPHA, rank_ranges
from nsmt_assets.metrics.registry import METRICS
from nsmt_assets.metrics.slices import Facet, facet_and_value
from nsmt_assets.review.findings import Findings

Record = Mapping[str, Any]


class Score(NamedTuple):
    value: float
    low: float | None
    high: float | None
    n: int

    @classmethod
    def of(cls, row: Record) -> "Score":
        return cls(row["value"], row["ci_low"], row["ci_high"], row["n"])


class Gap(NamedTuple):
    """One system's score minus another's, with the corrected p of their paired test."""

    value: float
    low: float | None
    high: float | None
    p: float
    stale: bool = False

    @classmethod
    def of(cls, row: Record) -> "Gap":
        numbers = (row[name] for name in ("difference", "ci_low", "ci_high", "p_holm"))
        return cls._make([*numbers, bool(row.get("stale"))])

    @property
    def is_shown(self) -> bool:
        return self.p < ALPHA

    def turned(self) -> "Gap":
        low, high = (None if end is None else -end for end in (self.high, self.low))
        return self._replace(value=-self.value, low=low, high=high)


class Line(NamedTuple):
    source: str
    reference: str | None
    domain: str | None
    before: Sequence[str]
    """The source sentences before it in its document."""


@dataclass(eq=False)
class System:
    name: str
    experiment: str | None = None
    architecture: str | None = None
    marks: list[str] = field(default_factory=list)
    """What must be said wherever its figures stand: stale, oracle, saw test data."""
    seeds: int = 1
    scores: dict[tuple[str, str | None], Score] = field(default_factory=dict)
    """By metric and slice."""
    outputs: dict[int, str] = field(default_factory=dict)
    verdicts: list[Record] = field(default_factory=list)

    @property
    def marked(self) -> str:
        """Its name, with its marks in brackets."""
        return self.name + "".join(f" [{mark}]" for mark in self.marks)

    def score(self, metric: str, part: str | None = None) -> Score | None:
        return self.scores.get((metric, part))

    def __getitem__(self, metric: str) -> Score:
        return self.scores[metric, None]


@dataclass(eq=False)
class Board:
    language: str
    test_set: str | None = None
    into_english: bool = True
    resampled: str = "sentence"
    sentences: int = 0
    synthetic: bool = False
    systems: list[System] = field(default_factory=list)
    gaps: dict[tuple[str, str, str], Gap] = field(default_factory=dict)
    """By first system, second system and metric; corrected over all pairs."""
    baseline: str | None = None
    baseline_gaps: dict[tuple[str, str], Gap] = field(default_factory=dict)
    """By system and metric; corrected over the tests against the baseline."""
    signatures: dict[str, str] = field(default_factory=dict)
    lines: dict[int, Line] = field(default_factory=dict)
    """Those that hold a site, by number."""
    audit: Findings | None = None
    audit_marks: list[str] = field(default_factory=list)
    """["stale"] if the audit was worked out before its sheet or a verdict changed."""

    def add_audit(self, findings: Findings) -> None:
        self.audit = findings
        for system in self.systems:
            if own := findings.scores.get(system.name):
                system.scores[CORRECTED, None] = Score(own.value, own.ci_low, own.ci_high, own.n)

    @property
    def corrected_ranks(self) -> dict[str, tuple[int, int]]:
        scores = self.audit.scores if self.audit else {}
        return {
            name: (own.rank_best, own.rank_worst)
            for name, own in scores.items()
            if own.rank_best and own.rank_worst
        }

    @property
    def ranked_by_audit(self) -> list[System]:
        """Best first, by the corrected score. Those that have none follow, as they are ranked."""
        return sorted(self.ranked, key=lambda s: -own.value if (own := s.score(CORRECTED)) else 1)

    @property
    def has_reference(self) -> bool:
        return self.has("bleu")

    @property
    def is_prompted(self) -> bool:
        """Whether a language model was the judge, whose accuracy the project cannot know."""
        return "+prompt-" in self.signatures.get("restored", "")

    def gap(self, first: System, second: System, metric: str) -> Gap | None:
        turned = self.gaps.get((second.name, first.name, metric))
        return turned.turned() if turned else self.gaps.get((first.name, second.name, metric))

    def has(self, metric: str) -> bool:
        return any(system.score(metric) for system in self.systems)

    @cached_property
    def ranked(self) -> list[System]:
        """Best first, by `restored`, and then by BLEU."""
        return sorted(
            self.systems,
            key=lambda system: [
                -found.value if (found := system.score(metric)) else 1
                for metric in ("restored", "bleu")
            ],
        )

    @cached_property
    def contenders(self) -> list[System]:
        """Those that take a rank. An oracle was told the answers, so it takes none."""
        return [s for s in self.ranked if s.score("restored") and "oracle" not in s.marks]

    @cached_property
    def ranks(self) -> dict[str, tuple[int, int]]:
        tests = [
            (first, second, gap.value, gap.p)
            for (first, second, metric), gap in self.gaps.items()
            if metric == "restored"
        ]
        return rank_ranges([system.name for system in self.contenders], tests)

    @cached_property
    def plugins(self) -> list[str]:
        names = dict.fromkeys(metric for system in self.systems for metric, _ in system.scores)
        return [name for name in names if name not in (*METRICS, "sites", CORRECTED)]

    def slices(self, facet: Facet) -> dict[str, int]:
        """The slices such as "domain=news", each with its number of sites."""
        return {
            part: found.n
            for system in self.systems
            for (metric, part), found in sorted(system.scores.items(), key=str)
            if metric == "restored" and part and facet_and_value(part)[0] == facet
        }


def board_of(results: Iterable[Record], language: str, audit: Findings | None = None) -> Board:
    """From what `nsmt_assets.score` gave."""
    board = Board(language)
    for result in results:
        name = result["name"]
        scores: dict[tuple[str, str | None], Score] = {
            (metric, None): Score(result[metric], low, high, result["n"][metric])
            for metric, (low, high) in result["intervals"].items()
        }
        scores |= {(row["metric"], row["slice"]): Score.of(row) for row in result["slices"]}
        board.systems.append(System(name, scores=scores, verdicts=result["site_verdicts"]))
        for row in result["comparisons"]:
            board.gaps[name, row["against"], row["metric"]] = Gap.of(row)
        for row in result["against_baseline"]:
            board.baseline = row["against"]
            board.baseline_gaps[name, row["metric"]] = Gap.of(row)
        board.resampled, board.sentences = result["resampled"], result["sentences"]
        board.signatures = result["signatures"]
    if audit:
        board.add_audit(audit)
    return board


def lines_before(sources: Sequence[str], documents: Sequence[str | None], at: int) -> list[str]:
    """The three sentences before this one, as far as they are known to be of its document."""
    start = at
    while start > max(at - 3, 0) and documents[at] and documents[start - 1] == documents[at]:
        start -= 1
    return list(sources[start:at])
