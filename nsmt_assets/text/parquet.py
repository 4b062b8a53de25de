"""The records of a Parquet file."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl
from polars import selectors
from polars.exceptions import PanicException, PolarsError

from nsmt_assets.errors import NsmtError
from nsmt_assets.text import unpacking
from nsmt_assets.text.unpacking import Source

_ROWS_AT_ONCE = 10_000


@contextmanager
def _damage_named(source: Source) -> Iterator[None]:
    try:
        yield
    except (PolarsError, PanicException, OSError) as error:
        cause = str(error).partition("\n")[0]
        raise NsmtError(f"{source.name} is damaged Parquet ({cause}). Save it again.") from None


def records(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each with its number. Sound and pictures, which are stored as bytes, are left out."""
    with _damage_named(source):
        source.file.seek(0)
        table = pl.scan_parquet(source.file)
        if table.select(pl.len()).collect().item() > unpacking.MAX_LINES:
            raise NsmtError(f"{source.name} has over {unpacking.MAX_LINES:,} rows. Use a part.")
        while nested := selectors.expand_selector(table.collect_schema(), selectors.struct()):
            table = table.unnest(nested, separator=".")
        table = table.select(~selectors.binary())
        # A repeated cell packs into almost nothing, so all is measured before any is kept.
        size = 0
        for batch in table.collect_batches(chunk_size=_ROWS_AT_ONCE):
            size += batch.height + sum(map(_text_bytes, batch))
            unpacking.check_size(source.name, size, source.size)
        batches = table.collect_batches(chunk_size=_ROWS_AT_ONCE)
        yield from enumerate((row for batch in batches for row in batch.iter_rows(named=True)), 1)


def _text_bytes(column: pl.Series) -> int:
    if isinstance(column.dtype, pl.List | pl.Array):
        return len(items := column.explode()) + _text_bytes(items)
    if isinstance(column.dtype, pl.Struct):
        return sum(map(_text_bytes, column.struct.unnest()))
    if isinstance(column.dtype, pl.String | pl.Categorical | pl.Enum):
        return int(column.cast(pl.String).str.len_bytes().cast(pl.Int64).sum())
    return 0
