"""The engine that hands each task to a fairseq process."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nsmt_assets.backends import subprocesses
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.fairseq import overlay
from nsmt_assets.backends.native.engine import TrainingJob
from nsmt_assets.backends.trainable import Trained
from nsmt_assets.progress import Report

_WORKER = "nsmt_assets.backends.fairseq.worker"


def _say(message: str) -> None:
    print(message, file=sys.stderr)


def ask_worker(task: str, *arguments: Any) -> Any:
    return subprocesses.call(f"{_WORKER}:{task}", arguments, _say, [overlay.environment(_say)])


class FairseqEngine:
    def train(self, job: TrainingJob, device: Device, report: Report) -> Trained:
        environment = {**overlay.environment(report), **job.environment}
        return subprocesses.call(f"{_WORKER}:train", (job, device), report, [environment])

    def search(
        self,
        checkpoint: Path,
        sources: Sequence[Sequence[int]],
        beam: int,
        length_penalty: float,
        device: Device,
    ) -> list[list[int]]:
        return (
            ask_worker("search", checkpoint, sources, beam, length_penalty, device)
            if sources
            else []
        )

    def score(
        self,
        checkpoint: Path,
        sources: Sequence[Sequence[int]],
        targets: Sequence[Sequence[int]],
        device: Device,
    ) -> list[float]:
        return ask_worker("score", checkpoint, sources, targets, device) if sources else []
