"""Finding a Hugging Face model, and telling when it has changed. Only `fetch` asks a server."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from nsmt_assets.backends.hub import layout
from nsmt_assets.backends.hub.cache import Repository
from nsmt_assets.errors import NsmtError
from nsmt_assets.progress import Report

if TYPE_CHECKING:
    import torch


@dataclass(frozen=True)
class Model:
    name: str
    """On the Hub, or a folder."""
    beside: Path
    """What a relative folder is relative to."""
    revision: str | None = None

    @classmethod
    def for_language(cls, name: str, language: str, beside: Path, revision: str | None) -> Self:
        """Marian has a model for each pair, such as Helsinki-NLP/opus-mt-{language}-en."""
        return cls(name.replace("{language}", language), beside, revision)

    @property
    def folder(self) -> Path | None:
        """The user's own folder, if the name is one."""
        folder = self.beside / Path(self.name).expanduser()
        return folder if folder.is_dir() else None

    @property
    def _repository(self) -> Repository:
        return Repository(self.name, self.revision or "main")

    @property
    def place(self) -> Path | None:
        """Where its files lie. None until it is fetched."""
        return self.folder or self._repository.folder

    @property
    def base(self) -> "Model | None":
        """The model that it adapts, if it is an adapter such as a LoRA."""
        if not (place := self.place) or (self.folder and layout.has_own_weights(place)):
            return None
        adapter = layout.settings_in(place / layout.ADAPTER_CONFIG)
        name = adapter.get("base_model_name_or_path")
        if not name or name == self.name:
            return None
        return Model(name, self.beside, adapter.get("revision"))

    @property
    def files(self) -> dict[str, Path]:
        """Those of a model in a folder, and of its base in one."""
        paths = sorted(self.folder.iterdir()) if self.folder else []
        own = {path.name: path for path in paths if path.is_file() and path.name[0] != "."}
        of_base = self.base.files if self.base else {}
        return own | {f"base/{name}": path for name, path in of_base.items()}

    @property
    def commit(self) -> str | None:
        """What a name on the Hub stands for, as a cache last heard."""
        return None if self.folder else self._repository.commit

    @property
    def is_absent(self) -> bool:
        return not self.place or bool(self.base and self.base.is_absent)

    @property
    def unknown(self) -> list[str]:
        """The setting `commit`, for as long as only fetching can tell it."""
        return [] if self.folder or self.commit else ["commit"]

    @property
    def config(self) -> dict[str, Any]:
        """Its config.json, or an adapter's base's. Empty until it is fetched."""
        if self.base:
            return self.base.config
        return layout.settings_in(self.place / layout.CONFIG) if self.place else {}

    @property
    def _weight_files(self) -> list[Path]:
        if self.base:
            return self.base._weight_files
        return [p for p in layout.weights_in(self.place) if p.is_file()] if self.place else []

    @property
    def weights(self) -> float:
        """Roughly how many it has, by the size of its files. 0 before it is fetched."""
        return sum(path.stat().st_size for path in self._weight_files) / 4

    @property
    def is_stored_in_half(self) -> bool:
        """Whether transformers, left to itself, would load it in half precision."""
        config = self.config
        if stated := config.get("dtype") or config.get("torch_dtype"):
            return stated != "float32"
        return any(map(layout.holds_half_precision, self._weight_files))

    def fetch(self, report: Report, latest: bool) -> str:
        """Download it and its base if they are lacking, or with `latest` their newest commits."""
        if not find_spec("transformers"):
            raise NsmtError(
                "A Hugging Face model needs the extra: run `pip install '.[huggingface]'` in the "
                "checkout."
            )
        if not self.folder:
            self._repository.fetch(report, latest)
        at = f" at {self.commit}" if self.commit else ""
        of = f", an adapter of the {self.base.fetch(report, latest)}" if self.base else ""
        return f"model {self.name}{at}{of}"

    def load(self, dtype: "torch.dtype | None" = None) -> tuple[Any, Any]:
        """Give the tokeniser and the model, in float32 unless `dtype` says otherwise."""
        if self.is_absent:
            raise NsmtError(f"The Hugging Face model {self.name} is not here. Run `nsmt fetch`.")
        from nsmt_assets.backends.hub.loading import load

        return load(self, dtype)
