"""Translating with a Hugging Face model, without sampling."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import torch

from nsmt_assets.backends import hub, interruption
from nsmt_assets.backends.backend import Search, Source, Translator
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.language_tags import Direction, set_direction
from nsmt_assets.backends.memory import in_parts
from nsmt_assets.backends.precision import half_type
from nsmt_assets.backends.prompts import filled, with_languages
from nsmt_assets.backends.replies import Replies, as_chat, without_run_on
from nsmt_assets.backends.variants import variant_in
from nsmt_assets.errors import NsmtError
from nsmt_assets.progress import Report

_BATCH, _MOST_POSITIONS = 32, 2048


def template_of(prompt: str | None, languages: Sequence[str], direction: Direction) -> str:
    """What the model reads, around {source}. A prompt may also hold {language} and {target}."""
    return direction.prefix + with_languages(prompt or "", languages)


class Generator(Translator):
    def __init__(
        self,
        model: hub.Model,
        languages: Sequence[str],
        variants: Mapping[str, str],
        prompt: str | None,
        device: Device,
        report: Report,
    ) -> None:
        """`languages` are the source's and the target's, and `variants` are by test set."""
        torch.set_num_threads(device.threads)
        model.fetch(report, latest=False)
        device = without_overflow(device, model)
        # Half weights, and not only half sums, since it is the weights that fill the card.
        tokenizer, loaded = model.load(half_type(device) if device.mixed_precision else None)
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        self.tokenizer, self.device, self.report = tokenizer, device, report
        self.model = on_device(loaded, device)
        self.continues = not loaded.config.is_encoder_decoder
        self.positions = positions_of(loaded)
        self.chats = self.continues and bool(tokenizer.chat_template)
        self.languages, self.variants, self.prompt = tuple(languages), variants, prompt
        self._turn_to(self.languages)

    def _turn_to(self, languages: Sequence[str]) -> None:
        self.direction = set_direction(self.tokenizer, languages, self.prompt)
        self.template = template_of(self.prompt, languages, self.direction)

    def languages_of(self, test_set: str | None, texts: Sequence[str]) -> tuple[str, ...]:
        """Give the source's and the target's, as exactly as the study or the script tells."""
        (source, target), stated = self.languages, self.variants.get(test_set or "")
        if source == "en":
            return source, stated or target
        return stated or variant_in(texts, source), target

    def in_each_direction(self, sources: Sequence[Source]) -> Iterator[list[int]]:
        """Yield the rows that share their languages, with the model set to those."""
        test_sets = defaultdict[str | None, list[int]](list)
        for row, source in enumerate(sources):
            test_sets[source.test_set].append(row)
        directions = defaultdict[tuple[str, ...], list[int]](list)
        for name, rows in test_sets.items():
            directions[self.languages_of(name, [sources[row].text for row in rows])] += rows
        for languages, rows in directions.items():
            self._turn_to(languages)
            yield sorted(rows)

    def texts(self, sources: Sequence[Source]) -> list[str]:
        return [source.text for source in sources]

    def searching(self, search: Search) -> dict[str, Any]:
        """Someone else's model searches as its own generation settings say."""
        return {}

    def translate(self, sources: Sequence[Source], search: Search) -> list[str]:
        texts, outputs = self.texts(sources), dict[int, str]()

        def generate(part: list[int]) -> list[str]:
            lines = [sources[row]._replace(text=texts[row]) for row in part]
            return self._generate(lines, self.searching(search))

        for alike in self.in_each_direction(sources):
            # A blank line stays blank, and sentences of like lengths share a batch.
            rows = sorted(
                (r for r in alike if sources[r].text.strip()), key=lambda r: len(texts[r])
            )
            for start in range(0, len(rows), _BATCH):
                interruption.stop_if_asked()
                if start and start % (10 * _BATCH) == 0:
                    self.report(f"translated {len(outputs):,} of {len(texts):,} sentences")
                batch = rows[start : start + _BATCH]
                outputs.update(zip(batch, in_parts(generate, batch), strict=True))
        return [outputs.get(row, "") for row in range(len(texts))]

    def _prompt(self, line: Source) -> str:
        return filled(self.template, line)

    def _generate(self, lines: list[Source], search: dict[str, Any]) -> list[str]:
        tokenizer, texts = self.tokenizer, list(map(self._prompt, lines))
        sources = [line.text for line in lines]
        batch = tokenizer(
            as_chat(tokenizer, texts) if self.chats else texts,
            return_tensors="pt",
            padding=True,
            add_special_tokens=not self.chats,
            return_token_type_ids=False,
        ).to(self.device.name)
        length = batch["input_ids"].size(1)
        room = self.positions - (length if self.continues else 1)
        if length > room:
            return self._in_halves(lines, search)
        settings = {**self.direction.generation, **search, "max_length": None, "do_sample": False}
        generate, most = partial(self.model.generate, **settings), min(2 * length + 10, room)
        if self.continues:
            replies = Replies(tokenizer, self.model, self.template, self.positions)
            answers = zip(replies.answers(generate, batch, sources, most), sources, strict=True)
            return [without_run_on(answer, source, self.template) for answer, source in answers]
        # The start symbol goes, and a language's tag, which not every tokeniser leaves out.
        start = 1 + ("forced_bos_token_id" in self.direction.generation)
        generated = generate(**batch, max_new_tokens=most)
        return tokenizer.batch_decode(generated[:, start:], skip_special_tokens=True)

    def _in_halves(self, lines: list[Source], search: dict[str, Any]) -> list[str]:
        """A line that the model cannot read loses its earlier lines, and then goes in parts."""
        if len(lines) > 1:
            return [self._generate([line], search)[0] for line in lines]
        line, words = lines[0], lines[0].text.split()
        if line.before:
            return self._generate([line._replace(before=line.before[1:])], search)
        units, gap = (words, " ") if len(words) > 1 else ([*line.text.strip()], "")
        if not (half := len(units) // 2):
            raise NsmtError(
                f"The prompt leaves no room in the {self.positions:,} symbols that "
                f"{self.model.name_or_path} can read. Shorten it."
            )
        parts = (line._replace(text=gap.join(own)) for own in (units[:half], units[half:]))
        return [" ".join(self._generate([part], search)[0] for part in parts)]


def is_t5(model: hub.Model) -> bool:
    return model.config.get("model_type", "").endswith("t5")


def positions_of(model: Any) -> int:
    """The most symbols that it can read. A T5 states no limit, but its memory grows fast."""
    return getattr(model.config, "max_position_embeddings", None) or _MOST_POSITIONS


def without_overflow(device: Device, model: hub.Model) -> Device:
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
