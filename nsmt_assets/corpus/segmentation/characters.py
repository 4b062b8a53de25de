"""One symbol a character, and one for the space."""

from pathlib import Path

from nsmt_assets.corpus.segmentation.base import Lesson, Segmenter


class Characters(Segmenter):
    @classmethod
    def learn(cls, lesson: Lesson, folder: Path) -> dict[str, float]:
        return {"characters": len({c for words in lesson.counts.values() for c in "".join(words)})}

    def pieces(self, word: str, side: str) -> list[str]:
        return [*word, ""]
