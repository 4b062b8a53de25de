"""The architecture `phrase`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nsmt_assets.backends.backend import Translator
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.phrase.process import in_thot_process
from nsmt_assets.backends.phrase.tuned import LONGEST_JUMP, Tuned
from nsmt_assets.backends.textual import TextualBackend
from nsmt_assets.backends.trainable import Cost, Trained, Training
from nsmt_assets.progress import Report

_SECONDS_A_WORD, _SECONDS_AN_ALIGNMENT_STEP, _TUNING_SECONDS_A_WORD_OF_LENGTH = 1e-4, 1.5e-6, 100


class PhraseBackend(TextualBackend):
    engine = "phrase"
    weights_file = "model/phrases.ttable"
    uses_device = False

    @property
    def max_minutes(self) -> float | None:
        return self.request.training.get("max_minutes")

    @property
    def settings(self) -> dict[str, Any]:
        return {"engine": self.engine, "max_minutes": self.max_minutes}

    def faults(self) -> Iterator[tuple[str | None, str]]:
        yield from super().faults()
        if self.request.form.context:
            yield self.refusal("context", "would translate the earlier sentences too")

    def why_outdated(self, checkpoint: Path) -> str | None:
        if Tuned.load(checkpoint / "model").longest_jump < LONGEST_JUMP:
            return "was badly tuned by release 0.1.0, and hardly reorders words"
        return None

    def cost(self, pairs: float, words: float, symbols: float | None, device: Device) -> Cost:
        length = words / pairs
        # For each word, the aligner steps from every place in the other sentence to every place.
        counting = words * (_SECONDS_A_WORD + length**2 * _SECONDS_AN_ALIGNMENT_STEP)
        tuning = length * _TUNING_SECONDS_A_WORD_OF_LENGTH
        limit = 60 * (self.max_minutes or float("inf"))
        return Cost(max(counting, min(counting + tuning, limit)), True)

    def train(self, training: Training, device: Device, report: Report) -> Trained:
        return in_thot_process("training:train", device, report, training, self.max_minutes)

    def translator(self, checkpoint: Path | None, device: Device, report: Report) -> Translator:
        from nsmt_assets.backends.phrase.translator import PhraseTranslator

        assert checkpoint
        return PhraseTranslator(checkpoint, device, report)
