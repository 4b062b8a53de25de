"""The pretrained multilingual encoder: where it lies, fetching it once, and reading texts with it.

Nothing here imports torch until the weights are loaded.
"""

import os
import sys
from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from filelock import FileLock

from nsmt_assets import locations
from nsmt_assets.errors import NsmtError
from nsmt_assets.parsing.subwords import Tokeniser

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from torch import Tensor

    from nsmt_assets.parsing.transformer import Layer, Transformer

FILES = ("config.json", "tokenizer.json", "model.safetensors")
WIDTH, LOWER_LAYERS = 768, 4
_BATCH_SUBWORDS, _MOST_ROWS_KEPT = 1024, 1000

Row = tuple[int, ...]
"""Subwords, between the marks that open and close a text."""
_lower: OrderedDict[Row, "Tensor"] = OrderedDict()


class Encoded(NamedTuple):
    offsets: list[tuple[int, int]]
    """Where each subword starts and ends in its text, in code points."""
    states: "NDArray[np.float32]"
    """[subwords, width]"""


@dataclass(frozen=True)
class Encoder:
    name: str
    revision: str
    megabytes: int
    variable: str
    """The environment variable that may name its folder."""
    window: int = 254
    """The subwords that it reads at once."""
    depth: int = 8
    """The layers used. Here a word is nearest to its translation (Jalili Sabet et al. 2020)."""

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

    def load(self) -> "Transformer":
        """A new copy of its layers, which the caller may adapt."""
        return _transformer(self.fetch(), self.depth)

    def lower_states(self, rows: Sequence[Row]) -> list["Tensor"]:
        """For each row, [subwords, width] after the layers that nothing adapts.

        They are kept a while, since a source is read next by the unadapted upper layers.
        """
        found = self._through(rows, range(LOWER_LAYERS), {})
        _lower.update(zip(rows, found, strict=True))
        while len(_lower) > _MOST_ROWS_KEPT:
            _lower.popitem(last=False)
        return found

    def _through(
        self, rows: Sequence[Row], layers: range, begun: Mapping[Row, "Tensor"]
    ) -> list["Tensor"]:
        """Unless the layers start at the first, `begun` has each row's states below them."""
        import torch

        model, found = _unadapted(self.fetch(), self.depth), dict[int, torch.Tensor]()
        for batch in equal_lengths(list(map(len, rows))):
            if layers.start:
                states = torch.stack([begun[rows[at]] for at in batch])
            else:
                states = model.embedded(torch.tensor([rows[at] for at in batch]))
            found.update(zip(batch, model(states, layers), strict=True))
        return [found[at] for at in range(len(rows))]

    def read(self, texts: Sequence[str]) -> list[Encoded]:
        """Each text's subwords and their states, unadapted. A long text is read in windows."""
        import numpy as np

        if not texts:
            return []
        tokeniser = self.tokeniser()
        cut = {text: tokeniser.cut(text) for text in dict.fromkeys(texts)}
        windows = [
            (text, (tokeniser.opening, *ids[at : at + self.window], tokeniser.closing))
            for text, (ids, _) in cut.items()
            for at in range(0, len(ids), self.window)
        ]
        parts = {text: [np.empty((0, WIDTH), np.float32)] for text in cut}
        new = [row for _, row in windows if row not in _lower]
        begun = [row for _, row in windows if row in _lower]
        states = [
            *self._through(new, range(self.depth), {}),
            *self._through(begun, range(LOWER_LAYERS, self.depth), _lower),
        ]
        by_row = dict(zip([*new, *begun], states, strict=True))
        for text, row in windows:
            parts[text].append(by_row[row][1:-1].numpy())
        return [Encoded(cut[text].offsets, np.concatenate(parts[text])) for text in texts]


ENCODER = Encoder(
    "FacebookAI/xlm-roberta-base",
    "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    megabytes=1125,
    variable="NSMT_ENCODER",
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
        "NSMT_ENCODER if it is set, and run `nsmt fetch`."
    )


@cache
def _tokeniser(folder: Path) -> Tokeniser:
    try:
        return Tokeniser(folder / "tokenizer.json")
    except Exception as error:  # the library raises the bare class
        raise _damaged(folder, error) from None


def _transformer(folder: Path, depth: int) -> "Transformer":
    from safetensors import SafetensorError

    from nsmt_assets.parsing.transformer import Transformer

    try:
        model = Transformer(folder, depth)
    except (SafetensorError, KeyError, ValueError, RuntimeError) as error:
        raise _damaged(folder, error) from None
    if model.width != WIDTH:
        raise _damaged(folder, ValueError(f"it is not {ENCODER.name}"))
    return model


@cache
def _unadapted(folder: Path, depth: int) -> "Transformer":
    model = _transformer(folder, depth)
    for layer in model.layers:
        cast("Layer", layer).quantise()
    return model
