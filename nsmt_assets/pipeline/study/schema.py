"""The study file's keys and their limits."""

from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    model_validator,
)

from nsmt_assets.errors import NsmtError
from nsmt_assets.pipeline.study.experiment import Experiment, Recovery, Settings, with_borrowed
from nsmt_assets.pipeline.study.machine import Automation, Compute, Slurm
from nsmt_assets.pipeline.study.systems import System, expanded
from nsmt_assets.pipeline.study.texts import Corpus, TestText, by_language
from nsmt_assets.pipeline.study.values import (
    A_DAY,
    Address,
    Block,
    Count,
    File,
    Language,
    Minutes,
    Name,
    Note,
    Variable,
    listed,
    matching,
)
from nsmt_assets.text.languages import STARTER_LANGUAGES


class Cleaning(Block):
    min_tokens: Count = 1
    max_tokens: Count = 200
    max_ratio: Annotated[float, Field(ge=1)] = 9.0
    drop_untranslated: bool = True


class Splits(Block):
    seed: int = 1
    valid: Count = 1000
    validate_on: Name | None = None
    """One of the study's `test_sets`, in place of `valid` drawn pairs."""
    general: Annotated[int, Field(ge=0)] = 1000
    null_subject: Annotated[int, Field(ge=0)] = 1000
    gender: Annotated[int, Field(ge=0)] = 100
    shared_null_subject: Annotated[int, Field(ge=0)] = 0
    documents: bool = False


class Metric(Block):
    """Another metric, as a command that prints a score for each line."""

    command: Annotated[str, Field(min_length=1)]
    version: Note | None = None
    max_minutes: Minutes = A_DAY


def _metric_name(name: str) -> str:
    from nsmt_assets.metrics.plugins import check_name

    try:
        check_name(name)
    except NsmtError as error:
        raise ValueError(str(error)) from None
    return name


def _starter_suite(value: Any, info: ValidationInfo) -> Any:
    """`suite: starter` stands for the starter grammar's gold suite in each of its languages."""
    if value != "starter":
        return by_language(value)
    languages = info.data.get("corpora") or STARTER_LANGUAGES
    return {code: {"starter": 400} for code in languages if code in STARTER_LANGUAGES}


class ParserChoice(Block):
    pipeline: str | None = None
    command: str | None = None
    max_minutes: Minutes = A_DAY


class Judge(Block):
    """A language model at an OpenAI-compatible endpoint, in place of the learned judge."""

    api: Address
    model: Annotated[Note, Field(min_length=1)]
    key_env: Variable | None = None


class Gate(Block):
    """What `restored` must reach, or the run fails."""

    fail_under: Annotated[float, Field(ge=0, le=1)] | None = None
    fail_if_worse: bool = False
    baseline: Name | None = None
    systems: Annotated[list[Name], BeforeValidator(listed), Field(min_length=1)] | None = None
    test_sets: Annotated[list[Name], BeforeValidator(listed), Field(min_length=1)] | None = None

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if self.fail_under is None and not self.fail_if_worse:
            raise ValueError("give `fail_under`, or `fail_if_worse: true` with a `baseline`.")
        if self.fail_if_worse and not self.baseline:
            raise ValueError("`fail_if_worse` needs a `baseline`: the system to compare with.")
        return self


class Study(Settings):
    name: Annotated[
        Note, matching(r"\w[\w.-]*", "a name of letters, digits, dots, dashes and underscores")
    ]
    corpora: Annotated[dict[Language, Corpus], BeforeValidator(by_language)] = {}
    cleaning: Cleaning = Cleaning()
    splits: Splits = Splits()
    census_size: Count = 50_000
    experiments: Annotated[dict[Name, Experiment], BeforeValidator(with_borrowed)] = {
        "baseline": Experiment()
    }
    recovery: Annotated[Recovery | None, BeforeValidator(lambda value: value or {})] = None
    systems: dict[Name, System] = {}
    test_sets: dict[Name, Annotated[dict[Language, TestText], BeforeValidator(_starter_suite)]] = {}
    parsers: dict[
        Language,
        Annotated[
            ParserChoice, BeforeValidator(lambda v: {"pipeline": v} if isinstance(v, str) else v)
        ],
    ] = {}
    metrics: dict[
        Annotated[str, AfterValidator(_metric_name)],
        Annotated[Metric, BeforeValidator(lambda v: {"command": v} if isinstance(v, str) else v)],
    ] = {}
    judge: Judge | None = None
    gate: Gate | None = None
    reviews: File | None = None
    compute: Compute = Compute()
    slurm: Slurm | None = None
    automation: Automation = Automation()

    @model_validator(mode="before")
    @classmethod
    def _trains_nothing_without_a_corpus(cls, given: Any) -> Any:
        if isinstance(given, dict) and not given.get("corpora"):
            return {"experiments": {}, **given}
        return given

    @model_validator(mode="after")
    def _with_the_systems_found(self) -> Self:
        if not (self.corpora or any(self.test_sets.values())):
            raise ValueError("give `corpora` to train on, or `test_sets` to score systems on.")
        found = expanded(self.systems, self.test_sets, self.experiments)
        self.systems.clear()
        self.systems.update(found)
        return self
