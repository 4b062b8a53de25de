"""Measure the learned detector on the held-out parts of its data, and print a Markdown table."""

import argparse
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.detection.learned import WEIGHTS, LearnedDetector
from nsmt_assets.subjects.detection.sources import parse_source
from nsmt_assets.subjects.judge.scenes import decide_from_source
from nsmt_assets.subjects.segments import Segment
from training.detector import measures

SETS = {
    "zeros/es-dev.jsonl.gz": measures.spanish_zeros,
    "zeros/ja-dev.jsonl.gz": measures.japanese_zeros,
    "zeros/zh-dev.jsonl.gz": measures.chinese_zeros,
    **{
        f"treebanks/{language}.conllu.gz": measures.subjectless_in_trees
        for language in ("it", "es", "el", "fi", "ko")
    },
}


class Figures(NamedTuple):
    gold: int
    precision: float
    recall: float
    f1: float
    interval: tuple[float, float]
    """Of F1: the middle 95% of 2,000 bootstrap samples."""


def figures(outcomes: Iterable[measures.Outcome]) -> Figures:
    by_unit = defaultdict[str, np.ndarray](lambda: np.zeros(3, int))
    for unit, is_gold, is_found in outcomes:
        by_unit[unit] += (is_gold and is_found, is_gold, is_found)
    counts = np.stack(list(by_unit.values()))
    drawn = counts[np.random.default_rng(0).integers(len(counts), size=(2000, len(counts)))].sum(1)
    low, high = np.percentile(2 * drawn[:, 0] / drawn[:, 1:].sum(1).clip(1), [2.5, 97.5])
    hits, gold, found = counts.sum(0).tolist()
    f1 = 2 * hits / max(gold + found, 1)
    return Figures(gold, hits / max(found, 1), hits / max(gold, 1), f1, (low, high))


def _detect(
    detector: LearnedDetector, lines: list[str], documents: list[str | None] | None
) -> list[list[Clause]]:
    """As `nsmt detect` does, with the judge deciding the sites."""
    sentences = parse_source(lines, Parser(detector.language))
    clauses = detector.clauses(sentences)
    names = documents or [None] * len(lines)
    segments = [
        Segment(row=at, start=0, source=own, references=[], document=names[at])
        for at, own in enumerate(sentences)
    ]
    decide_from_source(segments, clauses, detector.language)
    return clauses


def measure(data: Path, name: str, weights: Path = WEIGHTS) -> Figures:
    detector = LearnedDetector(Path(name).name[:2], weights)
    return figures(SETS[name](data / name, partial(_detect, detector)))


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.detector.evaluate", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--weights", type=Path, default=WEIGHTS, help="default: the shipped ones")
    args = parser.parse_args()
    if lacking := [name for name in SETS if not (args.data / name).is_file()]:
        parser.error(f"{args.data} lacks {', '.join(lacking)}.")
    print("| set | gold | precision | recall | F1 | 95% interval |\n" + "| --- " * 6 + "|")
    for name in SETS:
        gold, precision, recall, f1, (low, high) = measure(args.data, name, args.weights)
        print(
            f"| `{name.partition('.')[0]}` | {gold} | {precision:.3f} | {recall:.3f} | {f1:.3f} "
            f"| {low:.3f} to {high:.3f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
