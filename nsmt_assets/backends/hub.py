"""Finding and loading a Hugging Face model, and telling when it has changed."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nsmt_assets.errors import NsmtError


@dataclass(frozen=True)
class Model:
    name: str
    """On the Hub, or a folder."""
    beside: Path
    """What a relative folder is relative to."""
    revision: str | None = None

    @property
    def folder(self) -> Path | None:
        folder = self.beside / Path(self.name).expanduser()
        return folder if folder.is_dir() else None

    @property
    def files(self) -> dict[str, Path]:
        """A folder's files, or the cache's note of the commit that the name stands for."""
        if self.folder:
            own = (path for path in sorted(self.folder.iterdir()) if path.is_file())
            return {path.name: path for path in own if not path.name.startswith(".")}
        if re.fullmatch("[0-9a-f]{40}", self.revision or ""):
            return {}
        from huggingface_hub.constants import HF_HUB_CACHE

        cached = Path(HF_HUB_CACHE, f"models--{self.name.replace('/', '--')}")
        return {"revision": cached / "refs" / (self.revision or "main")}

    @property
    def commit(self) -> str | None:
        """Of a model on the Hub, once it is in the cache."""
        if self.folder:
            return None
        note = self.files.get("revision")
        return note.read_text().strip() if note and note.exists() else self.revision

    def load(self) -> tuple[Any, Any]:
        """The tokeniser and the model."""
        try:
            import transformers
        except ImportError:
            raise NsmtError(
                "A Hugging Face model needs the extra: run `pip install '.[huggingface]'` in the "
                "checkout."
            ) from None
        place, revision = str(self.folder or self.name), self.revision or "main"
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
