"""Byte-pair encoding by subword-nmt (Sennrich et al. 2016), learned on both sides at once."""

import io
from collections import Counter
from collections.abc import Mapping
from contextlib import redirect_stderr
from pathlib import Path

from subword_nmt.apply_bpe import BPE, encode
from subword_nmt.learn_bpe import learn_bpe

from nsmt_assets.corpus.segmentation.base import Lesson, Segmenter


def learn_merges(counts: Mapping[str, int], merges: int, folder: Path) -> int:
    """Write subword-nmt's codes file. A small corpus may run out of merges early."""
    codes = io.StringIO()
    if any(len(word) > 1 for word in counts):
        # subword-nmt draws a progress bar that cannot be switched off.
        with redirect_stderr(io.StringIO()):
            lines = [f"{word} {count}" for word, count in sorted(counts.items())]
            learn_bpe(lines, codes, merges, is_dict=True)
    (folder / "bpe.codes").write_text(codes.getvalue(), encoding="utf-8", newline="\n")
    return max(codes.getvalue().count("\n") - 1, 0)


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
