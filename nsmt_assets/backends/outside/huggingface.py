"""A Hugging Face model as it comes, by name or in a folder."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from nsmt_assets.backends import hub
from nsmt_assets.backends.backend import Backend, Translator, Variants
from nsmt_assets.backends.device import Device
from nsmt_assets.progress import Report

_LIKE_NLLB = ("m2m_100", "nllb-moe")


@dataclass(frozen=True)
class HuggingFaceModel(Backend):
    model: hub.Model
    language: str
    prompt: str | None = None
    version: str | None = None
    context: int = 0
    variants: Variants = field(default_factory=Variants)

    @property
    def _decoding(self) -> dict[str, Any]:
        """Each is set only for the models that it concerns, so that it makes no other stale."""
        config, base = self.model.config, self.model.base
        continues = bool(config) and not config.get("is_encoder_decoder")
        has_two_tags = self.language == "zh" and config.get("model_type") in _LIKE_NLLB
        return {
            "base_commit": base.commit if base else None,
            "precision": "the study's" if self.model.is_stored_in_half else None,
            "reasoning": "left out" if continues else None,
            "variants": dict(self.variants.test_sets) if has_two_tags else None,
        }

    @property
    def settings(self) -> dict[str, Any]:
        given = {"huggingface": self.model.name, "prompt": self.prompt, "version": self.version}
        more = {"commit": self.model.commit, "context": self.context or None}
        return given | more | self._decoding

    @property
    def reads_turns(self) -> bool:
        return bool(self.context) or "{speaker}" in (self.prompt or "")

    @property
    def files(self) -> dict[str, Path]:
        return self.model.files

    @property
    def unknown(self) -> list[str]:
        return [*self.model.unknown, *self._decoding] if self.model.is_absent else []

    def for_variants(self, variants: Variants) -> Self:
        return replace(self, variants=variants)

    def fetch(self, report: Report, latest: bool = False) -> str:
        return self.model.fetch(report, latest)

    def translator(self, checkpoint: Path | None, device: Device, report: Report) -> Translator:
        from nsmt_assets.backends.generation import Generator

        languages, variants = [self.language, "en"], self.variants.test_sets
        return Generator(self.model, languages, variants, self.prompt, device, report)
