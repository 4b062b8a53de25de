"""Between raw text and a model's numbers. A checkpoint carries its own copy of this folder."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import polars as pl

from nsmt_assets.corpus.segmentation.base import join, load_segmenter
from nsmt_assets.corpus.tokenise import detokenise, tokenise
from nsmt_assets.files import read_stamped, write_json
from nsmt_assets.nmt.config import EOS, UNK
from nsmt_assets.nmt.vocabulary import Vocabulary

_FORMAT = 1


def word_counts(pairs: pl.DataFrame) -> dict[str, dict[str, int]]:
    """By side, how often each token occurs."""
    counts: dict[str, dict[str, int]] = {}
    for side in ("foreign", "english"):
        total: Counter[str] = Counter()
        for rows in pairs.iter_slices(200_000):
            total.update(
                dict(rows[f"{side}_tokens"].str.split(" ").explode().value_counts().rows())
            )
        counts[side] = dict(sorted(total.items()))
    return counts


class Codec:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        stored = read_stamped(folder / "text.json", _FORMAT)
        self.language: str = stored["language"]
        self.lowercased: dict[str, bool] = stored["lowercased"]
        self.whole_words: list[str] = stored["whole_words"]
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
    ) -> "Codec":
        """From a segmentation model's folder and the pairs that will be trained on."""
        shutil.copytree(segmentation, folder)
        stored = {"language": language, "lowercased": lowercased, "whole_words": list(whole_words)}
        write_json(folder / "text.json", {"format": _FORMAT, **stored})
        codec, symbols = cls(folder), {"foreign": Counter[str](), "english": Counter[str]()}
        for side, words in word_counts(pairs).items():
            for word, count in words.items():
                for symbol in codec._symbols(word, side):
                    symbols[side][symbol] += count
        Vocabulary.from_counts(symbols["foreign"], symbols["english"]).save(folder)
        return codec

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.load(self.folder)

    def _symbols(self, word: str, side: str) -> list[str]:
        return [f"{word} "] if word in self.whole_words else self._segmenter.symbols(word, side)

    def _spell(self, symbol: str, side: str) -> Iterator[int]:
        """A symbol that training never saw is spelt with the longest ones that it did."""
        while symbol.strip(" ") or (
            symbol == " " and self.vocabulary.number(symbol, side == "english") != UNK
        ):
            known = (
                n
                for n in range(len(symbol), 0, -1)
                if self.vocabulary.number(symbol[:n], side == "english") != UNK
            )
            length = next(known, 1)
            yield self.vocabulary.number(symbol[:length], side == "english")
            symbol = symbol[length:]

    def encode_tokens(self, tokens: Iterable[str], side: str) -> list[int]:
        """Numbers for a sentence, closed by the end symbol."""
        cached, numbers = self._numbers[side], []
        for word in tokens:
            if word not in cached:
                cached[word] = [n for s in self._symbols(word, side) for n in self._spell(s, side)]
            numbers += cached[word]
        return [*numbers, EOS]

    def tokens(self, text: str, side: str) -> list[str]:
        cased = text.lower() if self.lowercased[side] else text
        return tokenise(cased, self.language if side == "foreign" else "en")

    def decode(self, numbers: Iterable[int]) -> str:
        return detokenise(join(self.vocabulary.decode(numbers)), "en")
