"""What trains and searches on numbered sentences. Listing them does not import torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Protocol

from nsmt_assets.backends.device import Device
from nsmt_assets.backends.native.config import ModelConfig, TrainConfig
from nsmt_assets.backends.trainable import Trained
from nsmt_assets.progress import Report

ENGINES = {
    "torch": "nsmt_assets.backends.native.torch_engine:TorchEngine",
    "fairseq": "nsmt_assets.backends.fairseq.engine:FairseqEngine",
}

DECODERS = {
    "torch": ENGINES["torch"],
    "ctranslate2": "nsmt_assets.backends.native.ctranslate_engine:CTranslateEngine",
    "int8": "nsmt_assets.backends.native.ctranslate_engine:Int8Engine",
}
"""What can search with a checkpoint that another engine trained."""


@dataclass(frozen=True)
class TrainingJob:
    model: ModelConfig
    training: TrainConfig
    data: Path
    """The numbered train and valid splits."""
    scratch: Path
    """Survives an interruption, so that the job can resume."""
    output: Path
    start: Path | None = None
    """A checkpoint whose weights the model begins with."""
    environment: Mapping[str, str] = field(default_factory=dict)
    """For a process that the engine starts, such as where Dagster Pipes listens."""


class Engine(Protocol):
    def train(self, job: TrainingJob, device: Device, report: Report) -> Trained:
        """Write to `job.output` the weights that had the best validation loss."""

    def search(
        self,
        checkpoint: Path,
        sources: Sequence[Sequence[int]],
        beam: int,
        length_penalty: float,
        device: Device,
    ) -> list[list[int]]:
        """One translation for each source, in order."""

    def score(
        self,
        checkpoint: Path,
        sources: Sequence[Sequence[int]],
        targets: Sequence[Sequence[int]],
        device: Device,
    ) -> list[float]:
        """The log-probability of each target, given its source."""


def load_engine(name: str) -> Engine:
    return resolve_name((ENGINES | DECODERS)[name])()
