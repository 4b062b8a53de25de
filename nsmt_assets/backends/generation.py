"""Translating with a loaded Hugging Face model, without sampling."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch

from nsmt_assets.backends import interruption
from nsmt_assets.backends.backend import Report, Search, Source, Translator
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.language_tags import Direction, set_direction
from nsmt_assets.backends.memory import in_parts
from nsmt_assets.backends.precision import half_type
from nsmt_assets.errors import NsmtError
from nsmt_assets.text.languages import STUDY_LANGUAGES

_BATCH, _MOST_POSITIONS = 32, 2048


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


def template_of(prompt: str | None, languages: Sequence[str], direction: Direction) -> str:
    """What the model reads, around {source}. A prompt may also hold {language} and {target}."""
    template, names = prompt or "", STUDY_LANGUAGES | {"en": "English"}
    for place, code in zip(("{language}", "{target}"), languages, strict=True):
        template = template.replace(place, names.get(code, code))
    template += "" if "{source}" in template else "{source}"
    return template if ">>" in template else direction.prefix + template


class Generator(Translator):
    def __init__(
        self,
        tokenizer: Any,
        model: Any,
        languages: Sequence[str],
        prompt: str | None,
        device: Device,
        report: Report,
    ) -> None:
        """`languages` are the source's and the target's."""
        torch.set_num_threads(device.threads)
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        device = bearable(device, model)
        self.tokenizer, self.device, self.report = tokenizer, device, report
        # Half weights, and not only half sums, since it is the weights that fill the card.
        halved = model.to(half_type(device)) if device.mixed_precision else model
        self.model = on_device(halved, device)
        self.continues = not model.config.is_encoder_decoder
        self.positions = positions_of(model)
        self.chats = self.continues and bool(tokenizer.chat_template)
        self.direction = set_direction(tokenizer, *languages)
        self.template = template_of(prompt, languages, self.direction)

    def texts(self, sources: Sequence[Source]) -> list[str]:
        return [source.text for source in sources]

    def searching(self, search: Search) -> dict[str, Any]:
        """Someone else's model searches as its own generation settings say."""
        return {}

    def translate(self, sources: Sequence[Source], search: Search) -> list[str]:
        texts, outputs = self.texts(sources), dict[int, str]()
        # A blank line stays blank, and sentences of like lengths share a batch.
        rows = sorted(
            (r for r, s in enumerate(sources) if s.text.strip()), key=lambda r: len(texts[r])
        )

        def generate(part: list[int]) -> list[str]:
            return self._generate([texts[row] for row in part], self.searching(search))

        for start in range(0, len(rows), _BATCH):
            interruption.stop_if_asked()
            if start and start % (10 * _BATCH) == 0:
                self.report(f"translated {start:,} of {len(rows):,} sentences")
            batch = rows[start : start + _BATCH]
            outputs.update(zip(batch, in_parts(generate, batch), strict=True))
        return [outputs.get(row, "") for row in range(len(texts))]

    def _generate(self, sources: list[str], search: dict[str, Any]) -> list[str]:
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
        room = self.positions - (length if self.continues else 1)
        if length > room:
            return self._in_halves(sources, search)
        generated = self.model.generate(
            **batch,
            **self.direction.generation,
            **search,
            max_new_tokens=min(2 * length + 10, room),
            max_length=None,
            do_sample=False,
        )
        if not self.continues:
            # The start symbol goes, and a language's tag, which not every tokeniser leaves out.
            start = 1 + ("forced_bos_token_id" in self.direction.generation)
            return tokenizer.batch_decode(generated[:, start:], skip_special_tokens=True)
        written = tokenizer.batch_decode(generated[:, length:], skip_special_tokens=True)
        return [without_run_on(*pair, self.template) for pair in zip(written, sources, strict=True)]

    def _in_halves(self, sources: list[str], search: dict[str, Any]) -> list[str]:
        """A line that is longer than the model can read is translated in parts."""
        if len(sources) > 1:
            return [self._generate([source], search)[0] for source in sources]
        words = sources[0].split()
        units, gap = (words, " ") if len(words) > 1 else ([*sources[0].strip()], "")
        if not (half := len(units) // 2):
            raise NsmtError(
                f"The prompt leaves no room in the {self.positions:,} symbols that "
                f"{self.model.name_or_path} can read. Shorten it."
            )
        parts = (self._generate([gap.join(own)], search)[0] for own in (units[:half], units[half:]))
        return [" ".join(parts)]


def is_t5(model: Any) -> bool:
    return model.config.model_type.endswith("t5")


def positions_of(model: Any) -> int:
    """The most symbols that it can read. A T5 states no limit, but its memory grows fast."""
    return getattr(model.config, "max_position_embeddings", None) or _MOST_POSITIONS


def bearable(device: Device, model: Any) -> Device:
    """A T5 was trained in bfloat16, and its sums overflow the float16 of older cards."""
    overflows = is_t5(model) and half_type(device) == torch.float16
    return replace(device, mixed_precision=False) if overflows else device


def on_device(model: Any, device: Device) -> Any:
    try:
        return model.to(device.name)
    except torch.OutOfMemoryError:
        raise NsmtError(
            f"The model {model.name_or_path} does not fit in the GPU's memory. Free the card, or "
            "set compute.mixed_precision or `compute: {device: cpu}`."
        ) from None
