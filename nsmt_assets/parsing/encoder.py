"""The pretrained multilingual encoder: where it lies, fetching it once, and reading texts with it.

Nothing here imports torch until the weights are loaded.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from filelock import FileLock

from nsmt_assets import locations
from nsmt_assets.errors import NsmtError
from nsmt_assets.parsing.subwords import Tokeniser

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from nsmt_assets.parsing.transformer import Transformer

FILES = ("config.json", "tokenizer.json", "model.safetensors")
_BATCH_SUBWORDS = 1024


class Encoded(NamedTuple):
    offsets: list[tuple[int, int]]
    """Where each subword starts and ends in its text, in code points."""
    states: "NDArray[np.float32]"
    """[layers asked for, subwords, width]"""


@dataclass(frozen=True)
class Encoder:
    name: str
    revision: str
    megabytes: int
    variable: str
    """The environment variable that may name its folder."""
    window: int
    """The subwords that it reads at once."""

    @property
    def identity(self) -> str:
        """The same wherever its files lie. It loads and fetches nothing."""
        return f"{self.name.rpartition('/')[2]}@{self.revision[:8]}"

    def fetch(self) -> Path:
        """Its folder: the one that its variable names, or the cache's, which is filled once."""
        if named := os.environ.get(self.variable):
            folder = Path(named).expanduser()
            if lacking := [name for name in FILES if not (folder / name).is_file()]:
                raise NsmtError(
                    f"{self.variable} names {folder}, which lacks {', '.join(lacking)}. Copy them "
                    f"there from https://huggingface.co/{self.name}, or unset {self.variable} "
                    "and run `nsmt fetch`."
                )
            return folder
        folder = locations.cache() / "encoders" / self.identity
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.parent / f"{folder.name}.lock"):
                if not folder.exists():
                    self._download(folder)
        return folder

    def _download(self, folder: Path) -> None:
        from huggingface_hub import hf_hub_download

        print(
            f"Fetching the encoder {self.name} ({self.megabytes} MB) into {folder.parent} (once).",
            file=sys.stderr,
        )
        aside = folder.with_name(f"{folder.name}.part")
        try:
            for name in FILES:
                hf_hub_download(self.name, name, revision=self.revision, local_dir=aside)
        except Exception as error:  # the hub's and its HTTP client's errors share no base class
            raise NsmtError(
                f"The encoder {self.name} is not in {folder.parent}, and could not be fetched "
                f"({type(error).__name__}). Run `nsmt fetch` where there is a network and copy "
                f"{locations.cache()} here (NSMT_CACHE names its place), or set {self.variable} to "
                f"a folder that holds {', '.join(FILES)} from https://huggingface.co/{self.name}."
            ) from None
        aside.rename(folder)

    def tokeniser(self) -> Tokeniser:
        return _tokeniser(self.fetch())

    def load(self, depth: int | None = None) -> "Transformer":
        """A new copy of its first layers, which the caller may adapt."""
        return _transformer(self.fetch(), depth)

    def read(self, texts: Sequence[str], layers: Sequence[int]) -> list[Encoded]:
        """Each text's subwords and their states, unadapted. Layer 0 is the embeddings.

        A long text is read in windows. No layer above the highest one asked for is computed.
        """
        import numpy as np
        import torch

        if not texts:
            return []
        tokeniser, model = self.tokeniser(), _unadapted(self.fetch(), max(layers))
        opening, closing = tokeniser.opening, tokeniser.closing
        found: dict[str, Encoded] = {}
        windows = []
        for text in dict.fromkeys(texts):
            ids, offsets = tokeniser.cut(text)
            states = np.empty((len(layers), len(ids), model.width), np.float32)
            found[text] = Encoded(offsets, states)
            windows += [
                ([opening, *ids[at : at + self.window], closing], states[:, at : at + self.window])
                for at in range(0, len(ids), self.window)
            ]
        with torch.inference_mode():
            for batch in equal_lengths([len(ids) for ids, _ in windows]):
                subwords = torch.tensor([windows[at][0] for at in batch])
                computed = model(subwords, subwords >= 0)
                chosen = torch.stack([computed[layer] for layer in layers], 1).numpy()
                for at, own in zip(batch, chosen, strict=True):
                    windows[at][1][:] = own[:, 1:-1]
        return [found[text] for text in texts]


ENCODER = Encoder(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    megabytes=480,
    variable="NSMT_ENCODER",
    window=126,
)
JUDGE_ENCODER = Encoder(
    "FacebookAI/xlm-roberta-base",
    "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    megabytes=1125,
    variable="NSMT_JUDGE_ENCODER",
    window=254,
)


def equal_lengths(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Batches of places whose lengths are equal, so that no row is padded for another's sake."""
    by_length: dict[int, list[int]] = {}
    for at, length in enumerate(lengths):
        by_length.setdefault(length, []).append(at)
    for length, places in by_length.items():
        size = max(_BATCH_SUBWORDS // length, 1)
        yield from (places[at : at + size] for at in range(0, len(places), size))


def _damaged(folder: Path, error: Exception) -> NsmtError:
    return NsmtError(
        f"The encoder in {folder} does not load ({error}). Delete that folder, unset "
        "NSMT_ENCODER and NSMT_JUDGE_ENCODER if they are set, and run `nsmt fetch`."
    )


@cache
def _tokeniser(folder: Path) -> Tokeniser:
    try:
        return Tokeniser(folder / "tokenizer.json")
    except Exception as error:  # the library raises the bare class
        raise _damaged(folder, error) from None


def _transformer(folder: Path, depth: int | None) -> "Transformer":
    from safetensors import SafetensorError

    from nsmt_assets.parsing.transformer import Transformer

    try:
        return Transformer(folder, depth)
    except (SafetensorError, KeyError, ValueError, RuntimeError) as error:
        raise _damaged(folder, error) from None


@cache
def _unadapted(folder: Path, depth: int) -> "Transformer":
    model = _transformer(folder, depth)
    model.quantise()
    return model
