"""Drawing held-out sets, and keeping them out of training."""

import hashlib
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import polars as pl

from nsmt_assets.corpus.clean import ROWS_AT_ONCE, SIDES

Qualifies = Callable[[pl.DataFrame], list[bool]]

_MAY_BE_ABNORMAL = r"[^ -~¡«»¿À-ÿΑ-Ωά-ώ–—‘’“”]"
"""NFKC leaves a text as it is if it has only those letters and marks."""
_CANDIDATES_AT_ONCE = 125
_ENOUGH_TO_TELL = 50
"""With so many found, the chance that their share is twice the true one is 1 in 100,000."""


def key(side: str) -> pl.Expr:
    """A sentence without its case, spacing and punctuation."""
    text = pl.col(side).str.replace_all(r"&(#x?[0-9a-fA-F]+|amp|apos|quot|lt|gt|nbsp);", "")
    # Normalising is slow, and so is matching each space, so both are spared where they can be.
    normal = pl.when(text.str.contains(_MAY_BE_ABNORMAL)).then(text).str.normalize("NFKC")
    lowered = pl.coalesce(normal, text).str.to_lowercase().str.replace_all("ς", "σ")
    unspaced = lowered.str.replace_all(" ", "", literal=True)
    return unspaced.str.replace_all(r"[^\p{L}\p{N}\p{M}]|ʼ", "")


