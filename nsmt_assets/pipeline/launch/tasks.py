"""The work that needs a device. It is sent to wherever that is, so it is plain data."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from nsmt_assets.backends.backend import Backend, Form, Search, Source
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.trainable import Trainable, Trained, Training
from nsmt_assets.phrases import counted
from nsmt_assets.progress import Report
from nsmt_assets.recovery.empties import from_json


@dataclass(frozen=True)
class Task:
    name: str
    arguments: tuple[Any, ...]
    """The first is the backend."""

    @property
    def trains(self) -> bool:
        """Only a training uses several devices, and carries on after a time limit."""
        return self.name == "train"

    def prepare(self, report: Report) -> None:
        """Download beforehand what it needs, since a compute node may have no network."""
        self.arguments[0].fetch(report)


def perform(task: Task, device: Device, report: Report) -> Any:
    return _TASKS[task.name](*task.arguments, device, report)


def _train(
    backend: Trainable, training: Training, device: Device, report: Report
) -> tuple[Trained, Device]:
    shared = f", in {device.processes} processes" if device.processes > 1 else ""
    report(f"training on {device.name} with {counted(device.threads, 'thread')}{shared}")
    return backend.train(training, device, report), device


class Translated(NamedTuple):
    options: list[dict[str, float]]
    """For each source, its translation, or all that the search found, with their scores."""
    she_log_odds: list[float | None]
    seconds: float
    rerank_weight: float | None
    form: Form


def sources_in(table: pl.DataFrame) -> list[Source]:
    """From a table of `test_inputs`. A document ends with its test set."""
    return [
        Source(
            row["foreign"],
            row.get("doc") and f"{row.get('test_set')} {row['doc']}",
            from_json(row.get("empties")),
            row.get("test_set"),
        )
        for row in table.to_dicts()
    ]


def _translate(
    backend: Backend,
    checkpoint: Path,
    table: pl.DataFrame,
    tuning: pl.DataFrame | None,
    search: Search,
    all_candidates: bool,
    device: Device,
    report: Report,
) -> Translated:
    """`tuning` holds the validation pairs, for a model that reranks."""
    translator, sources = backend.translator(checkpoint, device, report), sources_in(table)
    weight = None
    if tuning is not None:
        weight = translator.tuned_weight(sources_in(tuning), tuning["english"].to_list(), search)
        report(f"the reranking weight, tuned on {tuning.height:,} validation pairs, is {weight}")
    report(f"translating {len(sources):,} sentences")
    started = time.monotonic()
    if all_candidates:
        options = translator.candidates(sources, search)
    else:
        outputs = translator.translate(sources, replace(search, rerank_weight=weight or 0))
        options = [{output: 0.0} for output in outputs]
    seconds, variants = time.monotonic() - started, table.select("with_she", "with_he").rows()
    paired = [(row, text) for row, both in enumerate(variants) if all(both) for text in both]
    odds: list[float | None] = [None] * len(sources)
    if logs := translator.log_probabilities(sources, paired):
        for (row, _), she, he in zip(paired[::2], logs[::2], logs[1::2], strict=True):
            odds[row] = round(she - he, 4)
    return Translated(options, odds, seconds, weight, translator.form)


def _translate_outside(
    backend: Backend, test_sets: Mapping[str, list[Source]], device: Device, report: Report
) -> dict[str, tuple[list[str], list[str | None]]]:
    """Give an outside system's outputs for each test set, and its `reply_kinds`."""
    translator, outputs = backend.translator(None, device, report), {}
    for name, sources in test_sets.items():
        if backend.stored is None:
            report(f"translating {len(sources):,} sentences of {name}")
        outputs[name] = translator.translate(sources, Search()), translator.reply_kinds()
    return outputs


_TASKS: dict[str, Callable[..., Any]] = {
    "train": _train,
    "translate": _translate,
    "translate_outside": _translate_outside,
}
