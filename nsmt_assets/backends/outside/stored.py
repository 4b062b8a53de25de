"""Translations that were made beforehand, in a file for each test set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nsmt_assets.backends.backend import Backend, Output, Search, Source, Translator
from nsmt_assets.backends.device import Device
from nsmt_assets.progress import Report
from nsmt_assets.text.textfile import same_length
from nsmt_assets.text.wmt_files import campaign_in, translation_in

_READER = 2
"""Raise it when a file would be read as other lines than before."""


@dataclass(frozen=True)
class OutputFiles(Backend, Translator):
    outputs: Mapping[str, Output]
    encoding: str | None = None
    field: str | None = None
    prompt: str | None = None
    version: str | None = None
    uses_device = False

    @property
    def settings(self) -> dict[str, Any]:
        authors = {name: own.author for name, own in self.outputs.items() if own.author}
        chosen = {"encoding": self.encoding, "field": self.field, "authors": authors or None}
        return {"reader": _READER, **chosen, "prompt": self.prompt, "version": self.version}

    @property
    def files(self) -> dict[str, Path]:
        return {name: own.path for name, own in self.outputs.items()}

    @property
    def stored(self) -> Mapping[str, Path]:
        return self.files

    def translator(self, checkpoint: Path | None, device: Device, report: Report) -> Translator:
        return self

    def translate(self, sources: Sequence[Source], search: Search) -> list[str]:
        """The sources are one whole test set."""
        name, texts = str(sources[0].test_set), [source.text for source in sources]
        own = self.outputs[name]
        campaign = campaign_in(*own.source) if own.source else None
        encoding = own.source[1] if own.author and own.source else self.encoding
        lines = translation_in(own.path, encoding, "hyp", campaign, own.author, self.field)
        return same_length((f"The test set {name}", texts), (own.path, lines))