def each_keys(pairs: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Both sides' keys, slice by slice."""
    for at in range(0, pairs.height or 1, ROWS_AT_ONCE):
        yield pairs.slice(at, ROWS_AT_ONCE).select(map(key, SIDES))


def sentences_of(tests: pl.DataFrame) -> pl.DataFrame:
    """Test sentences as pairs, with a row for each further reference.

    A side with no letter or digit is null and so matches nothing, for a set may lack its English.
    """
    more = tests.select(foreign=pl.lit(None, pl.String), english="more_references")
    pairs = pl.concat([tests.select(SIDES), more.drop_nulls("english").explode("english")])
    return pairs.select(pl.when(key(side) != "").then(side) for side in SIDES)


def is_seen(tests: pl.DataFrame, seen: np.ndarray) -> pl.Series:
    """For each test sentence, whether its source or any reference is among the `key_hashes`."""
    found = np.zeros(tests.height, dtype=bool)
    numbered = tests.with_row_index("row")
    more = numbered.select("row", english="more_references").explode("english")
    for texts, side in [(numbered, "foreign"), (numbered, "english"), (more, "english")]:
        given = texts.filter(key(side) != "")
        found[given["row"].to_numpy()[np.isin(key_hashes(given, side), seen)]] = True
    return pl.Series(found)


def _hashes(pairs: pl.DataFrame, text: pl.Expr) -> bytes:
    slices = (rows.select(text).to_series().to_list() for rows in pairs.iter_slices(ROWS_AT_ONCE))
    return b"".join(
        b"".join(hashlib.blake2b(line.encode(), digest_size=8).digest() for line in lines)
        for lines in slices
    )


def key_hashes(pairs: pl.DataFrame, side: str) -> np.ndarray:
    """Eight bytes a sentence, by which a checkpoint remembers what it was trained on."""
    return np.frombuffer(_hashes(pairs, f"{side} " + key(side)), dtype="<i8")


def _is_taken(held_out: Iterable[pl.DataFrame]) -> pl.Expr:
    """Over keys: whether a pair has the source or the English sentence of any held-out pair."""
    frames = [frame.select(key(side) for side in SIDES) for frame in held_out]
    keys = pl.concat([pl.DataFrame(schema=dict.fromkeys(SIDES, pl.String)), *frames])
    return pl.any_horizontal(pl.col(side).is_in(keys[side].implode()) for side in SIDES)


def without(pairs: pl.DataFrame, held_out: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """The pairs that share no sentence with a held-out one."""
    is_free = ~_is_taken(held_out)
    return pairs.filter(pl.concat(keys.select(is_free).to_series() for keys in each_keys(pairs)))


def count_distinct(pairs: pl.DataFrame, enough: int) -> int:
    """The distinct sentences of the side that has fewer, counted until there are enough."""
    seen: dict[str, set[str]] = {side: set() for side in SIDES}
    for keys in each_keys(pairs):
        for side in SIDES:
            seen[side].update(keys[side] if len(seen[side]) < enough else ())
        if min(map(len, seen.values())) >= enough:
            break
    return min(map(len, seen.values()))


def shuffled(
    pairs: pl.DataFrame, seed: str, by: Iterable[str] = SIDES, most: int | None = None
) -> pl.DataFrame:
    """Order by a seeded hash of the text, which depends on no library and no row order."""
    text = pl.concat_str([pl.lit(seed), *map(pl.col, by)], separator="\t")
    order = np.frombuffer(_hashes(pairs, text), dtype=">u8").argsort(kind="stable")
    # Filtering shares the text, where gathering would first copy all of it.
    ranked = pairs.with_columns(rank=pl.Series(order.argsort()))
    return ranked.filter(pl.col("rank") < (most or pairs.height)).sort("rank").drop("rank")


def shuffled_copies(pairs: pl.DataFrame, seed: str, most: int | None = None) -> pl.DataFrame:
    """As `shuffled`, but the copies of a repeated pair each get a place of their own."""
    numbered = pairs.with_columns(copy=pl.int_range(pl.len()).over(SIDES))
    return shuffled(numbered, seed, ("copy", *SIDES), most).drop("copy")


def at_their_lines(drawn: pl.DataFrame, corpus: pl.DataFrame) -> pl.DataFrame:
    """Some of the corpus's pairs, with the lines that they have in it now."""
    keys = [*SIDES, "doc", "copy"]
    near = corpus.filter(pl.col("english").is_in(drawn["english"].implode()))
    drawn, near = (
        pairs.with_columns(copy=pl.int_range(pl.len()).over(keys[:-1])) for pairs in (drawn, near)
    )
    now = drawn.select(keys).join(
        near.select(*keys, "line"), on=keys, how="left", nulls_equal=True, maintain_order="left"
    )
    return drawn.drop("copy").with_columns(now["line"])


def distinct_candidates(
    pairs: pl.DataFrame, seed: str, taken: Iterable[pl.DataFrame], most: int | None = None
) -> pl.DataFrame:
    """In random order, one pair per distinct sentence, sharing none with the sets already taken.

    With `most`, only so many pairs are looked at.
    """
    free = shuffled(pairs, seed, most=most)
    keys = pl.concat(each_keys(free)).with_row_index().filter(~_is_taken(taken))
    for side in SIDES:
        keys = keys.filter(pl.col(side).is_first_distinct() & (pl.col(side) != ""))
    return free.filter(pl.int_range(pl.len(), dtype=pl.UInt32).is_in(keys["index"].implode()))


def draw_documents(
    pairs: pl.DataFrame,
    seed: str,
    taken: Iterable[pl.DataFrame],
    size: int,
    qualifies: Qualifies | None,
) -> pl.DataFrame:
    """Whole documents, until they hold `size` pairs that qualify or a tenth of the corpus."""
    used = pl.concat([pairs.select("doc").clear(), *(frame.select("doc") for frame in taken)])
    free = pairs.drop_nulls("doc").join(used, on="doc", how="anti")
    chosen, count = [pairs.clear()], 0
    for name in shuffled(free.select("doc").unique(), seed, ["doc"])["doc"]:
        chosen.append(document := free.filter(doc=name).sort("line"))
        count += sum(qualifies(document)) if qualifies else document.height
        if count >= size or 10 * sum(map(len, chosen)) >= pairs.height:
            break
    return pl.concat(chosen)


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


def draw_at_most_a_third(candidates: pl.DataFrame, size: int, qualifies: Qualifies) -> pl.DataFrame:
    """The first `size` candidates that qualify, or a third of those that do if that is fewer.

    The rest are not judged if those seen so far promise twice as many as are needed.
    """
    found, seen = candidates.clear(), 0
    for batch in qualifying(candidates, qualifies):
        found, seen = pl.concat([found, batch]), min(seen + _CANDIDATES_AT_ONCE, candidates.height)
        is_plenty = found.height * candidates.height / seen >= 6 * size
        if found.height >= 3 * size or (found.height >= max(size, _ENOUGH_TO_TELL) and is_plenty):
            return found.head(size)
    return found.head(found.height // 3)


def sample(pairs: pl.DataFrame, size: int) -> pl.DataFrame:
    """So many pairs, at random and in their order. Of documents, only the last drawn is cut."""
    if pairs["doc"].has_nulls():
        return shuffled_copies(pairs, "sample", size).sort("line")
    drawn = shuffled(pairs.select("doc").unique(), "sample", ["doc"]).with_row_index("turn")
    return pairs.join(drawn, on="doc").sort("turn", "line").head(size).drop("turn").sort("line")
