"""The keys that say what is trained, and how it is tested."""

import re
from dataclasses import fields
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    create_model,
    model_validator,
)

from nsmt_assets.backends.backend import Form
from nsmt_assets.backends.registry import DECODING_ENGINES, ENGINES, option_blocks
from nsmt_assets.errors import unknown
from nsmt_assets.pipeline.study.values import (
    ArchitectureName,
    Architectures,
    Block,
    Count,
    File,
    Language,
    Languages,
    Method,
    Seeds,
    Share,
    UnknownKeyError,
    listed,
    one_of,
)
from nsmt_assets.recovery.empties import ALL, PRONOUNS
from nsmt_assets.recovery.methods import ANY, BEST, USUAL_METHODS
from nsmt_assets.recovery.methods import METHODS as RECOVERY_METHODS
from nsmt_assets.subjects.pronouns import PLACEHOLDERS


def _fraction(value: Any) -> Any:
    parts = re.fullmatch(r"(\d+) ?/ ?([1-9]\d*)", value) if isinstance(value, str) else None
    return int(parts[1]) / int(parts[2]) if parts else value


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
    batch_unit: Annotated[str, one_of("unit", "tokens", "sentences")] | None = None
    optimiser: Annotated[str, one_of("optimiser", "adam", "muon")] | None = None
    learning_rate: Annotated[float, Field(gt=0)] | None = None
    warmup_updates: Count | None = None
    schedule: Annotated[str, one_of("schedule", "linear", "inverse_sqrt")] | None = None
    label_smoothing: Share | None = None
    weight_decay: Annotated[float, Field(ge=0)] | None = None
    clip_norm: Annotated[float, Field(ge=0)] | None = None
    patience: Count | None = None
    max_epochs: Count | None = None
    max_updates: Annotated[int, Field(ge=0, strict=True)] | None = None
    max_minutes: Annotated[float, Field(gt=0)] | None = None


class Decoding(Block):
    beam: Annotated[int, Field(gt=0, le=100)] = 5
    length_penalty: Annotated[float, Field(ge=0)] = 1.0
    engine: Annotated[str, one_of("decoding engine", *DECODING_ENGINES)] | None = None


class Overrides(Block):
    model: Model = Model()
    training: Training = Training()


def _block(name: str, options: type) -> tuple[type[Block], Block]:
    own: dict[str, Any] = {field.name: (field.type, field.default) for field in fields(options)}
    block = create_model(f"{name.title()}Block", __base__=Block, **own)
    # A study goes to other processes by pickle, which finds a class by its name in its module.
    globals()[block.__name__] = block
    return block, block()


if TYPE_CHECKING:
    _WithBackendsBlocks = Overrides
else:
    _blocks = {name: _block(name, options) for name, options in option_blocks().items()}
    _WithBackendsBlocks = create_model("WithBackendsBlocks", __base__=Overrides, **_blocks)


class Settings(_WithBackendsBlocks):
    """What a study sets for all its experiments, and an experiment for itself."""

    size: Annotated[str, one_of("size", "quick", "tiny", "small", "tuned", "thesis")] | None = None
    engine: Annotated[str, one_of("engine", *ENGINES)] | None = None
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
RecoveryMethod = Annotated[str, one_of("recovery method", *RECOVERY_METHODS)]


class Recovery(Block):
    languages: Languages | None = None
    treebanks: dict[Language, File] = {}
    methods: Annotated[list[RecoveryMethod], BeforeValidator(listed), Field(min_length=1)] = (
        USUAL_METHODS
    )
    sample: Count = 10_000
    folds: Annotated[int, Field(ge=1, le=20)] = 1


class Reconstruction(Block):
    states: Annotated[str, one_of("value", "encoder", "decoder", "both")]
    weight: Annotated[float, Field(ge=0)] = 1.0
    rebuild: Annotated[str, one_of("value", "labelled", "source")] = "labelled"


class Experiment(Settings):
    languages: Languages | None = None
    she_share: Annotated[float, BeforeValidator(_fraction), Field(gt=0, lt=1)] | None = None
    balance_on: Annotated[str, one_of("value", "all", "ambiguous")] = "all"
    control_for: str | None = None
    counterfactual: bool = False
    placeholder: bool = False
    annotate: Annotated[list[Category], BeforeValidator(listed)] = []
    recover: Annotated[
        dict[Category, Annotated[str, one_of("recovery method", BEST, *RECOVERY_METHODS)]],
        BeforeValidator(lambda value: {ANY: value} if isinstance(value, str) else value),
    ] = {}
    training_labels: Annotated[str, one_of("value", "projected", "recovered")] | None = None
    oracle: bool = False
    context: Annotated[int, Field(ge=0, le=10, strict=True)] = 0
    reconstruct: (
        Annotated[
            Reconstruction, BeforeValidator(lambda v: {"states": v} if isinstance(v, str) else v)
        ]
        | None
    ) = None
    rerank: bool = True
    reread: Annotated[int, Field(ge=2, le=100, strict=True)] | None = None
    second_encoder: bool = False
    start_from: str | None = None
    checkpoint_of: str | None = None
    direction: Annotated[str, one_of("direction", "to_english", "from_english")] = "to_english"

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
    def form(self) -> Form:
        placeholders = PLACEHOLDERS if self.placeholder else ()
        return Form(self.from_english, self.context, self.labels, self.labels_go, placeholders)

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
        keys = ("from_english", "reconstruct", "second_encoder", "annotate", "context", "reread")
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


_KEYS_OF_TESTING = ("oracle", "recover", "rerank", "reread", "decoding")


def with_borrowed(experiments: Any) -> Any:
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
            for key in own.keys() - {"checkpoint_of", *_KEYS_OF_TESTING}:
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
