"""The study file's keys and their limits."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    model_validator,
)

from nsmt_assets.errors import unknown
from nsmt_assets.pipeline.study.experiment import Experiment, Recovery, Settings, with_borrowed
from nsmt_assets.pipeline.study.machine import Automation, Compute, Slurm
from nsmt_assets.pipeline.study.values import (
    Block,
    Count,
    File,
    Language,
    Languages,
    Method,
    Minutes,
    Name,
    Note,
    matching,
)
from nsmt_assets.text.languages import STARTER_LANGUAGES, language_code

_A_DAY = 24 * 60


def _known_encoding(name: str) -> str:
    try:
        b"a".decode(name, "ignore")
    except LookupError:
        raise ValueError(
            unknown("encoding", name, ["utf-8", "cp1252", "cp1253", "latin-1"])
        ) from None
    return name


def _download_name(name: str) -> str:
    if not re.fullmatch(r"europarl-v7|opus(/\w[\w.-]*){2}", name):
        raise ValueError(unknown("download", name, ["europarl-v7", "opus/<Corpus>/<version>"]))
    return name


class Text(Block):
    """Where sentence pairs come from."""

    path: File | None = None
    source: File | None = None
    target: File | None = None
    starter: Count | None = None
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        origins = [
            key
            for key in ("path", "source", "download", "starter")
            if key in type(self).model_fields
        ]
        if sum(getattr(self, key) is not None for key in origins) != 1 or bool(self.source) != bool(
            self.target
        ):
            named = ", ".join(
                "`source` with `target`" if key == "source" else f"`{key}`" for key in origins
            )
            raise ValueError(f"give exactly one of {named}.")
        return self

    @property
    def files(self) -> dict[str, Path]:
        named = {"path": self.path, "source": self.source, "target": self.target}
        return {key: path for key, path in named.items() if path}


class Corpus(Text):
    download: Annotated[str, AfterValidator(_download_name)] | None = None
    mirror: str | None = None
    sha256: str | None = None
    segmentation: Method | None = None


class Cleaning(Block):
    min_tokens: Count = 1
    max_tokens: Count = 200
    max_ratio: Annotated[float, Field(ge=1)] = 9.0
    drop_untranslated: bool = True


class Splits(Block):
    seed: int = 1
    valid: Count = 1000
    general: Count = 1000
    null_subject: Count = 1000
    gender: Annotated[int, Field(ge=0)] = 100
    shared_null_subject: Annotated[int, Field(ge=0)] = 0
    documents: bool = False


class System(Block):
    """Someone else's system."""

    outputs: dict[Language, dict[str, File]] | None = None
    command: Annotated[str, Field(min_length=1)] | None = None
    huggingface: str | None = None
    revision: Note | None = None
    max_minutes: Minutes = _A_DAY
    languages: Languages | None = None
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    version: Note | None = None
    date: Note | None = None
    prompt: str | None = None

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if [self.outputs, self.command, self.huggingface].count(None) != 2:
            raise ValueError("give exactly one of `outputs`, `command`, `huggingface`.")
        for key, origin in (("revision", "huggingface"), ("max_minutes", "command")):
            if key in self.model_fields_set and not getattr(self, origin):
                raise ValueError(f"`{key}` is only for a system given by `{origin}`.")
        return self


def _starter_suite(value: Any, info: ValidationInfo) -> Any:
    """`suite: starter` stands for the starter grammar's gold suite in each of its languages."""
    if value != "starter":
        return value
    return {
        code: {"starter": 400} for code in info.data.get("corpora", ()) if code in STARTER_LANGUAGES
    }


def _once_each(by_language: Any) -> Any:
    names = [str(name) for name in by_language] if isinstance(by_language, dict) else []
    if len({language_code(name) or name.lower() for name in names}) < len(names):
        raise ValueError("this names a language twice. A study has one corpus a language.")
    return by_language


class ParserChoice(Block):
    pipeline: str | None = None
    command: str | None = None
    max_minutes: Minutes = _A_DAY


class Study(Settings):
    name: Annotated[
        Note, matching(r"\w[\w.-]*", "a name of letters, digits, dots, dashes and underscores")
    ]
    corpora: Annotated[dict[Language, Corpus], BeforeValidator(_once_each), Field(min_length=1)]
    cleaning: Cleaning = Cleaning()
    splits: Splits = Splits()
    census_size: Count = 50_000
    experiments: Annotated[dict[Name, Experiment], BeforeValidator(with_borrowed)] = {
        "baseline": Experiment()
    }
    recovery: Annotated[Recovery | None, BeforeValidator(lambda value: value or {})] = None
    systems: dict[Name, System] = {}
    test_sets: dict[Name, Annotated[dict[Language, Text], BeforeValidator(_starter_suite)]] = {}
    parsers: dict[
        Language,
        Annotated[
            ParserChoice, BeforeValidator(lambda v: {"pipeline": v} if isinstance(v, str) else v)
        ],
    ] = {}
    reviews: File | None = None
    compute: Compute = Compute()
    slurm: Slurm | None = None
    automation: Automation = Automation()
