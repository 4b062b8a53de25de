"""The kinds of value that the study file's blocks share."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

from nsmt_assets.backends.registry import architectures
from nsmt_assets.corpus.segmentation.base import METHODS
from nsmt_assets.errors import unknown
from nsmt_assets.text.endpoint import check_address
from nsmt_assets.text.languages import as_code


def one_of(what: str, *valid: str) -> AfterValidator:
    def check(value: str) -> str:
        if value not in valid:
            raise ValueError(unknown(what, value, valid))
        return value

    return AfterValidator(check)


def matching(pattern: str, rule: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(f"'{value}' is not {rule}.")
        return value

    return AfterValidator(check)


def _beside_study(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {}).get("folder", Path()) / path.expanduser()


def _variable(name: str) -> str:
    """The error does not repeat the value, which may be the key itself."""
    if not name.isidentifier():
        raise ValueError("give the name of an environment variable, and not the key itself.")
    return name


def listed(value: Any) -> Any:
    """One value stands for a list of it, and a repeated value counts once."""
    values = value if isinstance(value, list) else [value]
    return [item for index, item in enumerate(values) if item not in values[:index]]


Count = Annotated[int, Field(gt=0, strict=True)]
A_DAY = 24 * 60
Minutes = Annotated[float, Field(gt=0, le=30_000)]
Share = Annotated[float, Field(ge=0, lt=1)]
File = Annotated[Path, AfterValidator(_beside_study)]
# YAML reads a bare 2026-05-01 or 42 as a date or a number.
Note = Annotated[str, BeforeValidator(lambda value: value if value is None else str(value))]
Address = Annotated[str, AfterValidator(check_address)]
Variable = Annotated[str, AfterValidator(_variable)]
Name = Annotated[
    str, matching("[A-Za-z][A-Za-z0-9_]*", "a name of letters, digits and underscores")
]
Language = Annotated[
    str,
    AfterValidator(as_code),
    matching("[a-z]{2,3}", "a language code such as it, es, el or fi"),
]
ArchitectureName = Annotated[str, one_of("architecture", *architectures())]
Method = Annotated[str, one_of("segmentation", *METHODS)]
Languages = Annotated[list[Language], BeforeValidator(listed), Field(min_length=1)]
Architectures = Annotated[list[ArchitectureName], BeforeValidator(listed), Field(min_length=1)]
Seeds = Annotated[
    list[Annotated[int, Field(ge=0, lt=2**32)]], BeforeValidator(listed), Field(min_length=1)
]


class Block(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            for key in given:
                if key not in cls.model_fields:
                    raise UnknownKeyError(key, unknown("key", key, cls.model_fields))
        return {} if given is None else given


class UnknownKeyError(ValueError):
    def __init__(self, key: object, message: str) -> None:
        super().__init__(message)
        self.key = key
