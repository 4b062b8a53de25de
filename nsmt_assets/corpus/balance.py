"""Changing how often a training set says "he" and "she" (the thesis's chapter 6, and beyond).

Each function takes the pairs and their gender labels: `line`, `gender` (he, she or both) and
`context` (overt, cued or ambiguous). A sentence with both counts for neither, and is kept.
"""

import polars as pl

from nsmt_assets.corpus.rows import GenderCounts
from nsmt_assets.corpus.split import shuffled_copies
from nsmt_assets.errors import NsmtError
from nsmt_assets.text.rows import frame_of

CONTEXTS = ("overt", "cued", "ambiguous")
_FEWEST_SHE = 50


def pool(labels: pl.DataFrame, balance_on: str) -> pl.DataFrame:
    single = labels.filter(pl.col("gender") != "both")
    return single if balance_on == "all" else single.filter(context=balance_on)


def counts(labels: pl.DataFrame) -> tuple[int, int]:
    """How many sentences have he, and how many she."""
    return labels.filter(gender="he").height, labels.filter(gender="she").height


def surplus(labels: pl.DataFrame, she_share: float, balance_on: str) -> tuple[str, int]:
    """Which gender to remove sentences of, and how many, to reach the share."""
    he, she = counts(pool(labels, balance_on))
    if min(he, she) < _FEWEST_SHE:
        raise NsmtError(
            f"The training data has {she} 'she' and {he} 'he' sentences (balance_on: "
            f"{balance_on}). "
            f"Balancing needs {_FEWEST_SHE} of each: use a larger corpus, or `counterfactual: "
            "true`."
        )
    if she / (he + she) < she_share:
        return "he", he - round(she * (1 - she_share) / she_share)
    return "she", she - round(he * she_share / (1 - she_share))


def remove_at_random(pairs: pl.DataFrame, among: pl.Series, count: int, seed: int) -> pl.DataFrame:
    """Without `count` of the pairs whose line is in `among`."""
    candidates = pairs.filter(pl.col("line").is_in(among.implode()))
    removed = shuffled_copies(candidates, f"balance {seed}").head(count)
    return pairs.join(removed, on="line", how="anti", maintain_order="left")


def under_sample(
    pairs: pl.DataFrame, labels: pl.DataFrame, she_share: float, balance_on: str, seed: int
) -> pl.DataFrame:
    gender, count = surplus(labels, she_share, balance_on)
    return remove_at_random(
        pairs, pool(labels, balance_on).filter(gender=gender)["line"], count, seed
    )


def shares(labels: pl.DataFrame) -> pl.DataFrame:
    """One row per context, and one for all: the sentences with he and with she."""
    found = {context: counts(pool(labels, context)) for context in ("all", *CONTEXTS)}
    rows = (
        GenderCounts(context=name, he=he, she=she, she_share=she / (he + she) if he + she else None)
        for name, (he, she) in found.items()
    )
    return frame_of(GenderCounts, rows)
