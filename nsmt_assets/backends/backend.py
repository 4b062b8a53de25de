"""The interface between a study and whatever translates for it.

Every backend gives a `Translator`. One that a study trains is also `Trainable`. Backends are sent
to other processes and to Slurm jobs, so they are plain data, and load nothing until asked.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from nsmt_assets.backends.device import Device
from nsmt_assets.errors import NsmtError
from nsmt_assets.progress import Report

if TYPE_CHECKING:
    from nsmt_assets.backends.attention import AttentionMap
    from nsmt_assets.recovery.empties import Empty


class Turn(NamedTuple):
    text: str
    speaker: str | None = None


class Source(NamedTuple):
    text: str
    doc: str | None = None
    empties: Sequence["Empty"] = ()
    test_set: str | None = None
    speaker: str | None = None
    before: Sequence[Turn] = ()
    """The lines before it in its document, for an outside system that reads them."""


class Output(NamedTuple):
    """A file that holds a system's translation of one test set."""

    path: Path
    author: str | None = None
    """Which of the file's systems it is, if the file is a whole campaign's."""
    source: tuple[Path, str | None] | None = None
    """The test set's source and its encoding. In WMT's markup, it gives the segments' order."""


@dataclass(frozen=True)
class Search:
    """How a trained model looks for its translation."""

    beam: int = 5
    length_penalty: float = 1.0
    rerank_weight: float = 0.0


@dataclass(frozen=True)
class Form:
    """How a model's text differs from a plain source and its English."""

    from_english: bool = False
    context: int = 0
    """How many earlier sentences it reads."""
    labels: Sequence[str] = ()
    labels_go: str | None = None
    """in_source, to_second_encoder or to_reconstructor."""
    placeholders: Sequence[str] = ()
    """The words that it writes where the source tells no gender."""

    @property
    def reading(self) -> dict[str, Any]:
        """How its input differs from a plain source. Empty if it does not."""
        keys = ("from_english", "context", "labels", "labels_go")
        return {key: getattr(self, key) for key in keys if getattr(self, key)}


@dataclass(frozen=True)
class Variants:
    """The variants of one language, such as zh-TW, that a study states for its texts."""

    corpus: str | None = None
    test_sets: Mapping[str, str] = field(default_factory=dict)


class Translator(ABC):
    """A loaded system. All but `translate` are optional, and by default add nothing."""

    form = Form()

    @abstractmethod
    def translate(self, sources: Sequence[Source], search: Search) -> list[str]:
        """One output for each source, in order."""

    def reply_kinds(self) -> list[str | None]:
        """For each source of the last `translate`: refused, cut_off, empty, reasoned or None."""
        return []

    def candidates(self, sources: Sequence[Source], search: Search) -> list[dict[str, float]]:
        """For each source, the translations that the search found, with its score for each."""
        return [{output: 0.0} for output in self.translate(sources, search)]

    def log_probabilities(
        self, sources: Sequence[Source], targets: Sequence[tuple[int, str]]
    ) -> list[float] | None:
        """Of each target, given the source in the row that it names."""
        return None

    def tuned_weight(
        self, sources: Sequence[Source], references: Sequence[str], search: Search
    ) -> float | None:
        """The `rerank_weight` that translates these pairs best."""
        return None

    def attention(
        self, sources: Sequence[Source], outputs: Mapping[int, str]
    ) -> Iterator[tuple[int, "AttentionMap"]]:
        """For each row that has an output, where the model looks as it writes that."""
        return iter(())

    def export(self, folder: Path, search: Search) -> None:
        """Write the model into an empty folder, in a form that needs nothing of this package."""
        raise NsmtError("Only a Transformer that the study trained from scratch can be exported.")


class Backend(ABC):
    """One system for one language."""

    uses_device = True
    """Whether it can use a GPU."""

    @property
    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """With `files`, all that decides what it writes. They go into its fingerprint."""

    @property
    def files(self) -> dict[str, Path]:
        return {}

    @property
    def unknown(self) -> list[str]:
        """The settings that only `fetch` can tell. Until then they make nothing stale."""
        return []

    @property
    def stored(self) -> Mapping[str, Path] | None:
        """By test set, the translations that were made beforehand, if it can give no others."""
        return None

    @property
    def reads_turns(self) -> bool:
        """Whether it is told of documents or speakers."""
        return False

    def requests(self, sources: Sequence[Source]) -> int:
        """How many it would send to an endpoint to translate these."""
        return 0

    def for_variants(self, variants: Variants) -> Self:
        """Give it as told of the variants of its language, which only some models tell apart."""
        return self

    def fetch(self, report: Report, latest: bool = False) -> str | None:
        """Download what it lacks, or with `latest` what has changed too, and name that."""
        return None

    @abstractmethod
    def translator(self, checkpoint: Path | None, device: Device, report: Report) -> Translator:
        """`checkpoint` is None for a system that the study does not train."""
