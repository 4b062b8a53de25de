"""Asking a language model at an OpenAI-compatible endpoint, and keeping its answers."""

import hashlib
import json
import os
import sys
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from nsmt_assets import locations
from nsmt_assets.errors import NsmtError
from nsmt_assets.files import written_aside
from nsmt_assets.phrases import counted
from nsmt_assets.progress import Report
from nsmt_assets.text.cells import whole_characters

if TYPE_CHECKING:
    from openai import OpenAI

USUAL_KEY, AT_ONCE = "OPENAI_API_KEY", 8
_RETRIES, _TRIES_AFTER_NONSENSE, _TIMEOUT_SECONDS, _SECONDS_BETWEEN_REPORTS = 7, 2, 300, 15
_SHORTEST_REAL_KEY = 16
_REFUSED_BY_FILTER = ("content_filter", "content_policy_violation", "invalid_prompt")

Messages = list[dict[str, str]]
_Answer = TypeVar("_Answer", bound=BaseModel)
_Answer_co = TypeVar("_Answer_co", bound=BaseModel, covariant=True)


def check_address(api: str) -> str:
    """Raises ValueError with the fix. A key in an address would reach signatures and logs."""
    parts = urlsplit(api)
    if parts.username or parts.password or parts.query:
        raise ValueError("the address may hold no password or query. Put a key in the environment.")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError(f"'{api}' is no address. Give one such as http://localhost:8000/v1.")
    return api.rstrip("/").removesuffix("/chat/completions")


class Reply(BaseModel):
    """What the model wrote, and how it ended."""

    text: str = ""
    is_refused: bool = False
    is_cut_off: bool = False
    has_reasoning: bool = False
    """Whether the server gave reasoning apart from the text."""


class Request(Protocol[_Answer_co]):
    """Something to ask, which may take several turns."""

    @property
    def content(self) -> list[object]:
        """All that decides its answer, beside the address and the model."""

    def answer(self, endpoint: "Endpoint") -> _Answer_co:
        """Ask it."""

    def recall(self, stored: bytes) -> _Answer_co:
        """Read an answer that was kept. Raises ValueError for one that will not do."""


def _answers() -> Path:
    return locations.cache() / "answers"


def _say(message: str) -> None:
    print(message, file=sys.stderr)


