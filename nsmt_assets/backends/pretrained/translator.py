"""Translating and scoring with a fine-tuned checkpoint."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn import functional as F

from nsmt_assets.backends import hub, interruption
from nsmt_assets.backends.backend import Report, Search, Source
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.generation import Generator
from nsmt_assets.backends.lines import Reading
from nsmt_assets.backends.memory import in_parts
from nsmt_assets.files import read_stamped
from nsmt_assets.text.spacing import detokenise

PROMPT, FORMAT = "prompt.json", 1
IGNORED = -100
_PAIRS_AT_ONCE = 16


def _shifted(model: Any, labels: Tensor) -> Tensor:
    """The decoder's input. mBART starts it with the sentence's last symbol, its language."""
    if own := getattr(model, "prepare_decoder_input_ids_from_labels", None):
        return own(labels=labels)
    earlier = F.pad(labels[:, :-1], (1, 0), value=model.config.decoder_start_token_id)
    return earlier.where(earlier != IGNORED, model.config.pad_token_id)


def losses(model: Any, sources: Sequence, targets: Sequence, smoothing: float = 0) -> Tensor:
    """For each pair of numbered sentences, the target's loss in nats."""

    def padded(sentences: Sequence, value: int) -> Tensor:
        rows = [torch.tensor(list(sentence), dtype=torch.long) for sentence in sentences]
        return torch.nn.utils.rnn.pad_sequence(rows, True, value).to(model.device)

    source, labels = padded(sources, IGNORED), padded(targets, IGNORED)
    real = source != IGNORED
    logits = model(
        input_ids=source.where(real, model.config.pad_token_id),
        attention_mask=real,
        decoder_input_ids=_shifted(model, labels),
        use_cache=False,
    ).logits
    each = F.cross_entropy(
        logits.float().flatten(0, 1), labels.flatten(), reduction="none", label_smoothing=smoothing
    )
    return each.view_as(labels).sum(dim=1)


class PretrainedTranslator(Generator):
    reading: Reading

    @classmethod
    def load(cls, checkpoint: Path, device: Device, report: Report) -> Self:
        reading = Reading.load(checkpoint)
        prompt = read_stamped(checkpoint / PROMPT, FORMAT)["prompt"]
        tokenizer, model = hub.Model("model", checkpoint).load()
        made = cls(tokenizer, model, reading.languages, prompt, device, report)
        made.reading, made.form = reading, reading.form
        return made

    def texts(self, sources: Sequence[Source]) -> list[str]:
        if not (self.form.labels or self.form.context):
            return [self.reading.cased(source.text, 0) for source in sources]
        return [
            detokenise(own, self.reading.languages[0]) for own in self.reading.with_context(sources)
        ]

    def searching(self, search: Search) -> dict[str, Any]:
        lengths = {"length_penalty": search.length_penalty} if search.beam > 1 else {}
        return {"num_beams": search.beam, **lengths}

    @torch.inference_mode()
    def log_probabilities(
        self, sources: Sequence[Source], targets: Sequence[tuple[int, str]]
    ) -> list[float]:
        texts = [self.template.replace("{source}", text) for text in self.texts(sources)]

        def score(part: list[tuple[int, str]]) -> list[float]:
            interruption.stop_if_asked()
            numbers = self.tokenizer(
                [texts[row] for row, _ in part],
                text_target=[self.reading.cased(text, 1) for _, text in part],
                truncation=True,
                max_length=self.positions,
            )
            return (-losses(self.model, numbers["input_ids"], numbers["labels"])).tolist()

        by_length = sorted(targets, key=lambda pair: len(texts[pair[0]]))
        found = dict[tuple[int, str], float]()
        for at in range(0, len(targets), _PAIRS_AT_ONCE):
            batch = by_length[at : at + _PAIRS_AT_ONCE]
            found.update(zip(batch, in_parts(score, batch), strict=True))
        return [found[pair] for pair in targets]
