"""The public data that the tagger learns from, and how much of each."""

import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.subjects.detection.sources import parse_source
from training.detector.examples import Example
from training.detector.sources.ancora import read_ancora
from training.detector.sources.keyaki import read_keyaki
from training.detector.sources.pairs import read_pairs
from training.detector.sources.treebanks import read_treebank

MIXTURE = {
    "es": {
        "zeros/es-train.jsonl.gz": 8000,
        "treebanks/es.conllu.gz": 800,
        "ud-train/es-coser-*": 650,
        "tatoeba/es-en.tsv.gz": 5600,
        "europarl/es-en.tsv.gz": 1000,
    },
    "it": {
        "treebanks/it.conllu.gz": 800,
        "ud-train/it-*": 4500,
        "tatoeba/it-en.tsv.gz": 5600,
        "europarl/it-en.tsv.gz": 1750,
    },
    "el": {
        "treebanks/el.conllu.gz": 2600,
        "ud-train/el-*": 500,
        "tatoeba/el-en.tsv.gz": 4400,
        "europarl/el-en.tsv.gz": 1500,
    },
    "fi": {
        "treebanks/fi.conllu.gz": 2250,
        "ud-train/fi-*": 5500,
        "tatoeba/fi-en.tsv.gz": 3750,
        "europarl/fi-en.tsv.gz": 900,
    },
    "ja": {"zeros/ja-train-trees.tar.xz": 9000, "tatoeba/ja-en.tsv.gz": 3750},
    "zh": {
        "treebanks/zh.conllu.gz": 400,
        "ud-train/zh-[gp]*": 1900,
        "ud-train/zh-[ch]*": 3000,
        "tatoeba/zh-en.tsv.gz": 6250,
    },
    "ko": {
        "ud-train/ko-k*": 3250,
        "ud-train/ko-gsd-*": 900,
        "tatoeba/ko-en.tsv.gz": 3750,
    },
}
"""Sentences drawn from each source. A small treebank is gone through again, varied anew; of the
pairs drawn, only those that can be labelled are kept."""

Parse = Callable[[Sequence[str]], list[Sentence]]


def parsing_once(language: str) -> Parse:
    """A parser that remembers its lines."""
    parsed: dict[str, Sentence] = {}

    def parse(lines: Sequence[str]) -> list[Sentence]:
        new = [line for line in lines if line not in parsed]
        parsed.update(zip(new, parse_source(new, Parser(language)), strict=True))
        return [parsed[line] for line in lines]

    return parse


def _labelled(path: Path, language: str, draw: random.Random) -> Iterator[Example]:
    if "conllu" in path.name:
        return read_treebank(path, language, draw)
    return read_keyaki(path) if language == "ja" else read_ancora(path)


def examples(
    paths: list[Path], language: str, count: int, parse: Parse, draw: random.Random
) -> list[Example]:
    if ".tsv" in paths[0].name:
        return list(read_pairs(paths[0], language, count, parse, draw))
    longest = 90 if language in ("ja", "zh") else 320
    drawn: list[Example] = []
    while len(drawn) < count:
        found = [e for path in paths for e in _labelled(path, language, draw)]
        found = [example for example in found if 0 < len(example.text) <= longest]
        # Where there are more than enough, those with a subject left out are worth more.
        found.sort(key=lambda e: draw.random() * (0.5 if _lacks_a_subject(e) else 1))
        drawn += found
    return drawn[:count]


def _lacks_a_subject(example: Example) -> bool:
    return any("overt" not in mark.labels and "shared" not in mark.labels for mark in example.marks)
