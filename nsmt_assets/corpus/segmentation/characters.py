"""One symbol a character, and one for the space."""

from pathlib import Path

from nsmt_assets.corpus.segmentation.base import SegmentationTask, Segmenter


class Characters(Segmenter):
    @classmethod
    def learn(cls, task: SegmentationTask, folder: Path) -> dict[str, float]:
        return {"characters": len({c for words in task.counts.values() for c in "".join(words)})}

    def pieces(self, word: str, side: str) -> list[str]:
        return [*word, ""]
