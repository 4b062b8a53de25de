"""Finding drawn pairs again in a corpus that has changed since.

A draw is a table of pairs, each in a `slot`. What stays is a slot's source, known without its
case, spacing and punctuation. Each function gives, for the slots whose source is still there, the
corpus's row of today.
"""

import polars as pl

from nsmt_assets.corpus.clean import ROWS_AT_ONCE, SIDES
from nsmt_assets.corpus.split import key


def _keyed(pairs: pl.DataFrame) -> pl.DataFrame:
    return pairs.with_columns(source_key=key("foreign"))


def _with_sources_of(drawn: pl.DataFrame, corpus: pl.DataFrame) -> pl.DataFrame:
    is_wanted = pl.col("source_key").is_in(drawn["source_key"].implode())
    slices = [corpus.clear(), *corpus.iter_slices(ROWS_AT_ONCE)]
    return pl.concat(_keyed(rows).filter(is_wanted) for rows in slices)


def follow_pairs(drawn: pl.DataFrame, corpus: pl.DataFrame) -> pl.DataFrame:
    """Follow single pairs. A slot's rows are the pairs that it has held, the earliest first.

    Of a source that occurs several times, a slot takes the earliest of its pairs that is still
    there, so that undoing an edit undoes its effect. Failing that, it takes the most alike.
    """
    drawn = _keyed(drawn).with_row_index("turn")
    joined = _with_sources_of(drawn, corpus).join(drawn, on="source_key", suffix="_then")

    def differs(column: str) -> pl.Expr:
        return pl.col(column).ne_missing(pl.col(f"{column}_then"))

    is_another_pair = differs("foreign") | differs("english")
    ranked = joined.sort(
        "slot",
        is_another_pair,
        key("english") != key("english_then"),
        pl.when(~is_another_pair).then("turn"),
        differs("doc"),
        differs("foreign"),
        (pl.col("line").cast(pl.Int64) - pl.col("line_then").cast(pl.Int64)).abs(),
        "line",
    )
    return ranked.unique("slot", keep="first", maintain_order=True).select("slot", *corpus.columns)


def _documents_now(drawn: pl.DataFrame, near: pl.DataFrame, corpus: pl.DataFrame) -> pl.DataFrame:
    """Each drawn `doc` with its name `now`, which a corrected corpus may have changed."""
    copy = pl.int_range(pl.len()).over("doc", "source_key").alias("copy")
    then = drawn.select("doc", "source_key", copy, size=pl.len().over("doc"))
    counts = (
        then.join(near.select("source_key", copy, now="doc"), on=["source_key", "copy"])
        .group_by("doc", "now", "size")
        .len("shared")
        .join(corpus.group_by(now="doc").len("size_now"), on="now")
    )
    shared, is_named_alike = pl.col("shared"), pl.col("doc") == pl.col("now")
    # Any two films share a "Yes.", which does not make one the other.
    alike = counts.filter(is_named_alike | (2 * shared > pl.col("size")))
    overlap = shared / (pl.col("size") + pl.col("size_now") - shared)
    ranked = alike.sort(overlap, is_named_alike, "now", descending=True)
    return ranked.unique("doc", keep="first").select("doc", "now")


def follow_documents(drawn: pl.DataFrame, corpus: pl.DataFrame) -> pl.DataFrame:
    """Follow whole documents, in which a source may repeat. A slot's first row is what counts."""
    drawn = _keyed(drawn.unique("slot", keep="first", maintain_order=True))
    free = _with_sources_of(drawn, corpus).with_row_index("row")
    slots = (
        drawn.join(_documents_now(drawn, free, corpus), on="doc")
        .with_columns(doc="now")
        .sort("slot")
    )
    found = []
    # Unchanged pairs keep their slots, and the rest are matched in their order.
    for columns in (["doc", *SIDES], ["doc", "source_key"]):
        copy = pl.int_range(pl.len()).over(columns).alias("copy")
        matched = free.with_columns(copy).join(
            slots.select("slot", *columns, copy), on=[*columns, "copy"]
        )
        found.append(matched.select("slot", *corpus.columns))
        slots = slots.join(matched, on="slot", how="anti", maintain_order="left")
        free = free.join(matched, on="row", how="anti", maintain_order="left")
    return pl.concat(found).sort("slot")
