"""Asking a language model for an answer that must fit a schema."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from nsmt_assets.errors import NsmtError
from nsmt_assets.text.endpoint import Endpoint
from nsmt_assets.text.reasoning import without_reasoning

_TRIES = 3
_Result = TypeVar("_Result")


@dataclass(frozen=True, kw_only=True)
class StructuredRequest(Generic[_Result]):
    about: str
    """For messages, such as "line 12"."""
    instructions: str
    data: str
    schema: type[BaseModel]
    read: Callable[[Any], _Result]
    """Takes an instance of the schema. For a wrong one it raises ValueError, to tell the model."""

    @property
    def content(self) -> list[object]:
        return [self.instructions, self.data]

    def recall(self, stored: str | bytes) -> BaseModel:
        answer = self.schema.model_validate_json(stored)
        self.read(answer)
        return answer

    def answer(self, endpoint: Endpoint) -> BaseModel:
        messages = [
            {"role": "system", "content": self.instructions},
            {"role": "user", "content": self.data},
        ]
        form = {
            "name": self.schema.__name__,
            "strict": True,
            "schema": self.schema.model_json_schema(),
        }
        wished = {"temperature": 0, "response_format": {"type": "json_schema", "json_schema": form}}
        for _ in range(_TRIES):
            reply = endpoint.reply(messages, wished, {}).text
            try:
                return self.recall(without_reasoning(reply).strip().strip("`").removeprefix("json"))
            except ValueError as error:
                fault = endpoint.hidden(str(error))[:400]
            messages += [
                {"role": "assistant", "content": reply},
                {"role": "user", "content": f"That answer is not valid: {fault} Answer again."},
            ]
        raise NsmtError(
            f"{endpoint.model} gave no valid answer for {self.about} in {_TRIES} tries, so nothing "
            f"was scored. Run again to go on from here, or name another model. Its last fault: "
            f"{fault}"
        )


def results_of(
    requests: Mapping[int, StructuredRequest[_Result]], endpoint: Endpoint, purpose: str
) -> dict[int, _Result]:
    """By row, what each request reads from its answer."""
    answers = endpoint.ask([*requests.values()], purpose)
    return {row: requests[row].read(answer) for row, answer in zip(requests, answers, strict=True)}