@dataclass(kw_only=True)
class Endpoint:
    api: str
    model: str
    key_env: str | None = None
    """The variable that holds the key."""
    takes_usual_key: bool = False
    """Whether, with no `key_env`, the usual variable's key may go to another host than OpenAI's."""
    at_once: int = AT_ONCE
    cache: bool = True
    report: Report = _say
    _refused: set[str] = field(default_factory=set)
    """The optional parameters that this server does not take."""

    @property
    def _variable(self) -> str | None:
        is_usual = self.takes_usual_key or urlsplit(self.api).hostname == "api.openai.com"
        return self.key_env or (USUAL_KEY if is_usual else None)

    @property
    def _key(self) -> str:
        key = os.environ.get(self._variable, "").strip() if self._variable else ""
        if self.key_env and not key:
            # The name is not repeated, since it may be the key itself.
            raise NsmtError("The environment variable that should hold the key is not set.")
        if not (key.isascii() and key.isprintable()):
            raise NsmtError("The key in the environment has characters that no key has.")
        return key

    @cached_property
    def _client(self) -> "OpenAI":
        """It waits as long as a busy server asks, and otherwise longer after each failure."""
        from openai import OpenAI

        key = self._key or "none"
        return OpenAI(
            base_url=self.api, api_key=key, max_retries=_RETRIES, timeout=_TIMEOUT_SECONDS
        )

    def _place(self, request: Request[Any]) -> Path:
        asked = json.dumps([self.api, self.model, *request.content], sort_keys=True)
        name = hashlib.sha256(asked.encode()).hexdigest()
        return _answers() / name[:2] / f"{name}.json"

    def _kept(self, requests: Mapping[Path, Request[_Answer]]) -> dict[Path, _Answer]:
        answers = {}
        if self.cache:
            for place, request in requests.items():
                with suppress(OSError, ValueError):
                    answers[place] = request.recall(place.read_bytes())
        return answers

    def unanswered(self, requests: Sequence[Request[Any]]) -> int:
        """How many requests `ask` would send. It sends none, and needs no key."""
        distinct = {self._place(request): request for request in requests}
        return len(distinct) - len(self._kept(distinct))

    def ask(self, requests: Sequence[Request[_Answer]], purpose: str) -> list[_Answer]:
        """Equal requests are sent once. Each good answer is kept as it arrives, so a run that
        stops pays only for the rest."""
        places = list(map(self._place, requests))
        distinct = dict(zip(places, requests, strict=True))
        answers = self._kept(distinct)
        if new := [place for place in distinct if place not in answers]:
            self.report(
                f"Sending {counted(len(new), 'request')} {purpose} to {self.model} at "
                f"{self.api} ({len(answers):,} more answered before)."
            )
            # The first goes alone, so that a wrong key or name costs one request.
            for part in (new[:1], new[1:]):
                answers |= self._send({place: distinct[place] for place in part})
        return [answers[place] for place in places]

    def _send(self, requests: Mapping[Path, Request[_Answer]]) -> dict[Path, _Answer]:
        has_failed, reported = False, time.monotonic()

        def answer(place: Path) -> _Answer | None:
            nonlocal has_failed
            if has_failed:
                return None
            try:
                found = requests[place].answer(self)
            except BaseException:
                has_failed = True
                raise
            if self.cache:
                with suppress(OSError), written_aside(place) as aside:
                    aside.write_text(found.model_dump_json(), encoding="utf-8")
            return found

        pool = ThreadPoolExecutor(self.at_once)
        try:
            sent = {place: pool.submit(answer, place) for place in requests}
            # In short waits, since Ctrl+C does not always break into an endless one.
            while (left := wait(sent.values(), 0.5, FIRST_EXCEPTION).not_done) and not has_failed:
                if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                    self.report(f"Waiting for {len(left):,} more answers.")
                    reported = time.monotonic()
            return {place: own for place, future in sent.items() if (own := future.result())}
        finally:
            pool.shutdown(cancel_futures=True)

    def reply(
        self, messages: Messages, wished: Mapping[str, Any], required: Mapping[str, Any]
    ) -> Reply:
        """One turn. A parameter that is only `wished` is left out if the server refuses it."""
        for _ in range(1 + _TRIES_AFTER_NONSENSE):
            with suppress(ValidationError, AttributeError, LookupError, TypeError, ValueError):
                return self._reply(messages, wished, required)
        raise NsmtError(
            f"{self.api} does not answer as an OpenAI-compatible API does. Check the address, "
            "which usually ends in /v1, and run again to go on from here."
        )

    def _reply(
        self, messages: Any, wished: Mapping[str, Any], required: Mapping[str, Any]
    ) -> Reply:
        import openai

        optional = {k: v for k, v in wished.items() if k not in (*self._refused, *required)}
        try:
            (choice, *_) = self._client.chat.completions.create(
                model=self.model, messages=messages, extra_body={**optional, **required}
            ).choices
        except openai.APIStatusError as error:
            if error.code in _REFUSED_BY_FILTER:
                return Reply(is_refused=True)
            named = {name for name in optional if name in error.message}
            if named and error.status_code in (400, 422):
                self._refused |= named
                return self._reply(messages, wished, required)
            raise self._explained(error.status_code, error.message) from None
        except openai.APIConnectionError:
            raise NsmtError(
                f"{self.api} does not answer. Check that it is running, and run again to go on "
                "from here."
            ) from None
        message = choice.message
        text = whole_characters(message.content or "")
        return Reply(
            # A local server's stand-in for a key may be a word that translations hold.
            text=self.hidden(text) if len(self._key) >= _SHORTEST_REAL_KEY else text,
            is_refused=bool(message.refusal) or choice.finish_reason == "content_filter",
            is_cut_off=choice.finish_reason == "length",
            has_reasoning=any(getattr(message, n, "") for n in ("reasoning", "reasoning_content")),
        )

    def _explained(self, status: int, said: str) -> NsmtError:
        key = f"Check the key in {self._variable}." if self._variable else "It needs a key_env."
        fixes = {
            400: "Check the model's name and the request's options.",
            401: key,
            403: key,
            404: "Check the address and the model's name.",
        }
        return NsmtError(
            f"{self.api} answered with status {status} for the model {self.model}. "
            f"{fixes.get(status, 'Run again to go on from here.')} It said: "
            f"{self.hidden(said)[:300]}"
        )

    def hidden(self, text: str) -> str:
        """Without the key, which some servers quote in their errors."""
        return text.replace(self._key, "[key]") if self._key else text
