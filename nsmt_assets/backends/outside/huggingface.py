"""A Hugging Face model as it comes, by name or in a folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nsmt_assets.backends import hub
from nsmt_assets.backends.backend import Backend, Report, Translator
from nsmt_assets.backends.device import Device


@dataclass(frozen=True)
class HuggingFaceModel(Backend):
    model: hub.Model
    language: str
    prompt: str | None = None
    version: str | None = None

    @property
    def settings(self) -> dict[str, Any]:
        return {
            "huggingface": self.model.name,
            "commit": self.model.commit,
            "prompt": self.prompt,
            "version": self.version,
        }

    @property
    def files(self) -> dict[str, Path]:
        return self.model.files

    @property
    def unknown(self) -> list[str]:
        return ["commit"] * self.model.is_absent

    def fetch(self, report: Report, latest: bool = False) -> str:
        return self.model.fetch(latest)

    def translator(self, checkpoint: Path | None, device: Device, report: Report) -> Translator:
        from nsmt_assets.backends.generation import Generator

        return Generator(*self.model.load(), [self.language, "en"], self.prompt, device, report)
