"""A command that reads sources on standard input, and prints a translation for each line."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nsmt_assets.backends.backend import Backend, Search, Source, Translator
from nsmt_assets.backends.device import Device
from nsmt_assets.progress import Report
from nsmt_assets.text.commands import files_named, run_on_lines, with_files
from nsmt_assets.text.textfile import same_length, split_lines


@dataclass(frozen=True)
class Command(Backend, Translator):
    template: str
    language: str
    folder: Path
    prompt: str | None = None
    version: str | None = None
    max_minutes: float | None = None
    uses_device = False

    @property
    def command(self) -> str:
        return self.template.replace("{language}", self.language)

    @property
    def settings(self) -> dict[str, Any]:
        # A new version of a command's system is a new system, though the command is the same.
        return {"command": self.template, "prompt": self.prompt, "version": self.version}

    @property
    def reads_turns(self) -> bool:
        return "{docs}" in self.template or "{speakers}" in self.template

    @property
    def files(self) -> dict[str, Path]:
        return files_named(self.command, self.folder)

    def translator(self, checkpoint: Path | None, device: Device, report: Report) -> Translator:
        return self

    def translate(self, sources: Sequence[Source], search: Search) -> list[str]:
        texts, name = [source.text for source in sources], f"the output of `{self.command}`"
        beside = {
            "docs": [source.doc or "" for source in sources],
            "speakers": [source.speaker or "" for source in sources],
        }
        with with_files(self.command, beside) as command:
            printed = run_on_lines(command, texts, self.folder, self.max_minutes)
        return same_length(("The input", texts), (name, split_lines(printed, name)))
