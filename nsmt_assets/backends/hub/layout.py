"""Which files of a model's folder or repository are needed to load it."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from nsmt_assets.errors import NsmtError
from nsmt_assets.files import read_json

CONFIG, ADAPTER_CONFIG = "config.json", "adapter_config.json"
_INDEX = ".index.json"
_WEIGHTS = (
    "model.safetensors",
    f"model.safetensors{_INDEX}",
    "pytorch_model.bin",
    f"pytorch_model.bin{_INDEX}",
)
"""In the order in which transformers prefers them."""
_ADAPTER_WEIGHTS = ("adapter_model.safetensors", "adapter_model.bin")
_VOCABULARIES = ("tokenizer.json", "vocab*", "*.model", "*.spm", "*.tokenizer")
_SMALL = (".json", ".txt", ".jinja", ".model", ".spm", ".codes", ".tokenizer", ".tiktoken")


def settings_in(path: Path) -> dict[str, Any]:
    """Read one of a model's JSON files. One that is absent holds nothing."""
    try:
        return read_json(path) if path.is_file() else {}
    except ValueError as error:
        raise NsmtError(f"{path} is not valid JSON ({error}). Fix or replace it.") from None


def small_files(names: Collection[str]) -> list[str]:
    """Choose the settings and the tokeniser's files, and leave out exports such as onnx/."""
    return [
        name
        for name in names
        if name.endswith(_SMALL) and name.rpartition("/")[0] in ("", "additional_chat_templates")
    ]


def weight_files(folder: Path, names: Collection[str]) -> list[str]:
    """Choose one copy of the weights among `names`. `folder` holds at least the small files."""
    named = settings_in(folder / CONFIG).get("transformers_weights", "")
    adapters = _ADAPTER_WEIGHTS if ADAPTER_CONFIG in names else ()
    for name in (*adapters, named, *_WEIGHTS):
        if name in names and name.endswith(_INDEX):
            return sorted(set(settings_in(folder / name)["weight_map"].values()))
        if name in names:
            return [name]
    return []


def files_in(folder: Path) -> list[str]:
    """List the files that a folder holds or should hold, with one copy of the weights."""
    patterns = ("*", "additional_chat_templates/*")
    paths = (path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    names = sorted(path.relative_to(folder).as_posix() for path in paths)
    return [*small_files(names), *weight_files(folder, names)]


def weights_in(folder: Path) -> list[Path]:
    names = [path.name for path in folder.glob("*") if path.is_file()]
    return [folder / name for name in weight_files(folder, names)]


def holds_half_precision(weights: Path) -> bool:
    """Tell it from the file's header, so that neither torch nor the weights are loaded."""
    try:
        with safe_open(weights, "numpy") as file:
            names = file.keys()
            return any(file.get_slice(name).get_dtype() in ("F16", "BF16") for name in names)
    except SafetensorError:
        # torch's own format begins with a pickle, which names the type of each tensor's storage.
        with weights.open("rb") as pickled:
            start = pickled.read(2**16)
        return b"HalfStorage" in start or b"BFloat16Storage" in start


def has_own_weights(folder: Path) -> bool:
    """Tell a whole model from an adapter alone."""
    return any((folder / name).is_file() for name in _WEIGHTS)


def has_tokeniser(folder: Path) -> bool:
    """Without its files, transformers makes up a tokeniser that knows no word, and says nothing."""
    return any(any(folder.glob(pattern)) for pattern in _VOCABULARIES)
