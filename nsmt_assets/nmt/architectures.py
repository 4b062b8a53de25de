"""The registry of architectures. Listing them does not import torch."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from nsmt_assets.nmt.config import ModelConfig

if TYPE_CHECKING:
    from nsmt_assets.nmt.model import Seq2Seq


class Architecture(NamedTuple):
    model: str
    family: str
    """The block of the size presets that it takes its settings from."""


ARCHITECTURES = {
    "lstm": Architecture("nsmt_assets.nmt.lstm:Lstm", "lstm"),
    "lstm_attention": Architecture("nsmt_assets.nmt.lstm:AttentionLstm", "lstm"),
    "transformer": Architecture("nsmt_assets.nmt.transformer:Transformer", "transformer"),
}


def build_model(config: ModelConfig) -> "Seq2Seq":
    return resolve_name(ARCHITECTURES[config.architecture].model)(config)
