"""A language model at an OpenAI-compatible endpoint, asked for one line at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nsmt_assets.backends.backend import Backend, Search, Source, Translator
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.prompts import filled, with_languages
from nsmt_assets.metrics.asides import refuses
from nsmt_assets.progress import Report
from nsmt_assets.text.endpoint import Endpoint, Reply
from nsmt_assets.text.reasoning import reasoning_spans, without_reasoning

_PROMPT = "Translate this {language} text into English. Reply with the translation alone.\n\n"
_PROMPT_WITH_CONTEXT = f"These lines came before:\n{{context}}\n\n{_PROMPT}"


@dataclass(frozen=True)
class _Prompt:
    text: str
    options: Mapping[str, Any]
    version: str | None

    @property
    def content(self) -> list[object]:
        return [self.text, dict(self.options), self.version]

    def recall(self, stored: bytes) -> Reply:
        return Reply.model_validate_json(stored)

    def answer(self, endpoint: Endpoint) -> Reply:
        messages = [{"role": "user", "content": self.text}]
        return endpoint.reply(messages, {"temperature": 0}, self.options)


@dataclass(frozen=True, kw_only=True)
class ApiModel(Backend):
    api: str
    model: str
    language: str
    key_env: str | None
    concurrency: int
    prompt: str | None = None
    context: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)
    version: str | None = None
    uses_device = False

    @property
    def settings(self) -> dict[str, Any]:
        names = ("api", "model", "prompt", "context", "options", "version")
        return {name: getattr(self, name) for name in names}

    @property
    def reads_turns(self) -> bool:
        return bool(self.context) or "{speaker}" in (self.prompt or "")

    def endpoint(self, report: Report) -> Endpoint:
        return Endpoint(
            api=self.api,
            model=self.model,
            key_env=self.key_env,
            at_once=self.concurrency,
            report=report,
        )

    def prompts(self, sources: Sequence[Source]) -> dict[int, _Prompt]:
        """By row. A blank line is not sent."""
        found = {}
        for row, source in enumerate(sources):
            prompt = self.prompt or (_PROMPT_WITH_CONTEXT if source.before else _PROMPT)
            prompt += "" if "{source}" in prompt or not self.prompt else "\n\n"
            if source.text.strip():
                text = filled(with_languages(prompt, (self.language, "en")), source)
                found[row] = _Prompt(text, self.options, self.version)
        return found

    def requests(self, sources: Sequence[Source]) -> int:
        return self.endpoint(print).unanswered([*self.prompts(sources).values()])

    def translator(self, checkpoint: Path | None, device: Device, report: Report) -> Translator:
        return _Asker(self, self.endpoint(report))


@dataclass
class _Asker(Translator):
    backend: ApiModel
    endpoint: Endpoint
    _kinds: list[str | None] = field(default_factory=list)

    def translate(self, sources: Sequence[Source], search: Search) -> list[str]:
        prompts = self.backend.prompts(sources)
        answers = self.endpoint.ask([*prompts.values()], "for translations")
        replies = dict(zip(prompts, answers, strict=True))
        read = [
            _read(replies[row], source.text) if row in replies else ("", None)
            for row, source in enumerate(sources)
        ]
        self._kinds = [kind for _, kind in read]
        return [output for output, _ in read]

    def reply_kinds(self) -> list[str | None]:
        return self._kinds


def _read(reply: Reply, source: str) -> tuple[str, str | None]:
    """The translation in a reply, and what is unusual about that reply."""
    # Tags that the source has too are markup to translate.
    has_tags = bool(reasoning_spans(reply.text)) and not reasoning_spans(source)
    output = without_reasoning(reply.text) if has_tags else reply.text
    if reply.is_refused:
        return "", "refused"
    if reply.is_cut_off:
        return output, "cut_off"
    if refuses(output, source, ()):
        return output, "refused"
    if not output.strip():
        return "", "empty"
    return output, "reasoned" if has_tags or reply.has_reasoning else None
