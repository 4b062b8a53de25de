"""The registry of architectures. Listing them does not import torch."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from nsmt_assets.backends.native.config import ModelConfig

if TYPE_CHECKING:
    from nsmt_assets.backends.native.models.seq2seq import Seq2Seq


class Architecture(NamedTuple):
    model: str
    family: str
    """The block of the size presets that it takes its settings from."""
    like_fairseq: str | None = None
    """The model that computes what fairseq's does. Without one, fairseq cannot train it."""
    attends: bool = True


ARCHITECTURES = {
    "lstm": Architecture("lstm:Lstm", "lstm", "luong:Lstm", attends=False),
    "lstm_attention": Architecture("lstm:AttentionLstm", "lstm", "luong:AttentionLstm"),
    "transformer": Architecture(
        "transformer:Transformer", "transformer", "transformer:Transformer"
    ),
}


def build_model(config: ModelConfig) -> "Seq2Seq":
    known = ARCHITECTURES[config.architecture]
    name = known.like_fairseq if config.like_fairseq else known.model
    model = resolve_name(f"nsmt_assets.backends.native.models.{name}")(config)
    if config.reconstruct:
        resolve_name("nsmt_assets.backends.native.models.reconstruction:attach")(model)
    return model
