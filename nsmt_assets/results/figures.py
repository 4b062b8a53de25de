"""Figures, drawn from the result tables."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#999999", "#F0E442"]


def panels(count: int, width: float, height: float, title: str, synthetic: bool, columns: int = 2) -> tuple["Figure", list[Any]]:
    from matplotlib.figure import Figure

    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(width * columns, height * rows + 0.7), layout="constrained")
    figure.suptitle(title + " (synthetic data)" * synthetic)
    axes = [figure.add_subplot(rows, columns, index + 1) for index in range(count)]
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def save(figure: "Figure", path: Path) -> None:
    figure.savefig(path, dpi=90)


def learning_curve(curve: pl.DataFrame, synthetic: bool) -> "Figure":
    figure, (panel,) = panels(1, 5.5, 2.6, "Learning curve", synthetic)
    for colour, column in zip(COLOURS, ("train", "valid"), strict=False):
        panel.plot(curve["updates"], curve[f"{column}_loss"], "o-", color=colour, markersize=3, label=column)
    panel.set(xlabel="updates", ylabel="loss per symbol (nats)")
    panel.legend(frameon=False)
    return figure
