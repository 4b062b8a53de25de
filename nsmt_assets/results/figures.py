"""Figures, drawn from the result tables."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import polars as pl

from nsmt_assets.results.wording import language_name, system_name

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#999999", "#F0E442"]
_PART_COLOURS = {
    "undetermined": "#56B4E9",
    "wrong": "#D55E00",
    "missing": "#E69F00",
    "restructured": "#009E73",
}


def panels(
    count: int, width: float, height: float, title: str, synthetic: bool, columns: int = 2
) -> tuple["Figure", list[Any]]:
    from matplotlib.figure import Figure

    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(width * columns, height * rows + 0.7), layout="constrained")
    figure.suptitle(title + " (synthetic data)" * synthetic)
    axes = [figure.add_subplot(rows, columns, index + 1) for index in range(count)]
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def save(figure: "Figure", path: Path | IO[bytes], form: str = "png") -> None:
    figure.savefig(path, format=form, dpi=90)
    # Working out the layout takes most of the time, and one format's serves the next.
    figure.set_layout_engine("none")


def learning_curve(curve: pl.DataFrame, synthetic: bool) -> "Figure":
    figure, (panel,) = panels(1, 5.5, 2.6, "Learning curve", synthetic)
    for colour, column in zip(COLOURS, ("train", "valid"), strict=False):
        panel.plot(
            curve["updates"],
            curve[f"{column}_loss"],
            "o-",
            color=colour,
            markersize=3,
            label=column,
        )
    panel.set(xlabel="updates", ylabel="loss per symbol (nats)")
    panel.legend(frameon=False)
    return figure


def _legend(figure: "Figure", axes: list[Any], columns: int) -> None:
    entries = {
        label: handle
        for panel in axes
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        entries.values(), entries, loc="outside lower center", ncols=columns, frameon=False
    )


def learning_curves(curves: pl.DataFrame, synthetic: bool) -> "Figure":
    """Validation loss, a panel a language. Experiments differ in colour, architectures in line."""
    groups = curves.partition_by("language", maintain_order=True)
    figure, axes = panels(len(groups), 4.6, 3, "Validation loss", synthetic)
    colours = dict(zip(curves["experiment"].unique(maintain_order=True), cycle(COLOURS)))
    styles = dict(
        zip(curves["architecture"].unique().sort(descending=True), cycle(["-", "--", ":", "-."]))
    )
    for panel, rows in zip(axes, groups, strict=True):
        for run in rows.partition_by("experiment", "architecture", "seed", maintain_order=True):
            row = run.row(0, named=True)
            look = {
                "color": colours[row["experiment"]],
                "linestyle": styles[row["architecture"]],
                "marker": ".",
            }
            name = system_name(row["experiment"], row["architecture"])
            panel.plot(run["updates"], run["valid_loss"], label=name, **look)
        panel.set(
            title=language_name(rows["language"][0]), xlabel="updates", ylabel="nats per symbol"
        )
    _legend(figure, axes, min(len(groups) + 1, 3))
    return figure


def agreements(census: pl.DataFrame) -> list[str]:
    """In the order of a grammar. Where only English tells the person, "you" has no number."""
    return ["1sg", "2sg", "3sg", "1pl", "2pl", "3pl", *["2"] * ("2" in census["agreement"]), "all"]


def census(table: pl.DataFrame, synthetic: bool) -> "Figure":
    """The thesis's Figure 11, as shares with their intervals."""
    order = agreements(table)
    groups = (
        table.filter(pl.col("agreement").is_in(order))
        .drop_nulls("null_share")
        .partition_by("language", maintain_order=True)
    )
    figure, (panel,) = panels(1, 8, 3, "Share of subjects that are dropped", synthetic)
    width = 0.8 / max(len(groups), 1)
    for index, (rows, colour) in enumerate(zip(groups, cycle(COLOURS))):
        places = [order.index(name) - 0.4 + (index + 0.5) * width for name in rows["agreement"]]
        panel.bar(
            places,
            100 * rows["null_share"],
            width,
            color=colour,
            label=language_name(rows["language"][0]),
        )
        panel.vlines(
            places,
            100 * rows["ci_low"].to_numpy(),
            100 * rows["ci_high"].to_numpy(),
            color="black",
            linewidth=1,
        )
    panel.set_xticks(range(len(order)), order)
    panel.set(ylabel="% of clauses (95% interval)", ylim=(0, 102))
    if groups:
        _legend(figure, [panel], len(groups))
    return figure


def stacked_shares(
    table: pl.DataFrame, parts: Sequence[str], title: str, synthetic: bool
) -> "Figure":
    """From the columns `panel`, `bar`, `metric` and `value`: a bar for each whole."""
    groups = table.partition_by("panel", maintain_order=True)
    most = max(rows["bar"].n_unique() for rows in groups)
    figure, axes = panels(
        len(groups), 5.5 if len(groups) > 1 else 8, 0.3 * most + 1, title, synthetic
    )
    for panel, rows in zip(axes, groups, strict=True):
        values = {(row["bar"], row["metric"]): 100 * row["value"] for row in rows.to_dicts()}
        bars = rows["bar"].unique(maintain_order=True).to_list()
        left = [0.0] * len(bars)
        for part, colour in zip(parts, cycle(COLOURS)):
            widths = [values.get((bar, part), 0) for bar in bars]
            drawn = panel.barh(
                range(len(bars)),
                widths,
                left=left,
                color=_PART_COLOURS.get(part, colour),
                label=part,
            )
            panel.bar_label(
                drawn,
                [f"{w:.0f}" if w >= 7 else "" for w in widths],
                label_type="center",
                color="white" if part in ("correct", "he") else "black",
                fontsize=8,
            )
            left = [a + b for a, b in zip(left, widths, strict=True)]
        # A name such as "$x$" is the user's text, not a formula.
        panel.set_yticks(range(len(bars)), bars, parse_math=False)
        panel.set(title=rows["panel"][0], xlim=(0, 100), xlabel="%", ylim=(most - 0.4, -0.6))
    _legend(figure, axes, len(parts))
    return figure


def intervals(table: pl.DataFrame, title: str, synthetic: bool) -> "Figure":
    """From the columns `panel`, `bar`, `value`, `ci_low` and `ci_high`: a point for each."""
    groups = table.partition_by("panel", maintain_order=True)
    most = max(rows.height for rows in groups)
    figure, axes = panels(
        len(groups), 5.5 if len(groups) > 1 else 8, 0.3 * most + 0.9, title, synthetic
    )
    for panel, rows in zip(axes, groups, strict=True):
        panel.hlines(
            range(rows.height),
            rows["ci_low"].to_numpy(),
            rows["ci_high"].to_numpy(),
            color=COLOURS[0],
        )
        panel.plot(rows["value"], range(rows.height), "o", color=COLOURS[0])
        panel.set_yticks(range(rows.height), rows["bar"], parse_math=False)
        panel.set(title=rows["panel"][0], ylim=(most - 0.4, -0.6))
    return figure
