"""The study file's keys and their limits."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

from nsmt_assets.corpus.segmentation.base import METHODS
from nsmt_assets.errors import unknown
from nsmt_assets.languages import STARTER_LANGUAGES, language_code
from nsmt_assets.nmt.architectures import ARCHITECTURES
from nsmt_assets.nmt.engine import DECODERS, ENGINES
from nsmt_assets.recovery.empties import ALL, PRONOUNS
from nsmt_assets.recovery.methods import ANY, BEST
from nsmt_assets.recovery.methods import METHODS as RECOVERY_METHODS


def _one_of(what: str, *valid: str) -> AfterValidator:
    def check(value: str) -> str:
        if value not in valid:
            raise ValueError(unknown(what, value, valid))
        return value

    return AfterValidator(check)


def _matching(pattern: str, rule: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(f"'{value}' is not {rule}.")
        return value

    return AfterValidator(check)


def _beside_study(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {}).get("folder", Path()) / path.expanduser()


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


def _fraction(value: Any) -> Any:
    parts = re.fullmatch(r"(\d+) ?/ ?([1-9]\d*)", value) if isinstance(value, str) else None
    return int(parts[1]) / int(parts[2]) if parts else value


def _listed(value: Any) -> Any:
    """One value stands for a list of it, and a repeated value counts once."""
    values = value if isinstance(value, list) else [value]
    return [item for index, item in enumerate(values) if item not in values[:index]]


Count = Annotated[int, Field(gt=0, strict=True)]
Share = Annotated[float, Field(ge=0, lt=1)]
File = Annotated[Path, AfterValidator(_beside_study)]
# YAML reads a bare 2026-05-01 or 42 as a date or a number.
Note = Annotated[str, BeforeValidator(lambda value: value if value is None else str(value))]
Name = Annotated[
    str, _matching("[A-Za-z][A-Za-z0-9_]*", "a name of letters, digits and underscores")
]
Language = Annotated[
    str,
    AfterValidator(lambda name: language_code(name) or name.lower()),
    _matching("[a-z]{2,3}", "a language code such as it, es, el or fi"),
]
ArchitectureName = Annotated[str, _one_of("architecture", *ARCHITECTURES)]
Method = Annotated[str, _one_of("segmentation", *METHODS)]
Languages = Annotated[list[Language], BeforeValidator(_listed), Field(min_length=1)]
Architectures = Annotated[list[ArchitectureName], BeforeValidator(_listed), Field(min_length=1)]
Seeds = Annotated[
    list[Annotated[int, Field(ge=0, lt=2**32)]], BeforeValidator(_listed), Field(min_length=1)
]


class Block(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise UnknownKeyError(key, unknown("key", key, cls.model_fields))
        return {} if given is None else given


class UnknownKeyError(ValueError):
    def __init__(self, key: object, message: str) -> None:
        super().__init__(message)
        self.key = key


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


class Model(Block):
    layers: Count | None = None
    width: Annotated[int, Field(gt=0, multiple_of=2)] | None = None
    feed_forward: Count | None = None
    heads: Count | None = None
    dropout: Share | None = None
    share_embeddings: bool | None = None
    pre_norm: bool | None = None
    input_feeding: bool | None = None


class Training(Block):
    batch_size: Count | None = None
    batch_unit: Annotated[str, _one_of("unit", "tokens", "sentences")] | None = None
    learning_rate: Annotated[float, Field(gt=0)] | None = None
    warmup_updates: Count | None = None
    schedule: Annotated[str, _one_of("schedule", "linear", "inverse_sqrt")] | None = None
    label_smoothing: Share | None = None
    weight_decay: Annotated[float, Field(ge=0)] | None = None
    clip_norm: Annotated[float, Field(ge=0)] | None = None
    patience: Count | None = None
    max_epochs: Count | None = None
    max_updates: Count | None = None
    max_minutes: Annotated[float, Field(gt=0)] | None = None


class Decoding(Block):
    beam: Annotated[int, Field(gt=0, le=100)] = 5
    length_penalty: Annotated[float, Field(ge=0)] = 1.0
    engine: Annotated[str, _one_of("decoding engine", *DECODERS)] | None = None


class Overrides(Block):
    model: Model = Model()
    training: Training = Training()


class Settings(Overrides):
    """What a study sets for all its experiments, and an experiment for itself."""

    size: Annotated[str, _one_of("size", "tiny", "small", "thesis")] | None = None
    engine: Annotated[str, _one_of("engine", *ENGINES)] | None = None
    architectures: Architectures | None = None
    seeds: Seeds | None = None
    segmentation: Method | None = None
    vocabulary_size: Count | None = None
    per_architecture: dict[ArchitectureName, Overrides] = {}
    per_language: dict[Language, Overrides] = {}
    decoding: Decoding = Decoding()


def _category(name: str) -> str:
    """`pro` stands for *pro*, since YAML gives a leading star a meaning of its own."""
    if name in (PRONOUNS, ALL, ANY):
        return name
    if not re.fullmatch(r"\*\S+\*|pro|[A-Z0-9?]+", name):
        raise ValueError(unknown("label", name, ["pro", "PRO", PRONOUNS, ALL]))
    return name if name.startswith("*") else f"*{name}*"


Category = Annotated[str, AfterValidator(_category)]
RecoveryMethod = Annotated[str, _one_of("recovery method", *RECOVERY_METHODS)]


class Recovery(Block):
    languages: Languages | None = None
    treebanks: dict[Language, File] = {}
    methods: Annotated[list[RecoveryMethod], BeforeValidator(_listed), Field(min_length=1)] = list(
        RECOVERY_METHODS
    )
    sample: Count = 10_000
    folds: Annotated[int, Field(ge=1, le=20)] = 1


class Reconstruction(Block):
    states: Annotated[str, _one_of("value", "encoder", "decoder", "both")]
    weight: Annotated[float, Field(ge=0)] = 1.0
    rebuild: Annotated[str, _one_of("value", "labelled", "source")] = "labelled"


class Experiment(Settings):
    languages: Languages | None = None
    she_share: Annotated[float, BeforeValidator(_fraction), Field(gt=0, lt=1)] | None = None
    balance_on: Annotated[str, _one_of("value", "all", "ambiguous")] = "all"
    control_for: str | None = None
    counterfactual: bool = False
    placeholder: bool = False
    annotate: Annotated[list[Category], BeforeValidator(_listed)] = []
    recover: Annotated[
        dict[Category, Annotated[str, _one_of("recovery method", BEST, *RECOVERY_METHODS)]],
        BeforeValidator(lambda value: {ANY: value} if isinstance(value, str) else value),
    ] = {}
    training_labels: Annotated[str, _one_of("value", "projected", "recovered")] | None = None
    oracle: bool = False
    context: Annotated[int, Field(ge=0, le=10, strict=True)] = 0
    reconstruct: (
        Annotated[
            Reconstruction, BeforeValidator(lambda v: {"states": v} if isinstance(v, str) else v)
        ]
        | None
    ) = None
    rerank: bool = True
    second_encoder: bool = False
    start_from: str | None = None
    checkpoint_of: str | None = None
    direction: Annotated[str, _one_of("direction", "to_english", "from_english")] = "to_english"

    @property
    def from_english(self) -> bool:
        return self.direction == "from_english"

    @property
    def labels(self) -> list[str]:
        """What its labelled source holds."""
        needs_some = self.second_encoder or (
            self.reconstruct and self.reconstruct.rebuild == "labelled"
        )
        return sorted(self.annotate) or ([PRONOUNS] if needs_some else [])

    @property
    def labels_go(self) -> str | None:
        if self.reconstruct or self.second_encoder:
            return "to_reconstructor" if self.reconstruct else "to_second_encoder"
        return "in_source" if self.annotate else None

    @property
    def tunes_reranking(self) -> bool:
        own = self.reconstruct
        return bool(self.rerank and own and own.weight and own.states != "encoder")

    @property
    def reads_labels(self) -> bool:
        """At test time."""
        return bool(self.labels) and (self.tunes_reranking or not self.reconstruct)

    @property
    def methods(self) -> list[str]:
        keys = ("from_english", "reconstruct", "second_encoder", "annotate", "context")
        return [key for key in keys if getattr(self, key)]

    @property
    def remedies(self) -> list[str]:
        keys = ("she_share", "control_for", "counterfactual", "placeholder")
        return [key for key in keys if getattr(self, key)]

    @model_validator(mode="after")
    def _has_one_remedy(self) -> Self:
        if len(self.remedies) > 1:
            raise ValueError(
                f"{' and '.join(self.remedies)} exclude each other. Give each an experiment."
            )
        if self.from_english and (others := [*self.remedies, *self.methods[1:]]):
            raise ValueError(f"`{others[0]}` is only for translating into English.")
        if (self.counterfactual or self.placeholder) and (self.labels or self.context):
            raise ValueError(
                f"{self.remedies[0]} rewrites the English, so labels and context would not fit it. "
                "Give each an experiment."
            )
        if self.reconstruct and self.second_encoder:
            raise ValueError(
                "reconstruct and second_encoder exclude each other. Give each an experiment."
            )
        if self.reconstruct and self.reconstruct.rebuild == "source" and self.annotate:
            raise ValueError("`rebuild: source` uses no labels. Remove `annotate`.")
        if "balance_on" in self.model_fields_set and not self.she_share:
            raise ValueError("`balance_on` needs a `she_share`.")
        return self


class System(Block):
    """Someone else's system."""

    outputs: dict[Language, dict[str, File]] | None = None
    command: Annotated[str, Field(min_length=1)] | None = None
    huggingface: str | None = None
    languages: Languages | None = None
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    version: Note | None = None
    date: Note | None = None
    prompt: str | None = None

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if [self.outputs, self.command, self.huggingface].count(None) != 2:
            raise ValueError("give exactly one of `outputs`, `command`, `huggingface`.")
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


