"""Tokenising a corpus, and dropping the pairs that cannot be trained on."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from nsmt_assets.corpus import tokenise

SIDES = ("foreign", "english")
_WINDOW, _BAD_IN_A_WINDOW = 20, 8


@dataclass(frozen=True)
class Form:
    """How one side was prepared before it reached us."""

    tokenised: bool
    lowercased: bool


def restore(pairs: pl.DataFrame, language: str) -> tuple[pl.DataFrame, dict[str, Form]]:
    """Undo earlier tokenising, so that references and model inputs are ordinary text."""
    forms = {}
    for side, code in zip(SIDES, (language, "en"), strict=True):
        lines = pairs[side].to_list()
        forms[side] = Form(tokenise.is_tokenised(lines), tokenise.is_lowercased(lines))
        if forms[side].tokenised:
            lines = [tokenise.detokenise(tokenise.unescape(line).split(), code) for line in lines]
            pairs = pairs.with_columns(pl.Series(side, lines, pl.String))
    return pairs, forms


def with_tokens(pairs: pl.DataFrame, language: str) -> pl.DataFrame:
    """Add `foreign_tokens` and `english_tokens`, parted by spaces."""
    for side, code in zip(SIDES, (language, "en"), strict=True):
        distinct = pairs[side].unique()
        tokens = pl.Series(
            (" ".join(tokenise.tokenise(s, code)) for s in distinct), dtype=pl.String
        )
        pairs = pairs.with_columns(
            pl.col(side).replace_strict(distinct, tokens).alias(f"{side}_tokens")
        )
    return pairs


def token_count(side: str) -> pl.Expr:
    return pl.col(f"{side}_tokens").str.count_matches(r"[^ ]+")


def clean(
    pairs: pl.DataFrame, min_tokens: int, max_tokens: int, max_ratio: float, drop_untranslated: bool
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The tokenised pairs that stay, and those dropped, each with its first `reason`."""
    counts = [token_count(side) for side in SIDES]
    shorter, longer = pl.min_horizontal(counts), pl.max_horizontal(counts)
    faults = {
        "empty": shorter == 0,
        "too_short": shorter < min_tokens,
        "too_long": longer > max_tokens,
        "length_ratio": longer > max_ratio * shorter,
    }
    if drop_untranslated:
        faults["no_letters"] = ~pl.all_horizontal(pl.col(SIDES).str.contains(r"\p{L}"))
        faults["identical_sides"] = pl.col("foreign") == pl.col("english")
    reason = pl.coalesce(pl.when(fault).then(pl.lit(name)) for name, fault in faults.items())
    marked = pairs.with_columns(reason=reason)
    return (
        marked.filter(pl.col("reason").is_null()).drop("reason"),
        marked.drop_nulls("reason").select("line", "reason", *SIDES),
    )


def drifting_lines(pairs: pl.DataFrame) -> list[int]:
    """The first line of each run of pairs whose lengths do not fit each other."""
    if pairs.height < _WINDOW:
        return []
    foreign, english = (pairs[side].str.len_chars().to_numpy() + 10.0 for side in SIDES)
    ratios = np.log(foreign / english)
    bad = np.abs(ratios - np.median(ratios)) > 0.5
    drifting = np.flatnonzero(np.convolve(bad, np.ones(_WINDOW), "valid") >= _BAD_IN_A_WINDOW)
    starts = drifting[np.diff(drifting, prepend=-np.inf) > 5 * _WINDOW]
    return [pairs["line"][int(start + bad[start:].argmax())] for start in starts]


def statistics(pairs: pl.DataFrame) -> pl.DataFrame:
    """One row: the corpus's size and mean sentence lengths (the thesis's Tables 4 and 5)."""
    return pairs.select(
        pl.len().alias("pairs"),
        pl.col("doc").drop_nulls().n_unique().alias("documents"),
        *(
            figure.alias(f"{side}_{name}")
            for side in SIDES
            for name, figure in {
                "tokens": token_count(side).cast(pl.Int64).sum(),
                "mean_tokens": token_count(side).mean(),
                "mean_words": pl.col(side).str.count_matches(r"\S+").mean(),
                "types": pl.col(f"{side}_tokens").str.split(" ").explode().n_unique(),
            }.items()
        ),
    )
