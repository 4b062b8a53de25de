"""The work that needs a device. It is sent to wherever that is, so it is plain data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nsmt_assets.nmt.engine import Device, Trained, TrainingJob, load_engine

Report = Callable[[str], None]


@dataclass(frozen=True)
class Task:
    name: str
    arguments: tuple[Any, ...]
    trains: bool = False
    """Only a training uses several devices, and carries on after a time limit."""


def perform(task: Task, device: Device, report: Report) -> Any:
    return _TASKS[task.name](*task.arguments, device, report)


def _train(engine: str, job: TrainingJob, device: Device, report: Report) -> tuple[Trained, Device]:
    shared = f", in {device.processes} processes" * (device.processes > 1)
    report(f"training on {device.name} with {device.threads} thread(s){shared}")
    return load_engine(engine).train(job, device, report), device


def _translate(
    checkpoint: Path,
    rows: Sequence[tuple[str, str | None, str | None]],
    decoding: Mapping[str, Any],
    device: Device,
    report: Report,
) -> tuple[list[str], list[float | None]]:
    """A row is a source, and its reference with she and with he where it has both variants.

    Gives the translations, and the log-odds that the model gives she against he.
    """
    from nsmt_assets.translator import Translator

    report(f"translating {len(rows):,} sentences")
    translator = Translator(checkpoint, device, decoding.get("engine"))
    outputs = translator.translate(
        [r[0] for r in rows], decoding["beam"], decoding["length_penalty"]
    )
    pairs = [(source, text) for source, she, he in rows if she and he for text in (she, he)]
    logs = iter(translator.log_probabilities([s for s, _ in pairs], [t for _, t in pairs]))
    return outputs, [
        round(next(logs) - next(logs), 4) if she and he else None for _, she, he in rows
    ]


_TASKS: dict[str, Callable[..., Any]] = {"train": _train, "translate": _translate}
