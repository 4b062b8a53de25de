"""Morfessor's time on a Finnish vocabulary of Europarl's size."""

import resource
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.large_corpus import FULL_SIZE, large_corpus
from nsmt_assets.corpus.segmentation.base import SegmentationTask, learn_segmenter, load_segmenter
from nsmt_assets.parsing.tokens import tokenise


def _types(path: Path, language: str) -> Counter[str]:
    words, tokens = Counter[str](), Counter[str]()
    with path.open(encoding="utf-8") as lines:
        for line in lines:
            words.update(line.split())
    for word, count in words.items():
        for token in tokenise(word, language):
            tokens[token] += count
    return tokens


def main() -> None:
    finnish, english = large_corpus("fi", FULL_SIZE)
    counts = {"foreign": _types(finnish, "fi"), "english": _types(english, "en")}
    print({side: len(types) for side, types in counts.items()}, flush=True)
    with tempfile.TemporaryDirectory() as folder:
        started = time.monotonic()
        facts = learn_segmenter(
            "morfessor", SegmentationTask(counts, 32_000, 1, print), Path(folder)
        )
        print(f"learned in {time.monotonic() - started:.0f} s: {facts}")
        started, segmenter = time.monotonic(), load_segmenter(Path(folder))
        for word in counts["foreign"]:
            segmenter.symbols(word, "foreign")
        print(f"applied to every type in {time.monotonic() - started:.0f} s")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")


if __name__ == "__main__":
    main()
