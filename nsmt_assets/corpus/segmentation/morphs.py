"""Morfessor Baseline (Creutz and Lagus 2002) for the foreign side, and BPE for the English."""

import math
import random
from pathlib import Path

import morfessor
from morfessor.baseline import CorpusWeight

from nsmt_assets.corpus.segmentation.base import SegmentationTask
from nsmt_assets.corpus.segmentation.bpe import JointBpe, learn_merges

_TYPES_FOR_A_MORPH = 5
_MOST_EPOCHS = 15
_TOLERANCE = 0.03


class _WeightForSize(CorpusWeight):
    """After each epoch, moves the corpus weight by how far the lexicon is from its size.

    Morfessor's own tuner takes steps of a fixed size, and needs dozens of epochs to settle.
    """

    def __init__(self, task: SegmentationTask) -> None:
        self.task = task

    def update(self, model: morfessor.BaselineModel, epoch: int) -> bool:
        if epoch < 1:
            return False
        morphs, weight = len(model.get_constructions()), model.get_corpus_coding_weight()
        self.task.report(f"Morfessor epoch {epoch}: {morphs:,} morphs at weight {weight:.3f}")
        if abs(morphs / self.task.size - 1) <= _TOLERANCE or epoch >= _MOST_EPOCHS:
            raise _Tuned
        model.set_corpus_coding_weight(weight * min(max(self.task.size / morphs, 0.5), 2))
        return True


class _Tuned(Exception):
    """Morfessor's loop offers no other way to stop on the lexicon's size."""


class Morfessor(JointBpe):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        lines = (folder / "morphs.txt").read_bytes().decode().split("\n")[:-1]
        self._model = morfessor.BaselineModel()
        self._model.load_data([(int(n), morph) for n, morph in (s.split(" ") for s in lines)])

    @classmethod
    def learn(cls, task: SegmentationTask, folder: Path) -> dict[str, float]:
        counts = task.counts["foreign"]
        words = sorted(counts, key=lambda w: (-counts[w], w))[: _TYPES_FOR_A_MORPH * task.size]
        model = morfessor.BaselineModel()
        # Damped counts keep frequent words whole without letting them decide the whole lexicon.
        model.load_data([(round(math.log2(counts[word] + 1)), word) for word in words])
        if len(words) > task.size:
            _tune(model, task)
        morphs = model.get_constructions()
        lexicon = "".join(f"{count} {morph}\n" for morph, count in morphs)
        (folder / "morphs.txt").write_text(lexicon, encoding="utf-8", newline="\n")
        return {
            "morphs": len(morphs),
            "corpus_weight": model.get_corpus_coding_weight(),
            "word_types_used": len(words),
            "merges": learn_merges(task.counts["english"], task.size, folder),
        }

    def pieces(self, word: str, side: str) -> list[str]:
        if side == "english":
            return super().pieces(word, side)
        return list(self._model.viterbi_segment(word, addcount=0)[0])


def _tune(model: morfessor.BaselineModel, task: SegmentationTask) -> None:
    morfessor.utils.show_progress_bar = False
    model.set_corpus_weight_updater(_WeightForSize(task))
    # Morfessor shuffles with the global generator.
    before = random.getstate()
    random.seed(task.seed)
    try:
        model.train_batch()
    except _Tuned:
        return
    finally:
        random.setstate(before)
