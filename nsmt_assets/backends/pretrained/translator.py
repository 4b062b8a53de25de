"""Translating and scoring with a fine-tuned checkpoint."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from langcodes import Language
from torch import Tensor
from torch.nn import functional as F

from nsmt_assets.backends import hub, interruption
from nsmt_assets.backends.backend import Search, Source
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.generation import Generator
from nsmt_assets.backends.lines import Reading
from nsmt_assets.backends.memory import in_parts
from nsmt_assets.files import read_stamped
from nsmt_assets.progress import Report
from nsmt_assets.text.spacing import detokenise

PROMPT, FORMAT = "prompt.json", 2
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


def _marian_tag_of_format_1(tokenizer: Any, target: str) -> str:
    """Give the tag that such a checkpoint was trained with: of its script, or else the first."""
    wanted = Language.get(target).maximize()
    tokens = (t for t in tokenizer.get_vocab() if re.fullmatch(r">>[a-z]{2,3}(_\w{4})?<<", t))
    same = [token for token in tokens if Language.get(token[2:-2]).language == wanted.language]
    return min(same, key=lambda t: Language.get(t[2:-2]).script != wanted.script, default="")


class PretrainedTranslator(Generator):
    def __init__(
        self,
        checkpoint: Path,
        variants: Mapping[str, str],
        is_tuned: bool,
        device: Device,
        report: Report,
    ) -> None:
        self.reading, stored = Reading.load(checkpoint), read_stamped(checkpoint / PROMPT, FORMAT)
        self.form = self.reading.form
        languages, prompt = stored.get("languages", self.reading.languages), stored["prompt"]
        super().__init__(
            hub.Model("model", checkpoint), languages, variants, prompt, device, report
        )
        # Format 1 was trained under one tag whatever its text's variant, and has learnt to mean
        # that variant by it.
        self.keeps_its_tags = is_tuned and stored["format"] == 1
        if self.keeps_its_tags and self.direction.prefix:
            self.prompt = f"{_marian_tag_of_format_1(self.tokenizer, languages[1])} {prompt or ''}"

    def languages_of(self, test_set: str | None, texts: Sequence[str]) -> tuple[str, ...]:
        return self.languages if self.keeps_its_tags else super().languages_of(test_set, texts)

    def texts(self, sources: Sequence[Source]) -> list[str]:
        if not (self.form.labels or self.form.context):
            return [self.reading.cased(source.text, 0) for source in sources]
        return [
            detokenise(own, self.reading.languages[0]) for own in self.reading.with_context(sources)
        ]

    def searching(self, search: Search) -> dict[str, Any]:
        lengths = {"length_penalty": search.length_penalty} if search.beam > 1 else {}
        return {"num_beams": search.beam, **lengths}

    def _prompt(self, line: Source) -> str:
        """As in training, where only {source} is filled."""
        return self.template.replace("{source}", line.text)

    @torch.inference_mode()
    def log_probabilities(
        self, sources: Sequence[Source], targets: Sequence[tuple[int, str]]
    ) -> list[float]:
        texts, found = self.texts(sources), dict[tuple[int, str], float]()

        def score(part: list[tuple[int, str]]) -> list[float]:
            interruption.stop_if_asked()
            numbers = self.tokenizer(
                [self.template.replace("{source}", texts[row]) for row, _ in part],
                text_target=[self.reading.cased(text, 1) for _, text in part],
                truncation=True,
                max_length=self.positions,
            )
            return (-losses(self.model, numbers["input_ids"], numbers["labels"])).tolist()

        for rows in map(set, self.in_each_direction(sources)):
            own = sorted((p for p in targets if p[0] in rows), key=lambda p: len(texts[p[0]]))
            for at in range(0, len(own), _PAIRS_AT_ONCE):
                batch = own[at : at + _PAIRS_AT_ONCE]
                found.update(zip(batch, in_parts(score, batch), strict=True))
        return [found[pair] for pair in targets]
