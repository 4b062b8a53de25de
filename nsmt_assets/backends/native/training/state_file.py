"""A training's state as one safetensors file, written aside and then renamed."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from nsmt_assets.files import written_aside

NAME = "state.v1.safetensors"


def save(path: Path, groups: Mapping[str, Mapping[str, Tensor]], notes: Mapping[str, Any]) -> None:
    tensors = {f"{g}/{name}": t for g, group in groups.items() for name, t in group.items()}
    with written_aside(path) as aside:
        save_file(tensors, aside, {name: json.dumps(note) for name, note in notes.items()})


def load(path: Path) -> tuple[dict[str, dict[str, Tensor]], dict[str, Any]]:
    groups: dict[str, dict[str, Tensor]] = {}
    for key, tensor in load_file(path).items():
        group, name = key.split("/")
        groups.setdefault(group, {})[name] = tensor.clone()
    with safe_open(path, "pt") as file:
        return groups, {name: json.loads(note) for name, note in file.metadata().items()}


def optimizer_groups(name: str, optimizer_state: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{name}{number}": state for number, state in optimizer_state["state"].items()}


def optimizer_states(name: str, groups: Mapping[str, Any]) -> dict[int, Any]:
    return {int(g.removeprefix(name)): t for g, t in groups.items() if g.startswith(name)}


def on_cpu(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Copies, so that tied weights part and later updates leave them alone."""
    return {name: tensor.detach().to("cpu", copy=True) for name, tensor in weights.items()}
