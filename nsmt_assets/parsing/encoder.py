"""The pretrained multilingual encoder: where it lies, fetching it once, and reading with it."""

import os
import sys
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock
from safetensors import SafetensorError

from nsmt_assets import locations
from nsmt_assets.errors import NsmtError
from nsmt_assets.hardware import loaded_once
from nsmt_assets.parsing.engines import Layers, Precision, precision
from nsmt_assets.parsing.pretrained import WIDTH, Pretrained
from nsmt_assets.parsing.subwords import Tokeniser

FILES = ("sentencepiece.bpe.model", "model.safetensors")
LOWER_LAYERS, UPPER_LAYERS = range(4), range(4, 8)
"""The detector adapts the upper ones. At their top, a word is nearest to its translation (Jalili
Sabet et al. 2020), so the scorer does not use the last four of the twelve."""
_LAST_LAYERS = range(8, 12)
_MOST_ROWS_KEPT = 600

SubwordIds = tuple[int, ...]
"""Subwords, between the marks that open and close a text."""
_lower: OrderedDict[tuple[Precision, SubwordIds], np.ndarray] = OrderedDict()


class Encoded(NamedTuple):
    offsets: list[tuple[int, int]]
    """Where each subword starts and ends in its text, in code points."""
    states: np.ndarray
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

    @property
    def identity(self) -> str:
        """The same wherever its files lie. It loads and fetches nothing."""
        return f"{self.name.rpartition('/')[2]}@{self.revision[:8]}"

    @property
    def _cached(self) -> Path:
        return locations.cache() / "encoders" / self.identity

    @property
    def is_fetched(self) -> bool:
        return bool(os.environ.get(self.variable)) or not _lacking(self._cached)

    def fetch(self) -> Path:
        """Its folder: the one that its variable names, or the cache's, which is filled once."""
        if named := os.environ.get(self.variable):
            folder = Path(named).expanduser()
            if lacking := _lacking(folder):
                raise NsmtError(
                    f"{self.variable} names {folder}, which lacks {', '.join(lacking)}. Copy them "
                    f"there from https://huggingface.co/{self.name}, or unset {self.variable} "
                    "and run `nsmt fetch`."
                )
            return folder
        folder = self._cached
        if _lacking(folder):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.parent / f"{folder.name}.lock"):
                if _lacking(folder):
                    self._download(folder)
        return folder

    def _download(self, folder: Path) -> None:
        from huggingface_hub import hf_hub_download

        print(
            f"Fetching the encoder {self.name} ({self.megabytes} MB) into {folder.parent} (once).",
            file=sys.stderr,
        )
        try:
            for name in _lacking(folder):
                hf_hub_download(self.name, name, revision=self.revision, local_dir=folder)
        except Exception as error:  # the hub's and its HTTP client's errors share no base class
            raise NsmtError(
                f"The encoder {self.name} is not in {folder.parent}, and could not be fetched "
                f"({type(error).__name__}). Run `nsmt fetch` where there is a network and copy "
                f"{locations.cache()} here (NSMT_CACHE names its place), or set {self.variable} to "
                f"a folder that holds {', '.join(FILES)} from https://huggingface.co/{self.name}."
            ) from None

    def tokeniser(self) -> Tokeniser:
        return _tokeniser(self.fetch())

    def pretrained(self) -> Pretrained:
        return _pretrained(self.fetch())

    def load(self) -> None:
        """All that reading needs, in the order in which it does."""
        self.tokeniser(), self._layers(LOWER_LAYERS), self._layers(UPPER_LAYERS)

    def _layers(self, numbers: range) -> Layers:
        return _unadapted(self.fetch(), numbers, precision())

    def _lower_states(self, rows: Sequence[SubwordIds]) -> list[np.ndarray]:
        used, embedded = precision(), self.pretrained().embedded
        found = {row: _lower[used, row] for row in rows if (used, row) in _lower}
        new = list(dict.fromkeys(row for row in rows if row not in found))
        found.update(zip(new, self._layers(LOWER_LAYERS)([*map(embedded, new)]), strict=True))
        return [found[row] for row in rows]

    def lower_states(self, rows: Sequence[SubwordIds]) -> list[np.ndarray]:
        """For each row, [subwords, width] after the layers that nothing adapts.

        They are kept a while, since a source is read next by the unadapted upper layers.
        """
        found = self._lower_states(rows)
        _lower.update(((precision(), row), own) for row, own in zip(rows, found, strict=True))
        while len(_lower) > _MOST_ROWS_KEPT:
            _lower.popitem(last=False)
        return found

    def read(self, texts: Sequence[str]) -> list[Encoded]:
        """Each text's subwords and their states, unadapted. A long text is read in windows."""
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
        states = self._layers(UPPER_LAYERS)(self._lower_states([row for _, row in windows]))
        for (text, _), own in zip(windows, states, strict=True):
            parts[text].append(own[1:-1])
        return [Encoded(cut[text].offsets, np.concatenate(parts[text])) for text in texts]

    def fill(self, gaps: Sequence[tuple[str, str]], groups: Sequence[Sequence[str]]) -> np.ndarray:
        """Give the log probability that any word of a group fills a gap, as [gaps, groups].

        The encoder was trained to fill such gaps. Each is the text before it and the text after.
        Each word must be one subword.
        """
        tokeniser, reach = self.tokeniser(), self.window // 2
        sides = [
            (tokeniser.cut(before).ids[1 - reach :], tokeniser.continuation(after)[:reach])
            for before, after in gaps
        ]
        rows = [(tokeniser.opening, *a, tokeniser.mask, *b, tokeniser.closing) for a, b in sides]
        states = self._layers(_LAST_LAYERS)(self._layers(UPPER_LAYERS)(self._lower_states(rows)))
        masked = [own[len(before) + 1] for own, (before, _) in zip(states, sides, strict=True)]
        numbers = [list(chain(*map(tokeniser.numbers_of, words))) for words in groups]
        found = self.pretrained().log_probabilities(np.stack(masked), list(chain(*numbers)))
        return np.logaddexp.reduceat(found, np.cumsum([0, *map(len, numbers[:-1])]), axis=1)


ENCODER = Encoder(
    "FacebookAI/xlm-roberta-base",
    "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    megabytes=1125,
    variable="NSMT_ENCODER",
)


def _lacking(folder: Path) -> list[str]:
    return [name for name in FILES if not (folder / name).is_file()]


def _damaged(folder: Path, error: Exception) -> NsmtError:
    return NsmtError(
        f"The encoder in {folder} does not load ({error}). Delete that folder, unset "
        "NSMT_ENCODER if it is set, and run `nsmt fetch`."
    )


@loaded_once
def _tokeniser(folder: Path) -> Tokeniser:
    try:
        return Tokeniser(folder / "sentencepiece.bpe.model")
    except (OSError, RuntimeError) as error:
        raise _damaged(folder, error) from None


@loaded_once
def _pretrained(folder: Path) -> Pretrained:
    try:
        return Pretrained(folder / "model.safetensors")
    except (SafetensorError, KeyError, ValueError) as error:
        raise _damaged(folder, error) from None


@loaded_once
def _unadapted(folder: Path, numbers: range, used: Precision) -> Layers:
    return Layers(_pretrained(folder).layer, numbers, used)
