"""Asking a language model at an OpenAI-compatible endpoint, and keeping its answers."""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel

from nsmt_assets import locations
from nsmt_assets.errors import NsmtError
from nsmt_assets.files import written_aside
from nsmt_assets.text.reasoning import without_reasoning

if TYPE_CHECKING:
    from openai import OpenAI

USUAL_KEY = "OPENAI_API_KEY"
_AT_ONCE, _RETRIES, _TRIES_TO_MEND, _SECONDS = 8, 5, 2, 300
_Result = TypeVar("_Result")


def check_address(api: str) -> str:
    """Raises ValueError with the mend. A key in an address would reach signatures and logs."""
    parts = urlsplit(api)
    if parts.username or parts.password or parts.query:
        raise ValueError("the address may hold no password or query. Put a key in the environment.")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError(f"'{api}' is no address. Give one such as http://localhost:8000/v1.")
    return api.rstrip("/").removesuffix("/chat/completions")


@dataclass(frozen=True, kw_only=True)
class Request(Generic[_Result]):
    about: str
    """For messages, such as "line 12"."""
    instructions: str
    data: str
    schema: type[BaseModel]
    read: Callable[[Any], _Result]
    """Takes an instance of the schema. For a wrong one it raises ValueError, to tell the model."""


def _say(message: str) -> None:
    print(message, file=sys.stderr)


@dataclass(kw_only=True)
class Endpoint:
    api: str
    model: str
    key_env: str | None = None
    """The variable that holds the key. By default the usual one is read, if it is set."""
    cache: bool = True
    report: Callable[[str], None] = _say
    _refused: set[str] = field(default_factory=set)
    """The optional parameters that this server does not take."""

    @property
    def _key(self) -> str:
        key = os.environ.get(self.key_env or USUAL_KEY, "").strip()
        if self.key_env and not key:
            raise NsmtError("The environment variable that should hold the key is not set.")
        if not (key.isascii() and key.isprintable()):
            raise NsmtError("The key in the environment has characters that no key has.")
        return key

    @cached_property
    def _client(self) -> "OpenAI":
        from openai import OpenAI

        key = self._key or "none"
        return OpenAI(base_url=self.api, api_key=key, max_retries=_RETRIES, timeout=_SECONDS)

    def _place(self, request: Request[Any]) -> Path:
        asked = json.dumps([self.api, self.model, request.instructions, request.data])
        name = hashlib.sha256(asked.encode()).hexdigest()
        return locations.cache() / "answers" / name[:2] / f"{name}.json"

    def ask(self, requests: Sequence[Request[_Result]], purpose: str) -> list[_Result]:
        """Equal requests are sent once. Each good answer is kept as it arrives, so a run that
        stops pays only for the rest."""
        places = list(map(self._place, requests))
        distinct, answers = dict(zip(places, requests, strict=True)), dict[Path, BaseModel]()
        for place, request in distinct.items() if self.cache else ():
            with suppress(OSError, ValueError):
                answer = request.schema.model_validate_json(place.read_bytes())
                request.read(answer)
                answers[place] = answer
        new = [place for place in distinct if place not in answers]
        if new:
            self.report(
                f"Sending {len(new):,} request{'s' * (len(new) > 1)} {purpose} to {self.model} at "
                f"{self.api} ({len(answers):,} more answered before)."
            )
            # The first goes alone, so that a wrong key or name costs one request.
            answers[new[0]] = self._answer(distinct[new[0]], new[0])
        pool = ThreadPoolExecutor(_AT_ONCE)
        try:
            asked = {pool.submit(self._answer, distinct[place], place): place for place in new[1:]}
            answers |= {asked[done]: done.result() for done in as_completed(asked)}
        finally:
            pool.shutdown(cancel_futures=True)
        return [own.read(answers[place]) for own, place in zip(requests, places, strict=True)]

    def _answer(self, request: Request[Any], place: Path) -> BaseModel:
        messages = [
            {"role": "system", "content": request.instructions},
            {"role": "user", "content": request.data},
        ]
        for _ in range(1 + _TRIES_TO_MEND):
            reply = self._reply(messages, request.schema)
            text = without_reasoning(reply).strip().strip("`").removeprefix("json")
            try:
                answer = request.schema.model_validate_json(text)
                request.read(answer)
            except ValueError as error:
                fault = self._hidden(str(error))[:400]
                messages += [
                    {"role": "assistant", "content": reply},
                    {"role": "user", "content": f"That answer is not valid: {fault} Answer again."},
                ]
                continue
            if self.cache:
                with suppress(OSError), written_aside(place) as aside:
                    aside.write_text(answer.model_dump_json(), encoding="utf-8")
            return answer
        raise NsmtError(
            f"{self.model} gave no valid answer for {request.about} in {1 + _TRIES_TO_MEND} "
            "tries, so nothing was scored. Run again to go on from here, or name another model. "
            f"Its last fault: {fault}"
        )

    def _reply(self, messages: list[dict[str, str]], schema: type[BaseModel]) -> str:
        import openai

        form = {"name": schema.__name__, "strict": True, "schema": schema.model_json_schema()}
        wanted = {"temperature": 0, "response_format": {"type": "json_schema", "json_schema": form}}
        options: dict[str, Any] = {k: v for k, v in wanted.items() if k not in self._refused}
        options |= {"model": self.model, "messages": messages}
        try:
            completion = self._client.chat.completions.create(**options)
            return completion.choices[0].message.content or ""
        except openai.APIStatusError as error:
            named = {name for name in wanted.keys() & options.keys() if name in error.message}
            if named and error.status_code in (400, 422):
                self._refused |= named
                return self._reply(messages, schema)
            key = f"Check the key in {self.key_env or USUAL_KEY}."
            mend = {401: key, 403: key, 404: "Check the address and the model's name."}
            raise NsmtError(
                f"{self.api} answered with status {error.status_code}. "
                f"{mend.get(error.status_code, 'Run again to go on from here.')} It said: "
                f"{self._hidden(error.message)[:300]}"
            ) from None
        except openai.APIConnectionError:
            raise NsmtError(f"{self.api} does not answer. Check that it is running.") from None
        except (AttributeError, IndexError, TypeError, json.JSONDecodeError):
            raise NsmtError(
                f"{self.api} does not answer as an OpenAI-compatible API does."
            ) from None

    def _hidden(self, text: str) -> str:
        """Some servers quote the key in their errors."""
        return text.replace(self._key, "[key]") if self._key else text
