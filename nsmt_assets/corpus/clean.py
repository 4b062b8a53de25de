"""Tokenising a corpus, and dropping the pairs that cannot be trained on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import polars as pl
from joblib.externals.loky import ProcessPoolExecutor

from nsmt_assets import hardware
from nsmt_assets.gc_settings import collect_seldom
from nsmt_assets.parsing.tokens import each_tokenised, tokenised
from nsmt_assets.text import moses, spacing

SIDES = ("foreign", "english")
ROWS_AT_ONCE = 50_000
"""Work on text goes by slices, so that memory holds the corpus only once."""


@dataclass(frozen=True)
class Form:
    """How one side was prepared before it reached us."""

    tokenised: bool
    lowercased: bool


def _changed(lines: pl.Series, change: Callable[[str, str], str], language: str) -> pl.Series:
    return pl.Series(lines.name, [change(line, language) for line in lines.to_list()], pl.String)


def _mapped(lines: pl.Series, change: Callable[[str, str], str], language: str) -> pl.Series:
    starts = range(0, len(lines) or 1, ROWS_AT_ONCE)
    return pl.concat(_changed(lines.slice(at, ROWS_AT_ONCE), change, language) for at in starts)


def _detokenised(line: str, language: str) -> str:
    return spacing.detokenise(moses.unescape(line).split(), language)


def restore(pairs: pl.DataFrame, language: str) -> tuple[pl.DataFrame, dict[str, Form]]:
    """Undo earlier tokenising, so that references and model inputs are ordinary text."""
    forms = {}
    for side, code in zip(SIDES, (language, "en"), strict=True):
        sample = pairs[side].gather_every(pairs.height // moses.SAMPLE + 1).to_list()
        forms[side] = Form(moses.is_tokenised(sample), moses.is_lowercased(sample))
        if forms[side].tokenised:
            pairs = pairs.with_columns(_mapped(pairs[side], _detokenised, code))
    return pairs, forms


def with_tokens(pairs: pl.DataFrame, language: str) -> pl.DataFrame:
    """Add `foreign_tokens` and `english_tokens`, separated by spaces. Of a large corpus, another
    process takes the English."""
    if pairs.height < 2 * ROWS_AT_ONCE or hardware.threads() < 2:
        english = _mapped(pairs["english"], tokenised, "en")
        foreign = _mapped(pairs["foreign"], tokenised, language)
    else:
        foreign, english = map(pl.concat, zip(*_side_by_side(pairs, language), strict=True))
    return pairs.with_columns(foreign_tokens=foreign, english_tokens=english)


def _side_by_side(pairs: pl.DataFrame, language: str) -> Iterator[tuple[pl.Series, pl.Series]]:
    """In step, since a result that waits to be read would hold the other process up."""
    with ProcessPoolExecutor(1, initializer=collect_seldom) as other:
        for rows in pairs.iter_slices(ROWS_AT_ONCE):
            english = other.submit(each_tokenised, rows["english"].to_list(), "en")
            foreign = _changed(rows["foreign"], tokenised, language)
            yield foreign, pl.Series(english.result(), dtype=pl.String)


def token_count(side: str) -> pl.Expr:
    tokens = pl.col(f"{side}_tokens")
    return tokens.str.count_matches(" ", literal=True) + (tokens != "").cast(pl.UInt32)


def token_counts(lines: pl.Series) -> dict[str, int]:
    parts = [pl.DataFrame(schema={"word": pl.String, "count": pl.UInt32})]
    for at in range(0, len(lines), ROWS_AT_ONCE):
        words = lines.slice(at, ROWS_AT_ONCE).str.split(" ").explode().alias("word")
        parts.append(words.value_counts(parallel=True))
    return dict(pl.concat(parts).group_by("word").sum().sort("word").rows())


def word_counts(pairs: pl.DataFrame) -> dict[str, dict[str, int]]:
    """By side, how often each token occurs."""
    return {side: token_counts(pairs[f"{side}_tokens"]) for side in SIDES}


def clean(
    pairs: pl.DataFrame, min_tokens: int, max_tokens: int, max_ratio: float, drop_untranslated: bool
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The tokenised pairs that stay, and those dropped, each with its first `reason`."""
    counts = pairs.select(map(token_count, SIDES))
    shorter, longer = pl.lit(counts.min_horizontal()), pl.lit(counts.max_horizontal())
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


def statistics(pairs: pl.DataFrame) -> pl.DataFrame:
    """One row: the corpus's size and mean sentence lengths (the thesis's Tables 4 and 5)."""
    types = word_counts(pairs)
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
                "types": pl.lit(len(types[side]), pl.UInt32),
            }.items()
        ),
    )
