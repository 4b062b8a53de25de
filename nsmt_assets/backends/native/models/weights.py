"""A model in a checkpoint's folder, as the torch engine reads it."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from safetensors.torch import load_file, save_file
from torch import Tensor

from nsmt_assets.backends.native.config import ModelConfig
from nsmt_assets.backends.native.models.architectures import build_model
from nsmt_assets.backends.native.models.seq2seq import Seq2Seq
from nsmt_assets.errors import NsmtError
from nsmt_assets.files import read_stamped, write_json

_FORMAT = 3
"""Formats 2 and 3 added settings, whose defaults describe the earlier models."""


def save_model(folder: Path, config: ModelConfig, weights: Mapping[str, Tensor]) -> None:
    save_file({name: t.contiguous() for name, t in weights.items()}, folder / "model.safetensors")
    write_json(folder / "model.json", {"format": _FORMAT, "model": asdict(config)})


def load_config(folder: Path) -> ModelConfig:
    return ModelConfig(**read_stamped(folder / "model.json", _FORMAT)["model"])


def load_model(folder: Path, device: str = "cpu") -> Seq2Seq:
    model = build_model(load_config(folder))
    model.load_state_dict(load_file(folder / "model.safetensors"))
    return model.to(device).eval()


def take_up(model: Seq2Seq, folder: Path) -> None:
    """Begin with a trained model's weights. Parts that it lacks keep their random ones."""
    own, trained = model.state_dict(), load_file(folder / "model.safetensors")
    for name, tensor in trained.items():
        if name not in own or own[name].shape != tensor.shape:
            raise NsmtError(
                f"The model named by start_from has another shape (at {name}). Give both "
                "experiments the same `model` and vocabulary."
            )
    model.load_state_dict(own | trained)
