"""What `score` returns."""

from collections.abc import Iterable
from typing import Any


class Results(list[dict[str, Any]]):
    """One result for each system, as `nsmt score --json` prints them."""

    def __init__(self, results: Iterable[dict[str, Any]] = (), *, in_pandas: bool = False) -> None:
        super().__init__(results)
        self._in_pandas = in_pandas

    @property
    def verdicts(self) -> Any:
        """A row for each system and site: in pandas if the sources were, else in Polars."""
        import polars as pl

        from nsmt_assets.metrics.rows import SiteVerdict
        from nsmt_assets.text.rows import schema_of

        texts = dict.fromkeys(("source", "reference", "output", "reason"), pl.String)
        first = {"system": pl.String, "line": pl.Int64, "id": pl.String}
        rows = [{"system": own["name"], **site} for own in self for site in own["site_verdicts"]]
        table = pl.DataFrame(rows, schema=first | texts | schema_of(SiteVerdict))
        if not self._in_pandas:
            return table
        import pandas

        return pandas.DataFrame(table.to_dict(as_series=False))
