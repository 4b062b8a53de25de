"""This package's own LSTMs and Transformer, as a backend."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from nsmt_assets.backends.backend import Translator
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.native.config import ModelConfig, TrainConfig
from nsmt_assets.backends.native.engine import TrainingJob, load_engine
from nsmt_assets.backends.native.models.architectures import ARCHITECTURES
from nsmt_assets.backends.native.presets import preset
from nsmt_assets.backends.native.vocabulary import Vocabulary
from nsmt_assets.backends.trainable import (
    Cost,
    Prepared,
    Trainable,
    Trained,
    Training,
    TrainingText,
)
from nsmt_assets.errors import NsmtError
from nsmt_assets.progress import Report

_SHARE_OF_A_GPU = 0.2
_CHARACTERS_A_WORD = 4


class NativeBackend(Trainable):
    engine = "torch"
    data_folder = "input"
    weights_file = "model.safetensors"
    seen_file = "codec/seen.npy"
    share_of_peak: ClassVar[float] = 0.5
    """As `make bench` measures on a CPU."""

    @classmethod
    def architectures(cls) -> list[str]:
        return list(ARCHITECTURES)

    @property
    def model(self) -> dict[str, Any]:
        request = self.request
        usual = preset(request.size)[ARCHITECTURES[request.architecture].family]["model"]
        # An LSTM has no heads, so setting them must not retrain it.
        model = {key: request.model.get(key, value) for key, value in usual.items()}
        if request.reconstruct:
            model["reconstruct"] = request.reconstruct[0]
        if request.form.labels_go == "to_second_encoder":
            model["second_encoder"] = True
        return model

    @property
    def training(self) -> dict[str, Any]:
        request, size = self.request, preset(self.request.size)
        own = size[ARCHITECTURES[request.architecture].family].get("training", {})
        training = size["training"] | own | dict(request.training)
        if request.reconstruct:
            training["reconstruction_weight"] = request.reconstruct[1]
        return {key: value for key, value in training.items() if value is not None}

    @property
    def settings(self) -> dict[str, Any]:
        return {"engine": self.engine, **self.model, **self.training}

    @property
    def decoder(self) -> str:
        """fairseq keeps its own search."""
        return "int8" if self.engine == NativeBackend.engine else self.engine

    @property
    def segmentation(self) -> tuple[str, int]:
        request = self.request
        size = request.vocabulary_size or preset(request.size)["vocabulary_size"]
        return request.segmentation, size

    @property
    def _needing_attention(self) -> list[str]:
        keys = {"to_reconstructor": ["reconstruct"], "to_second_encoder": ["second_encoder"]}
        return keys.get(str(self.request.form.labels_go), [])

    def faults(self) -> Iterator[tuple[str | None, str]]:
        model, training, name = self.model, self.training, self.request.architecture
        if not ARCHITECTURES[name].attends:
            for key in self._needing_attention:
                fix = "Set `architectures: [lstm_attention, transformer]`."
                yield key, f"{name} has no attention. {fix}"
        if model["width"] % model.get("heads", 1):
            yield None, f"the width {model['width']} is no multiple of the {model['heads']} heads."
        if training.get("max_updates") == 0:
            yield None, f"{name} starts from nothing, so max_updates must be above 0."
        budgets = [training.get(f"max_{unit}") for unit in ("epochs", "updates", "minutes")]
        if training["schedule"] == "linear" and not any(budgets):
            yield None, "the linear schedule needs max_epochs, max_updates or max_minutes."

    def cost(self, pairs: float, words: float, symbols: float | None, device: Device) -> Cost:
        from nsmt_assets.backends.native import cost

        (method, size), training = self.segmentation, self.training
        symbols = symbols or words * (_CHARACTERS_A_WORD if method == "characters" else 1)
        seen, bounded = cost.symbols_to_train(training, pairs, symbols)
        config = ModelConfig(self.request.architecture, size, size * 2 // 3, **self.model)
        share = self.share_of_peak if device.name == "cpu" else _SHARE_OF_A_GPU
        rate = share * cost.peak_flops(device, self.engine == NativeBackend.engine)
        limit = 60 * training.get("max_minutes", float("inf"))
        return Cost(min(seen * cost.flops_a_symbol(config) / rate, limit), bounded)

    def prepare(self, text: TrainingText, folder: Path) -> Prepared:
        from nsmt_assets.backends.native.numbering import write_numbers

        return write_numbers(text, self.request.language, self.request.form, folder)

    def train(self, training: Training, device: Device, report: Report) -> Trained:
        from nsmt_assets.backends.native.renumbering import in_numbers_of

        if training.start:
            data = in_numbers_of(training.start, training.data, training.scratch / "renumbered")
            training = replace(training, data=data)
        codec = training.data / "codec"
        vocabulary, start = Vocabulary.load(codec), training.start
        if start and Vocabulary.load(start / "codec").symbols != vocabulary.symbols:
            raise NsmtError(
                "The model named by start_from has another vocabulary. Give both experiments the "
                "same training pairs and segmentation, and label with `pronouns`, which adds no "
                "symbol."
            )
        shutil.copytree(codec, training.output / "codec", dirs_exist_ok=True)
        sizes = len(vocabulary.symbols), vocabulary.target_size
        job = TrainingJob(
            ModelConfig(self.request.architecture, *sizes, **self.model),
            TrainConfig(training.seed, **self.training),
            training.data,
            training.scratch,
            training.output,
            start,
            training.environment,
        )
        return load_engine(self.engine).train(job, device, report)

    def translator(self, checkpoint: Path | None, device: Device, report: Report) -> Translator:
        from nsmt_assets.backends.native import ctranslate_engine
        from nsmt_assets.backends.native.translator import NativeTranslator

        assert checkpoint
        if self.request.decoder == "ctranslate2" and not ctranslate_engine.can_use(device):
            report(ctranslate_engine.LACKS_CUBLAS)
        return NativeTranslator(checkpoint, device, self.request.decoder)

    def inspector(self, checkpoint: Path, device: Device, report: Report) -> Translator:
        from nsmt_assets.backends.native.translator import NativeTranslator

        return NativeTranslator(checkpoint, device, NativeBackend.engine)
