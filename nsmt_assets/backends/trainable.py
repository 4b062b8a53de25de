"""What a backend adds to `Backend` if a study can train it."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, NotRequired, TypedDict

from nsmt_assets.backends.backend import Backend, Form, Translator, Variants
from nsmt_assets.backends.device import Device
from nsmt_assets.progress import Report

if TYPE_CHECKING:
    import numpy as np
    import polars as pl

SEPARATOR = "*sep*"
"""Ends each earlier sentence of a source that has context."""
CHECKPOINT_FORMAT = 2
"""Format 2 added `decoder`. Without it, the engine that trained a model decodes with it."""


@dataclass(frozen=True)
class Request:
    """What a study asks of one experiment, language and architecture."""

    language: str
    architecture: str
    engine: str = "torch"
    size: str = "tiny"
    model: Mapping[str, Any] = field(default_factory=dict)
    """Only what the study sets. The backend has the defaults."""
    training: Mapping[str, Any] = field(default_factory=dict)
    """Likewise. None lifts a limit."""
    segmentation: str = "bpe"
    vocabulary_size: int | None = None
    form: Form = field(default_factory=Form)
    reconstruct: tuple[str, float] | None = None
    """The states that a reconstructor reads, and its weight in the loss."""
    continues: bool = False
    """Whether it starts from another experiment's checkpoint."""
    processes: int = 1
    decoder: str | None = None
    """The engine to decode with, if not the one that trains."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """What the study sets in the backend's own block."""
    folder: Path = Path()
    """The study file's."""
    variants: Variants = field(default_factory=Variants)


@dataclass(frozen=True)
class TrainingText:
    """An experiment's pairs, after any remedy."""

    pairs: "pl.DataFrame"
    """The training pairs: `foreign`, `english`, and the `_tokens` of each."""
    valid: "pl.DataFrame"
    streams: Mapping[str, Mapping[str, "pl.Series"]]
    """For `train` and `valid`, the lines of tokens that are the `source` and the `target`, and
    for a reconstructor the `labelled` source."""
    lowercased: Mapping[str, bool]
    seen: "np.ndarray"
    """Hashes by which a checkpoint recognises a sentence that it was trained on."""
    segmentation: Path | None
    """The study's segmentation model, for a backend that asks for one."""


class Prepared(NamedTuple):
    source_symbols: int
    target_symbols: int
    vocabulary: int


@dataclass(frozen=True)
class Training:
    data: Path
    """What `prepare` wrote."""
    scratch: Path
    """Survives an interruption, so that the training can resume."""
    output: Path
    seed: int = 1
    start: Path | None = None
    """A checkpoint to begin with."""
    environment: Mapping[str, str] = field(default_factory=dict)
    """For a process that the backend starts: where Dagster Pipes listens."""


class Point(TypedDict):
    """One validation of a learning curve."""

    epoch: float
    updates: int
    seconds: float
    train_loss: NotRequired[float]
    valid_loss: NotRequired[float]
    learning_rate: NotRequired[float]
    valid_bleu: NotRequired[float]


@dataclass(frozen=True)
class Trained:
    parameters: int
    stopped_by: str
    curve: list[Point]


class Cost(NamedTuple):
    seconds: float
    bounded: bool
    """If not, the seconds are the least that it can take."""


@dataclass(frozen=True)
class Trainable(Backend):
    request: Request

    engine: ClassVar[str]
    data_folder: ClassVar[str]
    """Its folder in a training set. Backends that prepare alike share one."""
    weights_file: ClassVar[str]
    """The file of a checkpoint whose digest names it."""
    seen_file: ClassVar[str]
    """The file of a checkpoint that holds `TrainingText.seen`."""
    logs_through_pipes: ClassVar[bool] = False
    gives_candidates: ClassVar[bool] = True
    """Whether its translator's `candidates` are more than one."""
    options: ClassVar[type | None] = None
    """A dataclass, whose fields become a block of the study file that is named as the engine."""

    @classmethod
    @abstractmethod
    def architectures(cls) -> list[str]: ...

    @property
    def segmentation(self) -> tuple[str, int] | None:
        """The method and size of the segmentation model that it needs. None if it has its own."""
        return None

    @property
    def decoder(self) -> str:
        """What decodes by default with a checkpoint that is trained now. It is stored there."""
        return self.engine

    @property
    def decoding_settings(self) -> dict[str, Any]:
        """What decides its translations but not its checkpoint, besides the study's `decoding`."""
        return {}

    @abstractmethod
    def faults(self) -> Iterator[tuple[str | None, str]]:
        """What of the request it cannot do: the experiment's key at fault, if one is, and why."""

    def why_no_start(self) -> str | None:
        """Why another experiment cannot start from its checkpoint, if none can."""
        return None

    def why_outdated(self, checkpoint: Path) -> str | None:
        """Why a checkpoint, though it is fresh, is no fair match for one that is trained now."""
        return None

    @abstractmethod
    def cost(self, pairs: float, words: float, symbols: float | None, device: Device) -> Cost:
        """Of one training. Words and symbols are of one side; symbols are known once prepared."""

    @abstractmethod
    def prepare(self, text: TrainingText, folder: Path) -> Prepared:
        """Write the pairs as it trains on them. The same text must give the same bytes."""

    @abstractmethod
    def train(self, training: Training, device: Device, report: Report) -> Trained:
        """Write to `training.output` all that translating raw text needs."""

    def inspector(self, checkpoint: Path, device: Device, report: Report) -> Translator:
        """The translator for attention maps and other looks into the model."""
        return self.translator(checkpoint, device, report)