def _with_borrowed(experiments: Any) -> Any:
    """An experiment that uses another's checkpoints has its settings, but for those of testing."""
    if not isinstance(experiments, dict):
        return experiments
    merged: dict[Any, Any] = {}
    for name, own in experiments.items():
        if isinstance(own, dict) and (lender := own.get("checkpoint_of")):
            trained = [
                n for n, e in merged.items() if not (isinstance(e, dict) and e.get("checkpoint_of"))
            ]
            if lender not in trained:
                raise UnknownKeyError(name, unknown("earlier experiment", lender, trained))
            for key in own.keys() - {"checkpoint_of", "oracle", "recover", "rerank", "decoding"}:
                raise UnknownKeyError(
                    name,
                    f"`{key}` cannot differ from that of {lender}, whose checkpoints this uses.",
                )
            own = (
                {**merged[lender], "oracle": False, **own}
                if isinstance(merged[lender], dict)
                else own
            )
        merged[name] = own
    return merged


class ParserChoice(Block):
    pipeline: str | None = None
    command: str | None = None


class Compute(Block):
    device: Annotated[str, _one_of("device", "auto", "cpu", "cuda")] = "auto"
    threads: Count | None = None
    processes: Count = 1
    mixed_precision: bool = False
    prefetch: bool = False
    compile: bool = False


