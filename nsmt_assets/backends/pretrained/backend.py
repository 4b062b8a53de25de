"""The architecture `pretrained`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from nsmt_assets.backends import hub
from nsmt_assets.backends.backend import Translator, Variants
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.native.presets import preset
from nsmt_assets.backends.textual import TextualBackend
from nsmt_assets.backends.trainable import Cost, Trained, Training
from nsmt_assets.progress import Report

_TRAINING = {
    "batch_size": 500,
    "batch_unit": "tokens",
    "warmup_updates": 20,
    "schedule": "linear",
    "label_smoothing": 0.1,
    "weight_decay": 0.0,
    "clip_norm": 1.0,
    "patience": 3,
    "max_epochs": 3,
}
_ASSUMED_WEIGHTS, _SYMBOLS_A_WORD = 4e8, 1.5
_SHARE_OF_PEAK = {"cpu": 0.4, "cuda": 0.2}


@dataclass(frozen=True)
class Options:
    model: str = "facebook/m2m100_418M"
    """It translates all seven languages both ways, and its licence (MIT) allows any use."""
    revision: str | None = None
    prompt: str | None = None
    lora: int = 0
    """The rank of the adapters that are trained in place of the whole model."""


class PretrainedBackend(TextualBackend):
    engine = "pretrained"
    weights_file = "model/model.safetensors"
    options = Options

    @property
    def chosen(self) -> Options:
        return Options(**self.request.options)

    @property
    def base(self) -> hub.Model:
        request, chosen = self.request, self.chosen
        return hub.Model.for_language(
            chosen.model, request.language, request.folder, chosen.revision
        )

    @property
    def training(self) -> dict[str, Any]:
        """Without a learning rate unless the study gives one: the usual one is the family's."""
        limit = {"max_minutes": preset(self.request.size)["training"].get("max_minutes")}
        given = _TRAINING | limit | dict(self.request.training)
        return {key: value for key, value in given.items() if value is not None}

    @property
    def settings(self) -> dict[str, Any]:
        own = {"model": self.base.name, "prompt": self.chosen.prompt, "lora": self.chosen.lora}
        return {"engine": self.engine, **own, "commit": self.base.commit, **self.training}

    @property
    def decoding_settings(self) -> dict[str, Any]:
        stated = dict(self.request.variants.test_sets)
        follows_script = self.request.language == "zh" and self.training.get("max_updates") == 0
        return {"variants": stated} if stated or follows_script else {}

    @property
    def files(self) -> dict[str, Path]:
        return self.base.files

    @property
    def unknown(self) -> list[str]:
        return self.base.unknown

    def for_variants(self, variants: Variants) -> Self:
        return replace(self, request=replace(self.request, variants=variants))

    def fetch(self, report: Report, latest: bool = False) -> str:
        return self.base.fetch(report, latest)

    def faults(self) -> Iterator[tuple[str | None, str]]:
        yield from super().faults()
        if self.request.processes > 1:
            yield None, "pretrained trains on one device. Set compute.processes or slurm.gpus to 1."
        if self.training.get("optimiser") == "muon":
            yield None, "pretrained is fine-tuned with Adam. Set Muon under per_architecture."
        if self.chosen.lora < 0:
            yield None, "pretrained.lora is a rank such as 16, or 0 to train the whole model."
        if self.training["schedule"] == "linear" and not any("max_" in k for k in self.training):
            yield None, "the linear schedule needs max_epochs, max_updates or max_minutes."

    def cost(self, pairs: float, words: float, symbols: float | None, device: Device) -> Cost:
        from nsmt_assets.backends.native import cost

        if (training := self.training).get("max_updates") == 0:
            return Cost(0, True)
        seen, bounded = cost.symbols_to_train(training, pairs, words * _SYMBOLS_A_WORD)
        flops = (4 if self.chosen.lora else 6) * (self.base.weights or _ASSUMED_WEIGHTS)
        rate = _SHARE_OF_PEAK[device.name] * cost.peak_flops(device, False)
        return Cost(
            min(seen * flops / rate, 60 * training.get("max_minutes", float("inf"))), bounded
        )

    def train(self, training: Training, device: Device, report: Report) -> Trained:
        from nsmt_assets.backends.precision import mixed_where_faster
        from nsmt_assets.backends.pretrained.fine_tuning import FineTuning, fine_tune

        wanted = FineTuning(
            base=self.base,
            rank=self.chosen.lora,
            prompt=self.chosen.prompt,
            variant=self.request.variants.corpus,
            settings=self.training,
        )
        return fine_tune(wanted, training, mixed_where_faster(device), report)

    def translator(self, checkpoint: Path | None, device: Device, report: Report) -> Translator:
        from nsmt_assets.backends.precision import mixed_where_faster
        from nsmt_assets.backends.pretrained.translator import PretrainedTranslator

        assert checkpoint
        variants, is_tuned = self.request.variants, self.training.get("max_updates") != 0
        device = mixed_where_faster(device)
        return PretrainedTranslator(checkpoint, variants.test_sets, is_tuned, device, report)

    def inspector(self, checkpoint: Path, device: Device, report: Report) -> Translator:
        """In float32, since half precision rounds two close sentences to one score."""
        exact = replace(device, mixed_precision=False, full_precision=True)
        return self.translator(checkpoint, exact, report)
