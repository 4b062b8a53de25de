"""Finding and loading a Hugging Face model, and telling when it has changed."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from nsmt_assets.errors import NsmtError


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
        folder = self.beside / Path(self.name).expanduser()
        return folder if folder.is_dir() else None

    @property
    def files(self) -> dict[str, Path]:
        """Of a model in a folder."""
        own = (
            (path for path in sorted(self.folder.iterdir()) if path.is_file())
            if self.folder
            else ()
        )
        return {path.name: path for path in own if not path.name.startswith(".")}

    @property
    def _cache(self) -> Path:
        from huggingface_hub.constants import HF_HUB_CACHE

        return Path(HF_HUB_CACHE, f"models--{self.name.replace('/', '--')}")

    @property
    def commit(self) -> str | None:
        """What a name on the Hub stands for, as the cache last heard. It asks no server."""
        if self.folder:
            return None
        if re.fullmatch("[0-9a-f]{40}", self.revision or ""):
            return self.revision
        note = self._cache / "refs" / (self.revision or "main")
        return note.read_text().strip() if note.is_file() else None

    @property
    def is_absent(self) -> bool:
        return not (self.folder or self.commit)

    @property
    def weights(self) -> float:
        """Roughly how many it has, by the size of its files. 0 before it is fetched."""
        place = self.folder or self._cache / "snapshots" / str(self.commit)
        kinds = (place.glob(pattern) for pattern in ("*.safetensors", "pytorch_model*.bin"))
        return max(sum(path.stat().st_size for path in paths) for paths in kinds) / 4

    def fetch(self, latest: bool) -> str:
        if latest or not (self.folder or self.weights):
            self.load(latest)
        return f"model {self.name}" + (f" at {self.commit}" if self.commit else "")

    def load(self, latest: bool = False) -> tuple[Any, Any]:
        """The tokeniser and the model. Unless `latest`, they are those of `commit`."""
        try:
            import transformers
        except ImportError:
            raise NsmtError(
                "A Hugging Face model needs the extra: run `pip install '.[huggingface]'` in the "
                "checkout."
            ) from None
        place = str(self.folder or self.name)
        revision = (None if latest else self.commit) or self.revision or "main"
        transformers.logging.disable_progress_bar()
        try:
            config = transformers.AutoConfig.from_pretrained(place, revision=revision)
            translates = config.is_encoder_decoder
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                place, revision=revision, padding_side="right" if translates else "left"
            )
            kind = (
                transformers.AutoModelForSeq2SeqLM
                if translates
                else transformers.AutoModelForCausalLM
            )
            return tokenizer, kind.from_pretrained(place, revision=revision).eval()
        except (OSError, ValueError) as error:
            raise NsmtError(
                f"The Hugging Face model {self.name} does not load: {str(error).splitlines()[0]}"
            ) from None