def _minutes(value: Any) -> Any:
    """Slurm's forms of a time limit."""
    form = r"(?:(\d+)-)?(\d+)(?::(\d\d))?(?::(\d\d))?"
    if not (parts := re.fullmatch(form, value) if isinstance(value, str) else None):
        return value
    days, *clock = parts.groups()
    numbers = [int(part) for part in clock if part]
    hours, minutes, seconds = ([0] * (not days and len(numbers) < 3) + numbers + [0, 0])[:3]
    return 1440 * int(days or 0) + 60 * hours + minutes + bool(seconds)


_Word = Annotated[Note, _matching(r"[\w.,:@&|*+/\[\]-]+", "one word, as sbatch takes it")]


class Slurm(Block):
    partition: _Word | None = None
    account: _Word | None = None
    qos: _Word | None = None
    gpus: Annotated[int, Field(ge=0, strict=True)] = 1
    cpus: Count = 4
    memory: (
        Annotated[Note, _matching(r"\d+([KMGT]B?)?", "an amount of memory such as 32G")] | None
    ) = None
    time: Annotated[Count, BeforeValidator(_minutes)] = 1440
    max_jobs: Count = 4
    max_requeues: Annotated[int, Field(ge=0)] = 100
    setup: Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)] = []
    options: dict[
        Annotated[str, _matching("[a-z][a-z_-]*", "an option of sbatch")], bool | Note
    ] = {}


class Automation(Block):
    schedule: Annotated[
        str, _matching(r"@\w+|([\w*/,#-]+ +){4}[\w*/,#-]+", "a cron line such as '0 3 * * *'")
    ] = "0 3 * * *"
    retrain: bool = False
    settle_seconds: Count = 15


class Study(Settings):
    name: Annotated[
        Note, _matching(r"\w[\w.-]*", "a name of letters, digits, dots, dashes and underscores")
    ]
    corpora: Annotated[dict[Language, Corpus], BeforeValidator(_once_each), Field(min_length=1)]
    cleaning: Cleaning = Cleaning()
    splits: Splits = Splits()
    census_size: Count = 50_000
    experiments: Annotated[dict[Name, Experiment], BeforeValidator(_with_borrowed)] = {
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
