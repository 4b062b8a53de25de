"""Translations that were made beforehand, in a file for each test set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nsmt_assets.backends.backend import Backend, Report, Search, Source, Translator
from nsmt_assets.backends.device import Device
from nsmt_assets.text.textfile import read_lines, same_length


@dataclass(frozen=True)
class OutputFiles(Backend, Translator):
    paths: Mapping[str, Path]
    encoding: str | None = None
    uses_device = False

    @property
    def settings(self) -> dict[str, Any]:
        return {"encoding": self.encoding}

    @property
    def files(self) -> dict[str, Path]:
        return dict(self.paths)

    @property
    def stored(self) -> Mapping[str, Path]:
        return self.paths

    def translator(self, checkpoint: Path | None, device: Device, report: Report) -> Translator:
        return self

    def translate(self, sources: Sequence[Source], search: Search) -> list[str]:
        """The sources are one whole test set."""
        name, texts = str(sources[0].test_set), [source.text for source in sources]
        path = self.paths[name]
        return same_length((f"The test set {name}", texts), (path, read_lines(path, self.encoding)))
