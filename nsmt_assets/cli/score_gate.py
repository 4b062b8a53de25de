"""`nsmt score --fail-under` and `--fail-if-worse`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import click

from nsmt_assets.cli.options import say
from nsmt_assets.cli.score_outputs import Results
from nsmt_assets.errors import BELOW_THRESHOLD, NsmtError
from nsmt_assets.results import gate
from nsmt_assets.results.board import Gap
from nsmt_assets.results.formats import printable


@dataclass(frozen=True, kw_only=True)
class Gate:
    least: float | None
    if_worse: bool
    baseline: str | None

    @property
    def is_set(self) -> bool:
        return self.least is not None or self.if_worse

    def check_options(self, systems: int, withheld: str | None) -> None:
        """Refuse, before the long work, a gate that could not fail."""
        if self.least is not None and not 0 <= self.least <= 1:
            raise click.UsageError("--fail-under takes a share from 0 to 1, such as 0.8 for 80%.")
        if self.if_worse and (self.baseline is None or systems < 2):
            raise click.UsageError("--fail-if-worse needs --baseline NAME, and another system.")
        if self.is_set and withheld:
            raise NsmtError(f"No threshold can be checked. {withheld}")

    def _findings(
        self, results: Results, verdicts: Mapping[str, gate.Verdicts]
    ) -> Iterator[gate.Finding]:
        for result in results:
            name = result["name"]
            if result["restored"] is None:
                raise NsmtError("No threshold can be checked, since the source drops no subject.")
            if self.least is not None:
                yield gate.at_least(name, result["restored"], self.least, verdicts[name])
            if not self.if_worse:
                continue
            for test in result["against_baseline"]:
                if test["metric"] == "restored":
                    other = test["against"]
                    yield gate.no_worse(name, other, Gap.of(test), verdicts[name], verdicts[other])

    def enforce(self, results: Results, verdicts: Mapping[str, gate.Verdicts]) -> None:
        """Say what passed and what failed, and end the command if anything failed."""
        findings = list(self._findings(results, verdicts)) if self.is_set else []
        for found in sorted(findings, key=lambda found: not found.passed):
            lead = "Passed" if found.passed else "Failed"
            say("\n".join([f"{lead}: {printable(found.text)}", *found.lines]))
        if not all(found.passed for found in findings):
            raise click.exceptions.Exit(BELOW_THRESHOLD)
