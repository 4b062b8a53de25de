"""A corpus of Europarl's size, grown from a sample of it.

Each pair is a sampled one whose rare words, and one more long word, are drawn anew from an
unbounded lexicon with a Zipf tail. So lengths are Europarl's, sentences are distinct, and the
vocabulary grows by Heaps's law. It serves to measure time and memory, never quality.
"""

import math
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.places import OUT, data
from nsmt_assets.corpus.clean import restore
from nsmt_assets.corpus.read import read_table
from nsmt_assets.files import written_aside

FULL_SIZE = 2_000_000
_NEW_TYPES = {"it": 200_000, "en": 130_000, "fi": 700_000}
"""About how many words the lexicon yields at full size."""
_RARE = 3
_PAIRS_AT_ONCE = 50_000


def _coined(rank: int, rare: list[str]) -> str:
    """The sample's rare words, and then the start of one joined to the end of another."""
    if rank < len(rare):
        return rare[rank]
    draw = random.Random(rank)
    first, second = draw.choice(rare), draw.choice(rare)
    return first[: max(3, len(first) // 2)] + second[len(second) // 3 :]


def _side(lines: list[str], language: str, chosen: np.ndarray) -> Iterator[pl.Series]:
    sentences = [line.split() for line in lines]
    flat = [word for sentence in sentences for word in sentence]
    counts = Counter(flat)
    is_long = np.array([len(w) > 4 and w.isalpha() and w.islower() for w in flat])
    is_rare = is_long & np.array([counts[word] <= _RARE for word in flat])
    rare = sorted({word for word, drawn in zip(flat, is_rare, strict=True) if drawn})
    lengths = np.array(list(map(len, sentences)))
    starts, words = lengths.cumsum() - lengths, pl.Series(flat)
    # With a tail of 1 / rank**2, n draws hold about sqrt(pi * n * scale) types.
    scale = _NEW_TYPES[language] ** 2 / (math.pi * FULL_SIZE * (is_rare.sum() / len(lines) + 1))
    draw, lexicon = np.random.default_rng(list(language.encode())), dict[int, str]()
    for rows in np.split(chosen, range(_PAIRS_AT_ONCE, len(chosen), _PAIRS_AT_ONCE)):
        owners = np.repeat(np.arange(len(rows)), lengths[rows])
        firsts = lengths[rows].cumsum() - lengths[rows]
        places = starts[rows][owners] + np.arange(len(owners)) - firsts[owners]
        luck = is_long[places] * (1 + draw.random(len(places)))
        one_more = (luck == np.maximum.reduceat(luck, firsts)[owners]) & (luck > 0)
        slots = np.flatnonzero(is_rare[places] | one_more)
        ranks = (scale * draw.pareto(1, len(slots))).astype(np.int64).tolist()
        lexicon |= {rank: _coined(rank, rare) for rank in set(ranks) - lexicon.keys()}
        text = words.gather(places).scatter(slots, [lexicon[rank] for rank in ranks])
        grouped = pl.DataFrame({"row": owners, "word": text}).group_by("row", maintain_order=True)
        yield grouped.agg("word")["word"].list.join(" ")


def large_corpus(language: str, size: int) -> tuple[Path, Path]:
    """The two aligned files, made on first use."""
    paths = OUT / f"large.{language}.{size}.src", OUT / f"large.{language}.{size}.en"
    if not all(path.exists() for path in paths):
        sample = read_table(data(f"europarl/{language}-en.tsv.gz"), language, print)
        sample = restore(sample, language)[0].filter(
            pl.col("foreign") != "", pl.col("english") != ""
        )
        chosen = np.random.default_rng(1).integers(sample.height, size=size)
        for path, side, code in zip(paths, ("foreign", "english"), (language, "en"), strict=True):
            with written_aside(path) as aside, aside.open("w", encoding="utf-8") as file:
                for lines in _side(sample[side].to_list(), code, chosen):
                    file.write("\n".join(lines) + "\n")
    return paths
