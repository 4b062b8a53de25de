"""Between raw text and a model's numbers. A checkpoint carries its own copy of this folder."""

import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from nsmt_assets.backends.native.config import EOS, UNK
from nsmt_assets.backends.native.vocabulary import Vocabulary
from nsmt_assets.corpus.clean import ROWS_AT_ONCE, SIDES, token_counts, word_counts
from nsmt_assets.corpus.detokeniser import Detokeniser
from nsmt_assets.corpus.segmentation.base import join, load_segmenter
from nsmt_assets.files import read_stamped, write_json
from nsmt_assets.parsing.tokens import tokenised

_FORMAT = 2
"""Format 2 added the keys that are read with a default, and words for Chinese and Japanese."""
_MARKER = re.compile(r"\*.+\*")


class Codec:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        stored = read_stamped(folder / "text.json", _FORMAT)
        self.language: str = stored["language"]
        self.lowercased: dict[str, bool] = stored["lowercased"]
        self.whole_words: list[str] = stored["whole_words"]
        self.source, self.target = SIDES[:: -1 if stored.get("from_english") else 1]
        self.context: int = stored.get("context", 0)
        self.labels: list[str] = stored.get("labels", [])
        self.labels_go: str | None = stored.get("labels_go")
        """in_source, to_second_encoder or to_reconstructor."""
        self.only_moses = stored["format"] == 1
        self._segmenter = load_segmenter(folder)
        self._numbers: dict[str, dict[str, list[int]]] = {"foreign": {}, "english": {}}

    @classmethod
    def create(
        cls,
        folder: Path,
        segmentation: Path,
        pairs: pl.DataFrame,
        language: str,
        lowercased: Mapping[str, bool],
        whole_words: Sequence[str] = (),
        labelled: pl.Series | None = None,
        **reading: object,
    ) -> "Codec":
        """From a segmentation model's folder and the pairs that will be trained on.

        What only the `labelled` sources hold is numbered last, and only if it cannot be spelt.
        """
        shutil.copytree(segmentation, folder)
        stored = {"language": language, "lowercased": lowercased, "whole_words": list(whole_words)}
        write_json(folder / "text.json", {"format": _FORMAT, **stored, **reading})
        codec, symbols = cls(folder), {"foreign": Counter[str](), "english": Counter[str]()}
        for side, words in word_counts(pairs).items():
            for word, count in words.items():
                for symbol in codec._symbols(word, side):
                    symbols[side][symbol] += count
        vocabulary = Vocabulary.from_counts(symbols[codec.source], symbols[codec.target])
        labels: Iterable[str] = [] if labelled is None else filter(None, token_counts(labelled))
        known = set(vocabulary.symbols)
        letters = set("".join(known))
        needed = {
            s
            for word in labels
            for s in codec._symbols(word, "foreign")
            if _MARKER.match(word) or not letters.issuperset(s)
        }
        Vocabulary([*vocabulary.symbols, *sorted(needed - known)], vocabulary.target_size).save(
            folder
        )
        return codec

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.load(self.folder)

    def is_whole(self, word: str) -> bool:
        """Whether the word is a marker or a placeholder, which is never segmented."""
        # Tokenising sets each star apart, so no word of a text looks like a marker.
        return word in self.whole_words or bool(_MARKER.fullmatch(word))

    def _symbols(self, word: str, side: str) -> list[str]:
        return [f"{word} "] if self.is_whole(word) else self._segmenter.symbols(word, side)

    def _spell(self, symbol: str, side: str) -> Iterator[int]:
        """A symbol that training never saw is spelt with the longest ones that it did."""
        while symbol.strip(" ") or (
            symbol == " " and self.vocabulary.number(symbol, side == self.target) != UNK
        ):
            known = (
                n
                for n in range(len(symbol), 0, -1)
                if self.vocabulary.number(symbol[:n], side == self.target) != UNK
            )
            length = next(known, 1)
            yield self.vocabulary.number(symbol[:length], side == self.target)
            symbol = symbol[length:]

    def _word(self, word: str, side: str) -> list[int]:
        cached = self._numbers[side]
        if word not in cached:
            symbols = self._symbols(word, side)
            numbers = [self.vocabulary.number(symbol, side == self.target) for symbol in symbols]
            if UNK in numbers:
                numbers = [number for symbol in symbols for number in self._spell(symbol, side)]
            cached[word] = numbers
        return cached[word]

    def encode_tokens(self, tokens: Iterable[str], side: str) -> list[int]:
        """Numbers for a sentence, closed by the end symbol."""
        return [*(number for word in tokens for number in self._word(word, side)), EOS]

    def encode_lines(self, lines: pl.Series, side: str) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """As `encode_tokens`, for lines of tokens: slice by slice, the numbers and each length."""
        for at in range(0, len(lines), ROWS_AT_ONCE):
            # The empty word after a line's last space stands for the end symbol.
            sentences = (lines.slice(at, ROWS_AT_ONCE) + " ").str.split(" ")
            words = sentences.explode().cast(pl.Categorical(pl.Categories.random()))
            which, types = words.to_physical().to_numpy(), words.unique()
            spellings = [self._word(word, side) if word else [EOS] for word in types.to_list()]
            # By a word's code: how many numbers spell it, and where they end among all spellings.
            codes = types.to_physical().to_numpy()
            sizes, spelt_to = np.zeros((2, codes.max() + 1), np.int32)
            sizes[codes] = np.fromiter(map(len, spellings), np.int32)
            spelt_to[codes] = sizes[codes].cumsum()
            lengths = sizes.take(which)
            ends = lengths.cumsum(dtype=np.int32)
            places = np.repeat(spelt_to.take(which) - ends, lengths)
            places += np.arange(ends[-1], dtype=np.int32)
            numbers = np.fromiter(chain.from_iterable(spellings), np.int32).take(places)
            yield numbers, np.diff(ends[sentences.list.len().cum_sum().to_numpy() - 1], prepend=0)

    def tokens(self, text: str, side: str) -> list[str]:
        cased = text.lower() if self.lowercased[side] else text
        return tokenised(cased, self.language_of(side), self.only_moses).split()

    def language_of(self, side: str) -> str:
        return self.language if side == "foreign" else "en"

    @cached_property
    def _detokenised(self) -> Detokeniser:
        return Detokeniser(self.folder.parent, self.language_of(self.target))

    def decode(self, numbers: Iterable[int]) -> str:
        return self._detokenised(join(self.vocabulary.decode(numbers)))
