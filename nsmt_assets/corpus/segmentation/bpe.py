"""Byte-pair encoding (Sennrich et al. 2016) as in subword-nmt, learned on both sides at once."""

import io
from collections import Counter
from collections.abc import Mapping
from itertools import islice, pairwise, repeat
from pathlib import Path

from subword_nmt.apply_bpe import BPE

from nsmt_assets.corpus.segmentation.base import SegmentationTask, Segmenter
from nsmt_assets.corpus.segmentation.merges import commonest_merges

_END = "</w>"
_NEVER = 10**9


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
        self._ranks = BPE(io.StringIO(codes)).bpe_codes if codes.count("\n") > 1 else {}

    @classmethod
    def learn(cls, task: SegmentationTask, folder: Path) -> dict[str, float]:
        counts = Counter(task.counts["foreign"]) + Counter(task.counts["english"])
        return {"merges": learn_merges(counts, task.size, folder)}

    def pieces(self, word: str, side: str) -> list[str]:
        """What subword-nmt gives, but a merge looks up only the two pairs that it changes."""
        # A merge could not tell the mark of a word's end from one that the word holds.
        if len(word) < 2 or _END in word:
            return list(word)
        rank, pieces = self._ranks.get, [*word[:-1], word[-1] + _END]
        ranks = list(map(rank, pairwise(pieces), repeat(_NEVER)))
        while ranks and (first := min(ranks)) < _NEVER:
            while first in ranks:
                at = ranks.index(first)
                pieces[at] += pieces.pop(at + 1)
                del ranks[at]
                if at:
                    ranks[at - 1] = rank((pieces[at - 1], pieces[at]), _NEVER)
                if at < len(ranks):
                    ranks[at] = rank((pieces[at], pieces[at + 1]), _NEVER)
        pieces[-1] = pieces[-1].removesuffix(_END)
        return pieces
