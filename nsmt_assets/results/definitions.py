"""What each metric means, for the table metric_definitions."""

import csv
from collections.abc import Mapping

from nsmt_assets.locations import BUNDLED
from nsmt_assets.results.tables.scores import MetricDefinition


def metric_definitions(commands: Mapping[str, str]) -> list[MetricDefinition]:
    """The built-in metrics, and then the study's own, which `commands` has by name."""
    with (BUNDLED / "metrics.csv").open(encoding="utf-8", newline="") as file:
        built_in = [MetricDefinition(**row) for row in csv.DictReader(file)]
    return built_in + [
        MetricDefinition(
            metric=name,
            definition=f"The mean over sentences of what this command prints: {command}",
            unit="other",
            better="unknown",
            n_counts="sentences",
        )
        for name, command in commands.items()
    ]
