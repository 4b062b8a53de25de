"""Printing a table as the docs have it."""

from collections.abc import Iterable, Sequence

from tabulate import tabulate


def show(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [list(map(str, row)) for row in rows]
    print(tabulate(cells, header, "github", stralign=None, disable_numparse=True), end="\n\n")
