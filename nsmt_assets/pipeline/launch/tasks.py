"""The work that needs a device. It is sent to wherever that is, so it is plain data."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from nsmt_assets.backends.native.engine import Device, Trained, TrainingJob, load_engine
from nsmt_assets.backends.native.translator import Source, Translator
from nsmt_assets.recovery.empties import from_json

Report = Callable[[str], None]


@dataclass(frozen=True)
class Task:
    name: str
    arguments: tuple[Any, ...]

    @property
    def trains(self) -> bool:
        """Only a training uses several devices, and carries on after a time limit."""
        return self.name == "train"


def perform(task: Task, device: Device, report: Report) -> Any:
    return _TASKS[task.name](*task.arguments, device, report)


def _train(engine: str, job: TrainingJob, device: Device, report: Report) -> tuple[Trained, Device]:
    shared = f", in {device.processes} processes" * (device.processes > 1)
    report(f"training on {device.name} with {device.threads} thread(s){shared}")
    return load_engine(engine).train(job, device, report), device


class Translated(NamedTuple):
    outputs: list[str]
    she_log_odds: list[float | None]
    seconds: float
    rerank_weight: float | None


def sources_in(table: pl.DataFrame) -> list[Source]:
    """From a table of `test_inputs`. A document ends with its test set."""
    return [
        Source(
            row["foreign"],
            row.get("doc") and f"{row.get('test_set')} {row['doc']}",
            from_json(row.get("empties")),
        )
        for row in table.to_dicts()
    ]


def _translate(
    checkpoint: Path,
    table: pl.DataFrame,
    tuning: pl.DataFrame | None,
    decoding: Mapping[str, Any],
    device: Device,
    report: Report,
) -> Translated:
    """`tuning` holds the validation pairs, for a model that reranks."""
    translator, sources = Translator(checkpoint, device, decoding.get("engine")), sources_in(table)
    search, weight = (decoding["beam"], decoding["length_penalty"]), None
    if tuning is not None:
        weight = translator.tuned_weight(sources_in(tuning), tuning["english"].to_list(), *search)
        report(f"the reranking weight, tuned on {tuning.height:,} validation pairs, is {weight}")
    report(f"translating {len(sources):,} sentences")
    started = time.monotonic()
    outputs = translator.translate(sources, *search, weight or 0)
    seconds, variants = time.monotonic() - started, table.select("with_she", "with_he").rows()
    paired = [(row, text) for row, both in enumerate(variants) if all(both) for text in both]
    logs = iter(translator.log_probabilities(sources, paired))
    odds = [round(next(logs) - next(logs), 4) if all(both) else None for both in variants]
    return Translated(outputs, odds, seconds, weight)


_TASKS: dict[str, Callable[..., Any]] = {"train": _train, "translate": _translate}
