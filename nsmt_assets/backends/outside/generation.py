"""Translating with a loaded Hugging Face model, without sampling."""

import re
from collections.abc import Sequence
from typing import Any

import torch

from nsmt_assets.backends.backend import Report, Search, Source, Translator
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.language_tags import set_direction
from nsmt_assets.backends.memory import in_parts
from nsmt_assets.backends.precision import half_type
from nsmt_assets.errors import NsmtError
from nsmt_assets.text.languages import STUDY_LANGUAGES

_BATCH = 16


def without_run_on(continuation: str, source: str, template: str) -> str:
    """A decoder-only model goes on after its translation: with notes, or with more examples."""
    lines = [line.strip() for line in continuation.splitlines() if line.strip()]
    if len(lines) > 1 and lines[0].endswith(":") and not source.rstrip().endswith((":", "：")):
        del lines[0]
    answer = lines[0] if lines else ""
    for label in re.findall(r"\w[^\n:.{}]*:", template):
        answer = answer.removeprefix(label)
        answer = answer if label in source else answer.partition(label)[0]
    return answer.strip()


class Generator(Translator):
    def __init__(
        self,
        tokenizer: Any,
        model: Any,
        language: str,
        prompt: str | None,
        device: Device,
        report: Report,
    ) -> None:
        """`prompt` may hold {language} and {source}."""
        torch.set_num_threads(device.threads)
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        self.tokenizer, self.device, self.report = tokenizer, device, report
        # Half weights, and not only half sums, since it is the weights that fill the card.
        halved = model.to(half_type(device)) if device.mixed_precision else model
        self.model = _on_device(halved, device)
        self.continues = not model.config.is_encoder_decoder
        self.chats = self.continues and bool(tokenizer.chat_template)
        self.direction = set_direction(tokenizer, language, "en")
        template = (prompt or "").replace("{language}", STUDY_LANGUAGES.get(language, language))
        self.template = template if "{source}" in template else template + "{source}"
        if ">>" not in template:
            self.template = self.direction.prefix + self.template

    def translate(self, sources: Sequence[Source], search: Search) -> list[str]:
        """The model searches as its own generation settings say."""
        texts, outputs = [source.text for source in sources], list[str]()
        for start in range(0, len(texts), _BATCH):
            if start % (10 * _BATCH) == 0:
                self.report(f"translated {start:,} of {len(texts):,} sentences")
            outputs += in_parts(self._generate, texts[start : start + _BATCH])
        return outputs

    def _generate(self, sources: list[str]) -> list[str]:
        tokenizer, texts = self.tokenizer, [self.template.replace("{source}", s) for s in sources]
        if self.chats:
            turns = [[{"role": "user", "content": text}] for text in texts]
            texts = tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True)
        batch = tokenizer(
            texts,
            return_tensors="pt",
            padding=True,
            add_special_tokens=not self.chats,
            return_token_type_ids=False,
        ).to(self.device.name)
        length = batch["input_ids"].size(1)
        generated = self.model.generate(
            **batch, **self.direction.generation, max_new_tokens=2 * length + 10, do_sample=False
        )
        if not self.continues:
            # The start symbol goes, and a language's tag, which not every tokeniser leaves out.
            start = 1 + ("forced_bos_token_id" in self.direction.generation)
            return tokenizer.batch_decode(generated[:, start:], skip_special_tokens=True)
        written = tokenizer.batch_decode(generated[:, length:], skip_special_tokens=True)
        return [without_run_on(*pair, self.template) for pair in zip(written, sources, strict=True)]


def _on_device(model: Any, device: Device) -> Any:
    try:
        return model.to(device.name)
    except torch.OutOfMemoryError:
        raise NsmtError(
            f"The model {model.name_or_path} does not fit in the GPU's memory. Free the card, or "
            "set compute.mixed_precision or `compute: {device: cpu}`."
        ) from None
