"""Drawing held-out sets, and keeping them out of training."""

import hashlib
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import polars as pl

from nsmt_assets.corpus.clean import SIDES

Qualifies = Callable[[pl.DataFrame], list[bool]]

_CANDIDATES_AT_ONCE = 250


def key(side: str) -> pl.Expr:
    """A sentence without its case, spacing and punctuation."""
    text = pl.col(side).str.replace_all(r"&(#x?[0-9a-fA-F]+|amp|apos|quot|lt|gt|nbsp);", "")
    lowered = text.str.normalize("NFKC").str.to_lowercase().str.replace_all("ς", "σ")
    return lowered.str.replace_all(r"[^\p{L}\p{N}\p{M}]|ʼ", "")


def key_hashes(pairs: pl.DataFrame, side: str) -> np.ndarray:
    """Eight bytes a sentence, by which a checkpoint remembers what it was trained on."""
    keys = pairs.select(key(side)).to_series()
    digests = (hashlib.blake2b(f"{side} {text}".encode(), digest_size=8).digest() for text in keys)
    return np.frombuffer(b"".join(digests), dtype="<i8")


def matches(held_out: Iterable[pl.DataFrame]) -> pl.Expr:
    """Whether a pair has the source or the English sentence of any held-out pair."""
    frames = [frame.select(key(side) for side in SIDES) for frame in held_out]
    if not frames:
        return pl.lit(False)
    keys = pl.concat(frames)
    return pl.any_horizontal(key(side).is_in(keys[side].implode()) for side in SIDES)


def shuffled(pairs: pl.DataFrame, seed: str, by: Iterable[str] = SIDES) -> pl.DataFrame:
    """Order by a seeded hash of the text, which depends on no library and no row order."""
    texts = pairs.select(pl.concat_str([pl.lit(seed), *map(pl.col, by)], separator="\t"))
    ranks = [hashlib.blake2b(t.encode(), digest_size=8).digest() for t in texts.to_series()]
    return pairs.sort(pl.lit(pl.Series(ranks, dtype=pl.Binary)), maintain_order=True)


def distinct_candidates(
    pairs: pl.DataFrame, seed: str, taken: Iterable[pl.DataFrame]
) -> pl.DataFrame:
    """In random order, one pair per distinct sentence, sharing none with the sets already taken."""
    free = shuffled(pairs.filter(~matches(taken)), seed)
    for side in SIDES:
        free = free.filter(key(side).is_first_distinct() & (key(side) != ""))
    return free


def qualifying(candidates: pl.DataFrame, qualifies: Qualifies) -> Iterator[pl.DataFrame]:
    """A few candidates at a time, since judging them means parsing them."""
    for batch in candidates.iter_slices(_CANDIDATES_AT_ONCE):
        yield batch.filter(pl.Series(qualifies(batch), dtype=pl.Boolean))


def draw(candidates: pl.DataFrame, size: int, qualifies: Qualifies | None = None) -> pl.DataFrame:
    """The first `size` candidates that qualify."""
    if qualifies:
        found, batches = candidates.clear(), qualifying(candidates, qualifies)
        while found.height < size and (batch := next(batches, None)) is not None:
            found = pl.concat([found, batch])
        candidates = found
    return candidates.head(size)
