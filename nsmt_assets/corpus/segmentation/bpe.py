"""Byte-pair encoding (Sennrich et al. 2016) as in subword-nmt, learned on both sides at once."""

import io
from collections import Counter
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from subword_nmt.apply_bpe import BPE, encode

from nsmt_assets.corpus.segmentation.base import Lesson, Segmenter
from nsmt_assets.corpus.segmentation.merges import commonest_merges


def learn_merges(counts: Mapping[str, int], merges: int, folder: Path) -> int:
    """Write subword-nmt's codes file. A small corpus may run out of merges early."""
    lines = [f"{first} {second}\n" for first, second in islice(commonest_merges(counts), merges)]
    codes = "".join(["#version: 0.2\n", *lines])
    (folder / "bpe.codes").write_text(codes, encoding="utf-8", newline="\n")
    return len(lines)


class JointBpe(Segmenter):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        codes = (folder / "bpe.codes").read_bytes().decode()
        self._bpe = BPE(io.StringIO(codes)) if codes.count("\n") > 1 else None

    @classmethod
    def learn(cls, lesson: Lesson, folder: Path) -> dict[str, float]:
        counts = Counter(lesson.counts["foreign"]) + Counter(lesson.counts["english"])
        return {"merges": learn_merges(counts, lesson.size, folder)}

    def pieces(self, word: str, side: str) -> list[str]:
        # subword-nmt marks a word's end with "</w>", and would lose one that the word holds.
        if self._bpe is None or "</w>" in word:
            return list(word)
        return list(encode(word, self._bpe.bpe_codes, None, None, "", self._bpe.version, {}))
