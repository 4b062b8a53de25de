"""Getting a decoder-only model's answer: past its reasoning, and without what runs on after it."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from nsmt_assets.backends import interruption
from nsmt_assets.text.reasoning import reasoning_spans, without_reasoning

MOST_REASONING = 4096
"""In symbols. Without sampling, a model that reasons for longer has usually begun to repeat."""
_MARK = "⁂"
"""Stands for a text, to see what a template makes of it."""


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


def as_chat(tokenizer: Any, texts: Sequence[str]) -> list[str]:
    """Give each text as a user's turn, with reasoning off if the template has that switch."""
    turns = [[{"role": "user", "content": text}] for text in texts]
    return tokenizer.apply_chat_template(
        turns, tokenize=False, add_generation_prompt=True, enable_thinking=False
    )


def _is_open(text: str) -> bool:
    """Tell whether what follows the text would be reasoning."""
    return any(end > len(text) for _, end in reasoning_spans(text + _MARK))


class _Reply(NamedTuple):
    answer: str
    is_reasoning: bool
    """Whether it has not come to its answer yet, or may not have."""
    wants_more: bool
    """Whether its reasoning has left the answer less than its full length."""


class Replies:
    """Lets a model reason for as long as it needs, and then answer at the usual length."""

    def __init__(self, tokenizer: Any, model: Any, template: str, positions: int) -> None:
        self.tokenizer, self.positions = tokenizer, positions
        ends = model.generation_config.eos_token_id
        self.ends = set(ends) if isinstance(ends, list) else {ends}
        if tokenizer.chat_template:
            lead = as_chat(tokenizer, [_MARK])[0].rpartition(_MARK)[2]
        else:
            lead = template.rpartition("{source}")[2].rstrip().rpartition("\n")[2]
        self.opening = lead[reasoning_spans(lead)[-1][0] :] if _is_open(lead) else ""
        """The start of the reasoning, if the prompt itself has opened it."""
        self.knows_tags = bool(self.opening or reasoning_spans(str(tokenizer.chat_template)))
        self.may_omit_opening = self.knows_tags and not reasoning_spans(lead)
        """Whether a reply that goes on with no tag may be reasoning, as only its end can show."""

    def answers(
        self,
        generate: Callable[..., Tensor],
        batch: Any,
        sources: Sequence[str],
        most_symbols: int,
    ) -> list[str]:
        """Give each row's answer, which is empty if its reasoning did not end.

        All rows write `most_symbols`, and those that have spent them on reasoning go on.
        """
        numbers, mask = batch["input_ids"], batch["attention_mask"]
        start, step = numbers.size(1), most_symbols
        rows, answers = list(range(len(sources))), [""] * len(sources)
        while rows and (step := min(step, self.positions - numbers.size(1))) > 0:
            interruption.stop_if_asked()
            numbers = generate(input_ids=numbers, attention_mask=mask, max_new_tokens=step)
            written, going_on = numbers.size(1) - start, []
            for at, row in enumerate(rows):
                reply = self._read(numbers[at, start:].tolist(), sources[row], most_symbols)
                answers[row] = reply.answer
                limit = MOST_REASONING + (0 if reply.is_reasoning else most_symbols)
                if reply.wants_more and written < limit:
                    going_on.append(at)
            mask = torch.nn.functional.pad(mask, (0, numbers.size(1) - mask.size(1)), value=1)
            rows, numbers, mask = [rows[at] for at in going_on], numbers[going_on], mask[going_on]
            # Each round reads all that came before, so the rounds double in length.
            left = MOST_REASONING - written
            step = min(written, left) if left > 0 else most_symbols
        for row in rows:
            # These have reached the model's last position, which cut their last line short.
            answers[row] = answers[row].rpartition("\n")[0]
        return answers

    def _read(self, numbers: list[int], source: str, most_symbols: int) -> _Reply:
        end = next((at for at, number in enumerate(numbers) if number in self.ends), None)
        numbers, is_cut = numbers if end is None else numbers[: end + 1], end is None
        # With the special tokens, since the tags may be among them.
        text = self.opening + self.tokenizer.decode(numbers)
        # Tags that the source has are markup to translate, unless this model is known to reason.
        is_markup = not self.knows_tags and reasoning_spans(source)
        if is_markup or not reasoning_spans(text):
            if is_cut and self.may_omit_opening:
                return _Reply("", is_reasoning=True, wants_more=True)
            plain = self.tokenizer.decode(numbers, skip_special_tokens=True)
            return _Reply(plain, is_reasoning=False, wants_more=False)
        answer = without_reasoning(text)
        for number in set(numbers):
            if not self.tokenizer.decode([number], skip_special_tokens=True):
                answer = answer.replace(self.tokenizer.decode([number]), "")
        length = len(self.tokenizer.encode(answer, add_special_tokens=False))
        return _Reply(answer, _is_open(text), is_cut and length < most_symbols)
